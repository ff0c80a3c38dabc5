import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { BARE_LINK, jsonIn, startEndpoint, type ChatOptions, type Shown } from './endpoint.ts';

const words = z.string().min(1).max(3000);
const textObject = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('plain_text'), text: words, emoji: z.boolean().optional() }),
  z.strictObject({ type: z.literal('mrkdwn'), text: words, verbatim: z.boolean().optional() }),
]);
/** Of Block Kit, it knows sections alone. */
const blocks = z.array(z.strictObject({ type: z.literal('section'), text: textObject })).max(50);
const payload = z.object({ text: z.string().optional(), blocks: z.unknown().optional() });

const LINK = /<(https?:[^|>]+)\|([^>]+)>/g;
const MENTION = /<[!@#][^>]+>/g;
const BARE_MENTION = /@(?:here|channel|everyone)\b/g;

const unescape = (text: string) =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

function render(objects: readonly z.infer<typeof textObject>[], fallback: string): Shown {
  const marked = objects.flatMap((each) => (each.type === 'mrkdwn' ? each : []));
  const text = objects.map((each) =>
    unescape(each.type === 'mrkdwn' ? each.text.replace(LINK, '') : each.text),
  );
  return {
    text: text.filter(Boolean),
    links: marked
      .flatMap((each) => [...each.text.matchAll(LINK)])
      .map(([, url = '', label = '']) => ({ label, url: unescape(url) })),
    active: [
      ...[fallback, ...marked.map((each) => each.text)].flatMap((each) => each.match(MENTION) ?? []),
      ...marked.flatMap((each) => (each.verbatim ? [] : (each.text.match(BARE_MENTION) ?? []))),
      // Clients make links of these in plain text too.
      ...text.flatMap((each) => each.match(BARE_LINK) ?? []),
    ],
  };
}

/** An incoming webhook, as Slack documents it. Slack lets short bursts pass, and this does not. */
export async function startSlack(options: ChatOptions = {}) {
  const { now = Date.now } = options;
  const path = `/services/T0001/B0001/${randomBytes(12).toString('hex')}`;
  const channel = { isArchived: false, isRevoked: false };
  let lastAt = -Infinity;

  const endpoint = await startEndpoint(
    path,
    (request) => {
      if (request.url.pathname !== path || channel.isRevoked) return { status: 404, body: 'no_service' };
      const { data } = payload.safeParse(jsonIn(request));
      if (request.method !== 'POST' || !data) return { status: 400, body: 'invalid_payload' };
      const { text = '' } = data;
      const sections = blocks.optional().safeParse(data.blocks);
      if (!sections.success) return { status: 400, body: 'invalid_blocks' };
      if (!text && !sections.data?.length) return { status: 400, body: 'no_text' };
      if (channel.isArchived) return { status: 410, body: 'channel_is_archived' };
      if (now() - lastAt < 1000)
        return { status: 429, headers: { 'retry-after': '1' }, body: 'rate_limited' };
      lastAt = now();
      const objects = sections.data?.map((section) => section.text) ?? [{ type: 'mrkdwn', text }];
      return { status: 200, body: 'ok', shown: render(objects, text) };
    },
    options,
  );
  return Object.assign(endpoint, { channel });
}
