import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isError, withoutFrame, type Diagnostic } from '../../core/diagnostic.ts';
import { forbiddenEdits } from '../../core/plan/refusals.ts';
import type { Code } from '../../manifest/diagnostics/report.ts';
import { listOf } from '../../manifest/diagnostics/suggest.ts';
import { SETTINGS_FILE, type DesiredState } from '../../manifest/index.ts';
import { loadEnvironment } from '../load-with-base.ts';
import { UsageError } from '../output.ts';
import type { Layout } from './find.ts';

export interface Checked extends Pick<DesiredState, 'diagnostics' | 'skipped'> {
  readonly path: string;
  readonly resources: number;
  readonly files: number;
  /** The base has no such environment to compare it with. */
  readonly isNew?: boolean;
}

export async function check(folder: string, baseFolder: string | undefined, path = '.'): Promise<Checked> {
  const { head, base, isValid, diagnostics } = await loadEnvironment(folder, baseFolder, path);
  const edits = base && isValid ? await forbiddenEdits(head.catalog, base.resources, head.resources) : [];
  return {
    path,
    diagnostics: [...diagnostics, ...edits.map(head.explain)],
    skipped: head.skipped,
    resources: head.resources.length,
    files: head.files.length,
  };
}

export interface Base {
  readonly folder: string;
  readonly layout: Layout | undefined;
}

/** Checks each environment against the one at the same path of the base, and one at a time, to bound memory. */
export async function checkEach(folder: string, layout: Layout, base: Base | undefined) {
  if (base && !existsSync(base.folder))
    throw new UsageError(`There is no folder ${base.folder}. Check --base.`);
  const isInBase = ({ folder: top, layout: before }: Base, path: string) =>
    before?.environments.includes(path) ?? existsSync(join(top, path, SETTINGS_FILE));

  const environments: Checked[] = [];
  for (const path of layout.environments) {
    const isNew = base && !isInBase(base, path);
    environments.push({ ...(await check(folder, isNew ? undefined : base?.folder, path)), isNew });
  }
  const gone = base?.layout?.environments.filter((path) => !layout.environments.includes(path)) ?? [];
  return {
    environments,
    diagnostics: [...onceEach(environments), ...layout.unread.map(unreadWarning), ...gone.map(goneWarning)],
    skipped: [
      ...new Map(environments.flatMap(({ skipped }) => skipped).map((each) => [each.file, each])).values(),
    ],
  };
}

/** What several environments have in common is told once, with their names. */
function onceEach(environments: readonly Checked[]): Diagnostic[] {
  const found = new Map<string, { diagnostic: Diagnostic; paths: Set<string> }>();
  for (const { path, diagnostics } of environments)
    for (const diagnostic of diagnostics) {
      const key = JSON.stringify(withoutFrame(diagnostic));
      found.set(key, found.get(key) ?? { diagnostic, paths: new Set() });
      found.get(key)?.paths.add(path);
    }
  const told = Array.from(found.values(), ({ diagnostic, paths }) => ({
    ...diagnostic,
    message: `${diagnostic.message} This is in ${listOf([...paths])}.`,
  }));
  return [...told.filter(isError), ...told.filter((each) => !isError(each))];
}

function unchecked(file: string, message: string): Diagnostic {
  const code: Code = 'unchecked';
  return { severity: 'warning', code, message, file, line: 1, column: 1, path: '' };
}

const unreadWarning = ({ file, isPinned }: Layout['unread'][number]) =>
  unchecked(
    file,
    isPinned
      ? 'Environments read this only at a pin, so it was not checked as it is now. To check it before a pin moves, let one environment include it without a commit.'
      : 'No environment reads this, so it was not checked. Include it in one, or remove it.',
  );

const goneWarning = (path: string) =>
  unchecked(
    '',
    `${path} is an environment in the base and not here, so it was not checked. If a deployment still reads that folder, restore it or change TRUEUP_PATH.`,
  );
