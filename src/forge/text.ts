/** GitHub refuses characters outside the Basic Multilingual Plane, which most emoji are, and Azure DevOps invisible ones. */
export function plainLine(text: string): string {
  return text
    .replace(/[\ud800-\udfff]/g, '')
    .replace(/\p{Cf}/gu, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

export function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).replace(/\p{Cs}$/u, '')}…`;
}

/** Never cuts a character in two. */
export function shortenToBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes - Buffer.byteLength('…')));
  return `${text.slice(0, read)}…`;
}

/** A file's path in a link. Brackets are escaped too, since they would end a Markdown link. */
export const encodePath = (file: string): string =>
  file.split('/').map(encodeURIComponent).join('/').replaceAll('(', '%28').replaceAll(')', '%29');
