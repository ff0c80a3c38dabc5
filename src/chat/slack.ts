import type { Service } from './post.ts';

const ICONS = { bad: ':red_circle:', warn: ':large_yellow_circle:', good: ':large_green_circle:' };

/** Unescaped, `<!channel>` would alert everyone. */
const escape = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** For our own words alone. `verbatim` keeps Slack from looking for names and links in them. */
const ours = (text: string) => ({ type: 'section', text: { type: 'mrkdwn', text, verbatim: true } });
const plain = (text: string) => ({
  type: 'section',
  text: { type: 'plain_text', text: escape(text), emoji: false },
});

/** An incoming webhook. */
export const slack: Service = {
  name: 'slack',
  title: 'Slack',
  code: /^([a-z_]{1,60})$/,
  bodyOf: ({ tone, title, lines, links }) => ({
    // What a notification shows.
    text: escape(title),
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      ours(`${ICONS[tone]} *${escape(title)}*`),
      ...lines.map(plain),
      ...links.map(({ url, label }) => ours(`<${escape(url).replaceAll('|', '%7C')}|${label}>`)),
    ],
  }),
};
