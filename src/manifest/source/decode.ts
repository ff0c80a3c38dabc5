import { SourceFile } from './place.ts';

export interface Decoded {
  /** Its text has `\n` line ends, and is a best effort where there is a fault. */
  readonly file: SourceFile;
  /** The offset of the first character that is not text. */
  readonly faultAt?: number;
}

/** A manifest starts with ASCII, so without a byte order mark the zero byte tells the order. */
export function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

export function decode(name: string, bytes: Uint8Array, commit?: string): Decoded {
  const text = new TextDecoder(encodingOf(bytes))
    .decode(bytes)
    .replace(/\r\r?\n|\r/g, '\n')
    // Files that were joined end to end bring their marks along.
    .replace(/^\uFEFF+/gm, '');
  const faultAt = text.search(/[\0\uFFFD]/);
  if (faultAt < 0) return { file: new SourceFile(name, text, commit) };
  return { file: new SourceFile(name, text.replace(/\0+/g, ''), commit), faultAt };
}
