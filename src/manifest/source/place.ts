import type { Location } from '../../core/diagnostic.ts';
import { formatPath, type Path, type Segment } from '../../core/json/path.ts';

export class SourceFile {
  readonly #lineStarts = [0];

  constructor(
    /** As diagnostics name it. */
    readonly name: string,
    readonly text = '',
    /** The pin at which it was read. */
    readonly commit?: string,
  ) {}

  /** Lines are only counted as far as someone asks. */
  positionOf(offset: number): { line: number; column: number } {
    const starts = this.#lineStarts;
    for (let start = starts.at(-1) ?? 0; start <= offset; starts.push(start))
      start = this.text.indexOf('\n', start) + 1 || Infinity;
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }
}

/** Where a value was written: at its key, if it has one. It stays with the value wherever a dialect moves it. */
export interface Place {
  readonly file: SourceFile;
  readonly offset: number;
  readonly within?: { readonly parent: Place; readonly segment: Segment };
}

export const startOf = (file: SourceFile): Place => ({ file, offset: 0 });

const pathOf = ({ within }: Place): Path => (within ? [...pathOf(within.parent), within.segment] : []);

export function locationOf(place: Place): Location {
  const { name: file, commit } = place.file;
  const position = place.file.positionOf(place.offset);
  return { file, ...position, path: formatPath(pathOf(place)), ...(commit !== undefined && { commit }) };
}

/** `network.yaml:12`, for a message that names a second place. */
export const describePlace = ({ file, offset }: Place): string =>
  `${file.name}:${file.positionOf(offset).line}`;

/** The field's name as its author wrote it. */
export function fieldAt({ within }: Place): string {
  if (!within) return 'The document';
  return typeof within.segment === 'string' ? within.segment : `An entry of ${fieldAt(within.parent)}`;
}

/** For judging a value that is in no file. */
export const NOWHERE: Place = { file: new SourceFile(''), offset: 0 };
