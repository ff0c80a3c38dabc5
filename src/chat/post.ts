import { createHash } from 'node:crypto';
import { shortenToBytes } from '../forge/text.ts';
import type { Channel, ChatMessage } from '../reconcile/ports/channel.ts';
import type { Delivery } from '../reconcile/ports/forge.ts';

/** How one service differs from another. */
export interface Service {
  readonly name: Channel['name'];
  readonly title: string;
  readonly bodyOf: (message: ChatMessage) => unknown;
  /** Finds the error's code in an answer. */
  readonly code: RegExp;
}

/** Escaped, a line stays within a Slack section's 3,000 characters, and all lines within Teams' 28 KB. */
const [MOST_LINES, LONGEST_LINE_BYTES] = [16, 500];
/** Well within the mutex that a delivery holds. */
const TIMEOUT_MS = 10_000;
const BAD_REQUEST = [400, 413, 422];

/** Clients find links, mentions and dates even in plain text. A word joiner, which does not show, keeps them from it. */
const ACTIVE = /:(?=\/\/)|\bwww(?=\.)|<(?=\/?at\b)|\{(?=\{)/gi;

const asText = (line: string) =>
  shortenToBytes(
    line
      .replace(/[\p{Cf}\p{Cs}]/gu, '')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim()
      .replace(ACTIVE, '$&\u2060'),
    LONGEST_LINE_BYTES,
  );

/** It follows no redirect, which would hand the message to another address. */
export function createChannel(service: Service, url: string, timeoutMs = TIMEOUT_MS): Channel {
  async function post({ lines, ...rest }: ChatMessage): Promise<Delivery> {
    const message = { ...rest, lines: lines.map(asText).filter(Boolean).slice(0, MOST_LINES) };
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=utf-8', 'user-agent': 'trueup' },
      body: JSON.stringify(service.bodyOf(message)),
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    });
    const { ok, status, headers } = response;
    // Only a code is kept of an answer, which may repeat the address.
    const [, code = ''] = service.code.exec(await startOf(response)) ?? [];
    if (ok) return { outcome: 'delivered' };
    const reason = `${service.title} answered ${status}${url.includes(code) ? '' : ` ${code}`}.`;
    if (BAD_REQUEST.includes(status)) return { outcome: 'refused', reason };
    return { outcome: 'deferred', reason, retryAfterSeconds: secondsIn(headers.get('retry-after')) };
  }

  return {
    name: service.name,
    addressTag: createHash('sha256').update(url).digest('hex').slice(0, 4),
    post: (message) =>
      post(message).catch((error: unknown) => ({
        outcome: 'deferred',
        reason: `${service.title} did not answer: ${nameOfError(error)}.`,
      })),
  };
}

/** The status has said what matters, so a body that is endless or breaks off changes nothing. */
async function startOf({ body }: Response): Promise<string> {
  try {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>)
      return new TextDecoder().decode(chunk);
  } catch {
    // As if there were none.
  }
  return '';
}

/** `Retry-After` is a number of seconds, or a date. */
function secondsIn(header: string | null): number | undefined {
  const seconds = /^\d+$/.test(header ?? '')
    ? Number(header)
    : (Date.parse(header ?? '') - Date.now()) / 1000;
  return seconds > 0 ? Math.ceil(seconds) : undefined;
}

/** Its message may hold the address. */
function nameOfError(error: unknown): string {
  const { name = 'Error', cause } = error as Partial<Error>;
  return (cause as NodeJS.ErrnoException | undefined)?.code ?? name;
}
