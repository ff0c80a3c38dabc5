import { isError, type Diagnostic } from '../../core/diagnostic.ts';
import { listOf } from '../../manifest/diagnostics/suggest.ts';
import { plural } from '../../report/describe.ts';
import { countDiagnostics, inert, type Paint } from '../../report/terminal.ts';
import { annotationsFor } from '../annotations.ts';
import { check, checkEach, type Checked } from '../environments/check.ts';
import { findEnvironments, type Layout } from '../environments/find.ts';
import type { Result } from '../output.ts';

export interface ValidateOptions {
  readonly base?: string;
  readonly annotations?: boolean;
  readonly json?: boolean;
}

export async function validate(folder: string, options: ValidateOptions): Promise<Result> {
  const base =
    options.base === undefined
      ? undefined
      : { folder: options.base, layout: await findEnvironments(options.base) };
  const layout = await findEnvironments(folder);
  if (!layout) {
    const checked = await check(folder, base?.folder);
    return resultOf(folder, options, checked, (paint) => [verdictOn(checked, paint)]);
  }

  const { environments, ...found } = await checkEach(folder, layout, base);
  const result = resultOf(folder, options, found, (paint) => [
    ...linesFor(environments, layout, paint),
    verdict(found.diagnostics, plural(environments.length, 'environment'), paint),
  ]);
  return { ...result, json: { ...result.json, environments: environments.map(toJson) } };
}

function resultOf(
  folder: string,
  options: ValidateOptions,
  { diagnostics, skipped }: Pick<Checked, 'diagnostics' | 'skipped'>,
  summary: (paint: Paint) => string[],
): Result {
  const { annotations = process.env.GITHUB_ACTIONS === 'true' && !options.json } = options;
  return {
    exitCode: diagnostics.some(isError) ? 1 : 0,
    diagnostics,
    folder,
    isReport: true,
    annotations: annotations ? annotationsFor(diagnostics, folder) : undefined,
    json: { skipped },
    text: (paint) =>
      [
        ...skipped.map(({ file, reason }) => paint('dim', inert(`skipped ${file}: ${reason}`))),
        ...summary(paint),
      ].join('\n'),
  };
}

const verdict = (diagnostics: readonly Diagnostic[], what: string, paint: Paint) =>
  diagnostics.some(isError)
    ? paint('red', `Not valid: ${countDiagnostics(diagnostics)}.`)
    : `${paint('green', 'Valid:')} ${what}, ${countDiagnostics(diagnostics)}.`;

const verdictOn = ({ diagnostics, resources, files }: Checked, paint: Paint) =>
  verdict(diagnostics, `${plural(resources, 'resource')} in ${plural(files, 'file')}`, paint);

function linesFor(environments: readonly Checked[], { shared }: Layout, paint: Paint): string[] {
  const width = Math.max(...[...environments, ...shared].map(({ path }) => path.length));
  const line = (path: string, text: string) => `${inert(path.padEnd(width))}  ${text}`;
  const usersOf = (usedBy: readonly string[]) =>
    usedBy.length > 0
      ? `Used by ${inert(listOf(usedBy))}, and not checked alone.`
      : 'Used by no environment.';
  return [
    ...shared.map(({ path, usedBy }) => paint('dim', line(path, usersOf(usedBy)))),
    ...environments.map((each) =>
      line(each.path, verdictOn(each, paint) + (each.isNew ? ' It is not in the base.' : '')),
    ),
  ];
}

function toJson({ path, diagnostics, resources }: Checked) {
  const errors = diagnostics.filter(isError).length;
  return { path, valid: errors === 0, resources, errors, warnings: diagnostics.length - errors };
}
