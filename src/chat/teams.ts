import type { Service } from './post.ts';

const COLOURS = { bad: 'Attention', warn: 'Warning', good: 'Good' };

/** Unlike a `TextBlock`, a `TextRun` is not read as Markdown. */
const paragraph = (text: string, style?: object) => ({
  type: 'RichTextBlock',
  inlines: [{ type: 'TextRun', text, ...style }],
});

/** A workflow that posts the Adaptive Card of each webhook request. */
export const teams: Service = {
  name: 'teams',
  title: 'Teams',
  code: /"code"\s*:\s*"([A-Za-z]{1,60})"/,
  bodyOf: ({ tone, title, lines, links }) => ({
    type: 'message',
    attachments: [
      {
        contentType: 'application/vnd.microsoft.card.adaptive',
        content: {
          type: 'AdaptiveCard',
          version: '1.4',
          msteams: { width: 'Full' },
          body: [
            paragraph(title, { weight: 'Bolder', color: COLOURS[tone] }),
            ...lines.map((line) => paragraph(line)),
          ],
          actions: links.map(({ url, label }) => ({ type: 'Action.OpenUrl', title: label, url })),
        },
      },
    ],
  }),
};
