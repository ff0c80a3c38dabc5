import { type AzureReply, type Call, reply } from './http.ts';
import type { Body } from './json.ts';

export interface Item {
  key: string;
  read: () => Body;
}

/**
 * One page of a list. The cursor is the last key served, so a delete between two pages skips nothing.
 * With `trailingPage`, even a short page links to a next one, which is then empty.
 */
export function page(call: Call, items: Item[], size: number, trailingPage = false): AzureReply {
  const after = Buffer.from(call.url.searchParams.get('$skipToken') ?? '', 'base64url').toString();
  const rest = items.filter(({ key }) => key > after).sort((a, b) => (a.key < b.key ? -1 : 1));
  const served = rest.slice(0, size);
  const value = served.map((item) => item.read());
  const last = served.at(-1);
  if (!last || (rest.length <= size && !trailingPage)) return reply(200, { value });

  const next = new URL(call.url);
  next.searchParams.set('$skipToken', Buffer.from(last.key).toString('base64url'));
  return reply(200, { value, nextLink: next.href });
}
