import { messageOf } from '../core/error.ts';
import { push, type Push, type Send } from '../git/receive-pack.ts';
import { createClient, type ClientOptions } from './client.ts';
import { CallFailure, denial } from './failure.ts';
import { plainLine, shorten } from './text.ts';

export const basic = (user: string) => (token: string | undefined) => ({
  authorization: token && `Basic ${Buffer.from(`${user}:${token}`).toString('base64')}`,
});

/** The server's hooks run before it answers. */
const TIMEOUT_MS = 60_000;
const LONGEST_REASON = 1000;
/** Azure DevOps and Gitea check these rights only once they have the commit. */
const lacksRight = /TF401027|permission denied/i;
const mayPass = /internal (server )?error|\.lock': File exists/i;

export type Pusher = ReturnType<typeof createPusher>;

/** Pushes as git does, and fails as the host's other writes do. */
export function createPusher({ api, timeoutMs = TIMEOUT_MS, ...options }: ClientOptions) {
  // GitHub serves a URL without `.git` only to such an agent.
  const headers = (token: string | undefined) => ({ ...api.headers(token), 'user-agent': 'git/trueup' });
  const client = createClient({ ...options, timeoutMs, api: { ...api, headers, prepare: undefined } });
  const mediaType = (part: string) => `application/x-git-receive-pack-${part}`;
  const send: Send = (bytes) =>
    bytes
      ? client.download('POST /git-receive-pack', mediaType('result'), { type: mediaType('request'), bytes })
      : client.download('GET /info/refs?service=git-receive-pack', '*/*');

  return {
    /** False if the ref was not where it was expected. */
    async push(update: Push): Promise<boolean> {
      const result = await push(send, update).catch((error: unknown) => {
        if (error instanceof CallFailure) throw error;
        throw new CallFailure(`The push to ${api.name} failed: ${messageOf(error)}`, { kind: 'unavailable' });
      });
      if (result.outcome !== 'declined') return result.outcome === 'done';
      const reason = `${api.name} declined the push: ${shorten(plainLine(result.reason), LONGEST_REASON)}`;
      if (lacksRight.test(reason)) throw denial(reason, api.accessHint, 403);
      throw new CallFailure(reason, { kind: mayPass.test(reason) ? 'unavailable' : 'refused' });
    },

    /** Takes the first step of a push, which writes nothing. */
    mayStart: () =>
      send().then(
        () => true,
        (error: unknown) => {
          if (error instanceof CallFailure && error.kind === 'denied') return false;
          throw error;
        },
      ),
  };
}
