export interface Decoded {
  /** With `\n` line ends. A best effort where there is a fault. */
  readonly text: string;
  /** The offset of the first character that is not text. */
  readonly faultAt?: number;
}

/** A manifest starts with ASCII, so without a byte order mark the zero byte tells the order. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

export function decode(bytes: Uint8Array): Decoded {
  const text = new TextDecoder(encodingOf(bytes))
    .decode(bytes)
    .replace(/\r\r?\n|\r/g, '\n')
    // Files that were joined end to end bring their marks along.
    .replace(/^\uFEFF+/gm, '');
  const faultAt = text.search(/[\0\uFFFD]/);
  return faultAt < 0 ? { text } : { text: text.replaceAll('\0', ''), faultAt };
}
