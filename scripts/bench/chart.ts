import { format, type Figure } from './figure.ts';

const WIDTH = 640;
const BARS = { left: 76, longest: 470, height: 16, pitch: 21 };
const BLOCK = 78;
/** Middle tones, which have contrast on white and on black: an image cannot know the theme of its page. */
const COLOURS = { text: '#76797f', trueup: '#2f81f7', opentofu: '#8b949e' };

/** A pair of bars for each figure that OpenTofu has too, each pair on its own scale. */
export function chartOf(figures: readonly Figure[]): string {
  const compared = figures.filter(({ opentofu }) => opentofu !== undefined);
  const blocks = compared.flatMap(({ what, unit, trueup, opentofu = 0 }, position) => {
    const top = position * BLOCK + 18;
    const bar = (line: number, name: string, value: number, colour: string) => {
      const y = top + 8 + line * BARS.pitch;
      const width = Math.max(1, Math.round((BARS.longest * value) / Math.max(trueup, opentofu)));
      return [
        `<text x="0" y="${y + 13}">${name}</text>`,
        `<rect x="${BARS.left}" y="${y}" width="${width}" height="${BARS.height}" fill="${colour}"/>`,
        `<text x="${BARS.left + width + 6}" y="${y + 13}">${format(value, unit)}</text>`,
      ];
    };
    return [
      `<text x="0" y="${top}" font-weight="bold">${what}</text>`,
      ...bar(0, 'trueup', trueup, COLOURS.trueup),
      ...bar(1, 'OpenTofu', opentofu, COLOURS.opentofu),
    ];
  });
  const size = `width="${WIDTH}" height="${compared.length * BLOCK}"`;
  const style = `font-family="sans-serif" font-size="14" fill="${COLOURS.text}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${style} role="img">`,
    '<title>trueup against OpenTofu. Shorter is better.</title>',
    ...blocks,
    '</svg>\n',
  ].join('\n');
}
