export const code = (text: string): string => `\`${text}\``;

export const table = (head: readonly string[], rows: readonly (readonly string[])[]): string =>
  [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

export const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join('\n');

/** Joins the blocks that there are. */
export const blocks = (...parts: readonly (string | false | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n');

/** The first sentence of an SDK's description, as text that Markdown leaves alone. */
export function firstSentence(description = ''): string {
  const [sentence = ''] = description
    .replace(/\s*<br\s*\/?>.*/i, '')
    .replace(/\[([^\]]+)\]\([^)]*\)/g, '$1')
    .split(/(?<=(?<!\b(?:e\.g|i\.e|etc|vs))\.)\s+(?=[A-Z])/);
  // Splitting on code spans puts them at the odd positions.
  return sentence
    .split(/(`[^`]*`)/)
    .map((part, position) => (position % 2 === 0 ? part.replace(/[*<[\\]/g, '\\$&') : part))
    .join('');
}
