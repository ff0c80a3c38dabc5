import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isError, withoutFrame, type Diagnostic } from '../../core/diagnostic.ts';
import { forbiddenEdits } from '../../core/plan/refusals.ts';
import type { Code } from '../../manifest/diagnostics/report.ts';
import { listOf } from '../../manifest/diagnostics/suggest.ts';
import { SETTINGS_FILE, type DesiredState } from '../../manifest/index.ts';
import { groupsOf } from '../../report/groups.ts';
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
    diagnostics: [...diagnostics, ...head.explain(edits)],
    skipped: head.skipped,
    resources: head.resources.length,
    files: head.files.length,
  };
}

export interface Base {
  readonly folder: string;
  readonly layout: Layout | undefined;
}

const AS_ONE = `Each folder with a ${SETTINGS_FILE} is checked as an environment. To have them read as one deployment, put a ${SETTINGS_FILE} at the top.`;

/** Checks each environment against the one at the same path of the base, and one at a time, to bound memory. */
export async function checkEach(folder: string, layout: Layout, base: Base | undefined) {
  if (base && !existsSync(base.folder))
    throw new UsageError(`There is no folder ${base.folder}. Check --base.`);
  const isInBase = ({ folder: top, layout: before }: Base, path: string) =>
    before?.environments.includes(path) ?? (path === '.' || existsSync(join(top, path, SETTINGS_FILE)));

  const environments: Checked[] = [];
  for (const path of layout.environments) {
    const isNew = base && !isInBase(base, path);
    environments.push({ ...(await check(folder, isNew ? undefined : base?.folder, path)), isNew });
  }
  const gone = base?.layout?.environments.filter((path) => !layout.environments.includes(path)) ?? [];
  const found = [...onceEach(environments, layout), ...layout.unread.map(unread), ...gone.map(goneWarning)];
  const errors = found
    .filter(isError)
    .map((error, at) => (at > 0 || layout.isDeliberate ? error : saying(error, AS_ONE)));
  return {
    environments,
    diagnostics: [...errors, ...found.filter((each) => !isError(each))],
    skipped: [
      ...new Map(environments.flatMap(({ skipped }) => skipped).map((each) => [each.file, each])).values(),
    ],
  };
}

const saying = (diagnostic: Diagnostic, more: string): Diagnostic => ({
  ...diagnostic,
  message: `${diagnostic.message} ${more}`,
});

/** What several environments have in common is told once, with their names. */
function onceEach(environments: readonly Checked[], { hints }: Layout): Diagnostic[] {
  const found = environments.flatMap(({ path, diagnostics }) =>
    diagnostics.map((diagnostic) => ({ path, diagnostic })),
  );
  const untold = new Map(hints);
  return groupsOf(found, ({ diagnostic }) => JSON.stringify(withoutFrame(diagnostic))).map((same) => {
    const [{ path, diagnostic }] = same;
    const names = new Set(same.map((each) => (each.path === '.' ? 'the top folder' : each.path)));
    const told = saying(diagnostic, `This is in ${listOf([...names])}.`);
    // Being a base would not cure an error that others have too.
    const hint = isError(diagnostic) && names.size === 1 && untold.get(path);
    if (!hint) return told;
    untold.delete(path);
    return saying(told, hint);
  });
}

function unchecked(severity: Diagnostic['severity'], file: string, message: string): Diagnostic {
  const code: Code = 'unchecked';
  return { severity, code, message, file, line: 1, column: 1, path: '' };
}

const unread = ({ file, isPinned }: Layout['unread'][number]) =>
  isPinned
    ? unchecked(
        'warning',
        file,
        'Environments read this only at a pin, so it was not checked as it is now. To check it before a pin moves, let one environment include it without a commit.',
      )
    : unchecked(
        'error',
        file,
        `No environment reads this, so it was not checked. Include it in one, give its folder a ${SETTINGS_FILE}, or exclude it in a ${SETTINGS_FILE} above it that one has or extends.`,
      );

const goneWarning = (path: string) =>
  unchecked(
    'warning',
    '',
    `${path} is an environment in the base and not here, so it was not checked. If a deployment still reads that folder, restore it or change TRUEUP_PATH.`,
  );
