import type { LoadedCatalog } from '../../catalog/index.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { inFigures } from '../limits.ts';
import { describeCalls, describeLine, locationOf, sourcesOf, type SourceFile } from '../source/place.ts';
import type { Problem, Report } from './report.ts';
import { lineMasker } from './mask.ts';
import { listOf } from './suggest.ts';

const LINES_BEFORE = 2;
const LINES_AFTER = 1;
const WIDEST_LINE = 240;

const printable = (line: string) =>
  (line.length > WIDEST_LINE ? `${line.slice(0, WIDEST_LINE)}…` : line).replace(/[^\P{Cc}\t]/gu, '\uFFFD');

/** With what led to its line, where that alone does not tell. */
function messageInContext({
  message,
  place,
  code,
  uses,
}: Pick<Problem, 'message' | 'place'> & Partial<Problem>): string {
  if (!place.via) return message;
  const [calls, others] = [describeCalls(place, code !== 'literal-secret'), (uses?.size ?? 1) - 1];
  const sources = [...new Set(sourcesOf(place).map(describeLine))].filter(
    (line) => !`${calls},`.includes(` ${line},`),
  );
  return [
    message,
    message.includes(calls) ? '' : ` This is for ${calls}.`,
    sources.length > 0 && code !== 'unknown-field' ? ` The value also uses ${listOf(sources)}.` : '',
    others > 0
      ? ` ${inFigures(others)} more ${others === 1 ? 'use of this line has' : 'uses of this line have'} such a problem.`
      : '',
  ].join('');
}

export const withoutFrame = (problem: Problem): Diagnostic => ({
  severity: problem.severity,
  code: problem.code,
  message: messageInContext(problem),
  ...locationOf(problem.place),
});

/** Turns problems into diagnostics. Files with errors need more care with secrets. */
export function presenter(
  catalog: LoadedCatalog,
  { filesWithErrors, problems }: Report,
  dialectFields: () => readonly string[],
): (problem: Problem) => Diagnostic {
  const mask = lineMasker(catalog, dialectFields);
  const masked = new Map<SourceFile, string[]>();

  const secretLinesIn = (file: SourceFile) =>
    problems
      .flatMap(({ code, place }) => (code === 'literal-secret' ? [place, ...sourcesOf(place)] : []))
      .filter((place) => place.file === file)
      .map(({ offset }) => file.positionOf(offset).line - 1);

  return (found) => {
    const [diagnostic, { file }] = [withoutFrame(found), found.place];
    if (file.text === '') return diagnostic;
    const lines =
      masked.get(file) ??
      mask(file.text.replace(/\n$/, '').split('\n'), filesWithErrors.has(file), new Set(secretLinesIn(file)));
    masked.set(file, lines);
    const firstLine = Math.max(1, diagnostic.line - LINES_BEFORE);
    const frame = {
      firstLine,
      lines: lines.slice(firstLine - 1, diagnostic.line + LINES_AFTER).map(printable),
    };
    return { ...diagnostic, frame };
  };
}

/** In reading order. */
export function inOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.toSorted(
    (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column,
  );
}
