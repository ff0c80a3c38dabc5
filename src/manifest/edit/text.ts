import { encodingOf } from '../source/decode.ts';

/** Replaces a range of a file's text as the loader sees it: with `\n` for every line end, and no byte order mark. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export const insertion = (start: number, text: string): Splice => ({ start, end: start, text });

/** The file with no other byte changed. Its last line counts as ended, whether it is or not. */
export function spliced(bytes: Uint8Array, splices: readonly Splice[]): Uint8Array {
  const encoding = encodingOf(bytes);
  const original = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  const isEnded = /[\r\n]$/.test(original);
  let lineEnd = /\r*\n|\r/.exec(original)?.[0] ?? '\n';
  const text = isEnded ? original : original + lineEnd;

  // One match is one character of the loader's text, with the marks that come before it.
  const characters = /(?:^\uFEFF+)?(\r\r?\n|[^])/gmy;
  let [offset, result] = [0, ''];
  function readTo(end: number): string {
    const from = characters.lastIndex;
    for (; offset < end; offset++) {
      const [, character = ''] = characters.exec(text) ?? [];
      if (/^[\r\n]/.test(character)) lineEnd = character;
    }
    return text.slice(from, characters.lastIndex);
  }
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += readTo(splice.start);
    const marks = /^\uFEFF+/.exec(readTo(splice.end))?.[0] ?? '';
    result += marks + splice.text.replaceAll('\n', lineEnd);
  }
  result += text.slice(characters.lastIndex);
  if (!isEnded) result = result.replace(/(\r\r?\n|[\r\n])$/, '');

  if (encoding === 'utf-8') return Buffer.from(result);
  const units = Buffer.from(result, 'utf16le');
  return encoding === 'utf-16le' ? units : units.swap16();
}
