import { describeLine as describeLocation, type Location } from '../../core/diagnostic.ts';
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
  /** The instance or the item that this use of the line is for. */
  readonly via?: Via;
  /** Of the variables, inputs and items that the value is made of. */
  readonly from?: readonly Place[];
}

export interface Via {
  /** Such as `ModuleInstance orders`. */
  readonly label: string;
  readonly place: Place;
  readonly outer?: Via;
}

/** From the nearest outwards. */
export const callsOf = ({ via }: Pick<Place, 'via'>): Via[] =>
  via ? [via, ...callsOf({ via: via.outer })] : [];

export const startOf = (file: SourceFile): Place => ({ file, offset: 0 });

const pathOf = ({ within }: Place): Path => (within ? [...pathOf(within.parent), within.segment] : []);

export function locationOf(place: Place): Location {
  const { name: file, commit } = place.file;
  const position = place.file.positionOf(place.offset);
  return { file, ...position, path: formatPath(pathOf(place)), ...(commit !== undefined && { commit }) };
}

export const describeLine = ({ file, offset }: Place): string =>
  describeLocation({ file: file.name, line: file.positionOf(offset).line, commit: file.commit });

const CALLS_SHOWN = 6;

/** `ModuleInstance orders at teams.yaml:3, item orders at trueup.yaml:12`, or nothing. */
export function describeCalls(place: Place, mayName = true): string {
  const calls = callsOf(place).map(
    ({ label, place: at }) => `${mayName ? label : 'what is written'} at ${describeLine(at)}`,
  );
  if (calls.length > CALLS_SHOWN) calls.splice(CALLS_SHOWN / 2, calls.length - CALLS_SHOWN, '…');
  return calls.join(', ');
}

/** `network.yaml:12`, for a message that names a second place. */
export const describePlace = (place: Place): string =>
  place.via ? `${describeLine(place)} (for ${describeCalls(place)})` : describeLine(place);

/** Where the values that an expression or a variable came to were themselves written. */
export function sourcesOf({ from = [] }: Place): Place[] {
  const found = new Set(from);
  // A set's iterator also visits what is added on the way.
  for (const place of found) for (const source of place.from ?? []) found.add(source);
  return [...found].filter((place) => !place.from?.length);
}

/** The field's name as its author wrote it. */
export function fieldAt({ within }: Place): string {
  if (!within) return 'The document';
  return typeof within.segment === 'string' ? within.segment : `An entry of ${fieldAt(within.parent)}`;
}

/** For judging a value that is in no file. */
export const NOWHERE: Place = { file: new SourceFile(''), offset: 0 };
