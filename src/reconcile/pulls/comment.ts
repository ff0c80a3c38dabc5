import type { Ports } from '../context.ts';
import { ForgeError, type Comment, type Forge, type PullRequest } from '../ports/forge.ts';
import { exclusively } from '../store/mutex.ts';

export const MARKER = '<!-- trueup:';

const markerOf = (deployment: string) => `${MARKER}${deployment.toLowerCase()} -->`;

/** Anyone can write our marker, so only our own authorship makes a comment ours. */
export const ourComment = (comments: readonly Comment[], deployment: string): Comment | undefined =>
  comments.find(({ isOurs, body }) => isOurs && body.startsWith(markerOf(deployment)));

/** Keeps one comment a deployment, and edits it only when it would change. Throws if that has to be tried again. */
export async function showComment(
  ports: Ports,
  { forge, pull, comments }: { forge: Forge; pull: PullRequest; comments: readonly Comment[] },
  text: string,
): Promise<void> {
  const { name } = ports.deployment;
  const body = `${markerOf(name)}\n${text}`;
  async function write(existing: Comment | undefined) {
    if (existing?.body.replaceAll('\r\n', '\n').trim() === body) return;
    const delivery = await forge.writeComment(pull.number, body, existing?.id);
    if (delivery.outcome === 'deferred') throw new ForgeError(delivery.reason, delivery.retryAfterSeconds);
  }

  const known = ourComment(comments, name);
  if (known) return write(known);
  // The comments are as old as the plan, and someone else may have written the first one since.
  const writeFirst = async () => write(ourComment(await forge.comments(pull.number), name));
  if (
    !(await exclusively(ports, `comment-${pull.number}`, { type: 'preview', pull: pull.number }, writeFirst))
  )
    throw new ForgeError('Another worker is writing the comment.');
}
