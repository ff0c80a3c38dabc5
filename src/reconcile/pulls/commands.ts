import { sameText } from '../../core/json/value.ts';
import type { Policy } from '../../core/policy.ts';
import type { Comment, Forge, PullRequest } from '../ports/forge.ts';
import { ForgeError } from '../ports/forge.ts';

export interface Command {
  readonly comment: Comment;
  /** What to approve. Absent for a request to plan. */
  readonly fingerprint?: string;
}

const MARKER = '<!-- trueup:';
const COMMAND = /^\/trueup +(?:plan|approve +([\da-f]{16})) *$/i;
const FENCED_OR_HIDDEN = /^(`{3,}|~{3,})[^]*?(^\1|$(?![^]))|<!--[^]*?(-->|$(?![^]))/gm;

const markerOf = (deployment: string) => `${MARKER}${deployment.toLowerCase()} -->`;

/** Commands stand on lines of their own. Quoted or hidden ones are none, nor are those that a deployment prints. */
export function commandsIn(comments: readonly Comment[]): Command[] {
  return comments
    .filter(({ body }) => !body.startsWith(MARKER))
    .flatMap((comment) =>
      comment.body
        .replace(FENCED_OR_HIDDEN, '')
        .split(/\r?\n/)
        .map((line) => COMMAND.exec(line))
        .filter((match) => match !== null)
        .map(([, fingerprint]) => ({ comment, fingerprint: fingerprint?.toLowerCase() })),
    );
}

/** Tells why a command does not count, asking the Git host about each person once. */
export function judgeOf(forge: Forge, pull: PullRequest, policy: Policy) {
  const writers = new Map<string, Promise<boolean>>();
  return async ({ comment: { author, isEdited }, fingerprint }: Command): Promise<string | undefined> => {
    if (isEdited) return 'the comment was edited, so write a new one';
    const canWrite = writers.get(author) ?? forge.canWrite(author);
    writers.set(author, canWrite);
    if (!(await canWrite)) return 'it takes write access';
    if (fingerprint === undefined) return undefined;
    if (policy.approvers?.some((login) => sameText(login, author)) === false)
      return 'policy.approvers does not list them';
    return !policy.allowAuthor && sameText(author, pull.author)
      ? 'policy.allowAuthor forbids approving your own change'
      : undefined;
  };
}

/** Anyone can write our marker, so only our own authorship makes a comment ours. */
export const ourComment = (comments: readonly Comment[], deployment: string): Comment | undefined =>
  comments.find(({ isOurs, body }) => isOurs && body.startsWith(markerOf(deployment)));

/** Keeps one comment a deployment, and edits it only when it would change. Throws if that has to be tried again. */
export async function showComment(
  forge: Forge,
  pull: number,
  comments: readonly Comment[],
  deployment: string,
  text: string,
): Promise<void> {
  const body = `${markerOf(deployment)}\n${text}`;
  const existing = ourComment(comments, deployment);
  if (existing?.body.replaceAll('\r\n', '\n').trim() === body) return;
  const delivery = await forge.writeComment(pull, body, existing?.id);
  if (delivery.outcome === 'deferred') throw new ForgeError(delivery.reason, delivery.retryAfterSeconds);
}
