import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.ts';
import { inert } from '../report/terminal.ts';
import { repositoryAround } from './load-folder.ts';

const escapeText = (text: string) => inert(text.replace(/[%\r\n]/g, encodeURIComponent));
const escapeProperty = (text: string) => escapeText(text).replace(/[:,]/g, encodeURIComponent);

/** GitHub Actions' workflow commands, which put each diagnostic on its line of the pull request. */
export function annotationsFor(diagnostics: readonly Diagnostic[], given: string): string[] {
  const folder = existsSync(given) ? realpathSync(given) : resolve(given);
  const root = repositoryAround(folder) ?? process.cwd();
  return diagnostics.map(({ severity, code, message, file, line, column, commit }) => {
    const path = relative(root, join(folder, file)).split(sep).join('/');
    // The lines of the base, which is checked out elsewhere, and of a pinned file are not the pull request's.
    const isInRepository = file !== '' && !commit && !path.startsWith('../') && !isAbsolute(path);
    const place = isInRepository ? `file=${escapeProperty(path)},line=${line},col=${column},` : '';
    return `::${severity} ${place}title=${escapeProperty(`trueup: ${code}`)}::${escapeText(message)}`;
  });
}

/** Prints the annotations, and keeps the runner from taking what `print` quotes from a manifest for a command. */
export function withAnnotations(
  annotations: readonly string[],
  stream: NodeJS.WriteStream,
  print: () => void,
): void {
  const token = randomUUID();
  stream.write([...annotations, `::stop-commands::${token}`, ''].join('\n'));
  print();
  stream.write(`::${token}::\n`);
}
