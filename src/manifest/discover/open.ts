import { posix } from 'node:path';
import { atCommit } from '../../core/commit.ts';
import type { Report } from '../diagnostics/report.ts';
import { LIMITS } from '../limits.ts';
import {
  NO_SETTINGS,
  readSettings,
  readSettingsFile,
  SETTINGS_FILE,
  type Settings,
  type SettingsFile,
} from '../settings.ts';
import type { Budget } from '../source/budget.ts';
import type { Text } from '../source/node.ts';
import { parseFile } from '../source/parse.ts';
import { readRequired } from './files.ts';
import { joinPaths, leavesTree, pathAndFolders, resolvePath } from './paths.ts';
import { readPins, withPins, type Pins } from './pins.ts';
import { rootsOf, type Folder } from './scope.ts';

export interface Opened {
  /** With its pins in place. */
  readonly folder: Folder;
  readonly pins: Pins;
  readonly settings: Settings;
  /** A pin is wrong or out of reach, so there is no telling what the files are. */
  readonly lacksPin?: boolean;
}

async function settingsFileAt(
  folder: Folder,
  path: string,
  budget: Budget,
  report: Report,
): Promise<SettingsFile | undefined> {
  const entries = folder.tree.entries.filter((entry) => entry.path === path && entry.type === 'file');
  for await (const source of readRequired(folder, entries, report))
    return readSettingsFile(path, (folder.parseSettings ?? parseFile)(source, budget), report);
  return undefined;
}

/** The folder's own trueup.yaml, and the pins that it names. Nothing is fetched. */
export async function readOwnSettings(folder: Folder, budget: Budget, report: Report) {
  const own = await settingsFileAt(folder, joinPaths(folder.path, SETTINGS_FILE), budget, report);
  const roots = rootsOf(folder, own ?? NO_SETTINGS, report);
  const errorsBefore = report.errorCount;
  return { own, roots, pins: readPins(roots, report), hasBadPin: report.errorCount > errorsBefore };
}

/** Reads trueup.yaml, puts its pins in place, and then follows `extends`, which may lead into them. */
export async function openFolder(given: Folder, budget: Budget, report: Report): Promise<Opened> {
  const { own, roots, pins, hasBadPin } = await readOwnSettings(given, budget, report);
  for (const path of given.moved?.folders ?? []) pins.set(path, given.moved?.commit);
  const folder = hasBadPin ? undefined : await withPins(given, pins, roots, report);
  if (!folder) return { folder: given, pins, settings: NO_SETTINGS, lacksPin: true };
  if (!own) return { folder, pins, settings: NO_SETTINGS };

  const [bases, extended]: [SettingsFile[], string[]] = [[], []];
  for (let file: SettingsFile | undefined = own; file?.extends;) {
    const { text, place }: Text = file.extends;
    const path = resolvePath(posix.dirname(file.path), text);
    file = mayExtend(folder, [own.path, ...extended], { text: path, place }, report)
      ? await settingsFileAt(folder, path, budget, report)
      : undefined;
    if (file) bases.push(file);
    if (!leavesTree(path) && path !== own.path) extended.push(path);
  }
  return { folder, pins, settings: { ...readSettings(own, bases, report), extended } };
}

/** `chain` holds the files that lead to this one. */
function mayExtend(folder: Folder, chain: readonly string[], { text: path, place }: Text, report: Report) {
  const above = new Set(pathAndFolders(path));
  const entry = folder.tree.entries.find(
    (each) => each.path === path || (each.type !== 'file' && above.has(each.path)),
  );
  const nameOf = (each: string) => folder.nameOf(each) + atCommit(folder.commitOf?.(each));
  if (leavesTree(path)) {
    const message = 'This file lies outside the repository. Give a relative path that stays inside it.';
    report.error('outside-repository', place, message);
  } else if (chain.includes(path)) {
    const circle = [...chain.slice(chain.indexOf(path)), path].map(nameOf).join(' → ');
    report.error('cycle', place, `These files extend one another: ${circle}. Remove one extends.`);
  } else if (chain.length > LIMITS.nesting) {
    const message = `More than ${LIMITS.nesting} files extend one another. Join some of them.`;
    report.error('limit', place, message);
  } else if (!entry) {
    const message = `There is no file at ${nameOf(path)}. Give its path from this file's folder, such as ../base/${SETTINGS_FILE}.`;
    report.error('missing-path', place, message);
  } else if (entry.type === 'symlink') {
    const message = `${nameOf(entry.path)} is a symbolic link, which is not followed. Give the path of the file itself.`;
    report.error('symlink', place, message);
  } else if (entry.type === 'submodule') {
    const message = `${nameOf(entry.path)} is a submodule, which is not read. Copy the file into this repository.`;
    report.error('submodule', place, message);
  } else return true;
  return false;
}
