import { posix } from 'node:path';
import { Report } from '../diagnostics/report.ts';
import type { Settings, SettingsFile } from '../settings.ts';
import { child, entriesOf, textIn } from '../source/node.ts';
import { describePlace } from '../source/place.ts';
import { isBelowAny, isManifestFile, pathAndFolders } from './paths.ts';
import { rootsOf, scopeOf, type Folder, type Scope } from './scope.ts';

/** Warns where an extended file says what is read or removed, and this load does otherwise for not inheriting it. */
export function warnOfUninherited(folder: Folder, settings: Settings, scope: Scope, report: Report): void {
  const [own, ...bases] = settings.chain;
  if (!own?.extends) return;
  const { place } = own.extends;
  const roots = new Set(rootsOf(folder, settings, new Report()).map(({ text }) => text));
  const isRead = (path: string) => isBelowAny(path, roots);
  const manifests = scope.covered.filter(({ path }) => isManifestFile(path));
  const removed = new Set(entriesOf(child(own.root, 'removed')).map(([name]) => name.toLowerCase()));

  /** By key of the base, what follows from its not being inherited. */
  function lossesOf(base: SettingsFile): Record<string, string | false | undefined> {
    const home = { ...folder, path: posix.dirname(base.path) };
    const isShared = isRead(home.path);
    const [, ...included] = rootsOf(home, base, new Report());
    // One who lists other folders, and not the base's, wants only its settings.
    const unread = (isShared || settings.include.length === 0) && included.find(({ text }) => !isRead(text));
    const unpinned = included.find(
      ({ text, commit }) => commit && isRead(text) && folder.commitOf?.(text) === undefined,
    );
    const excluded = base.exclude.length > 0 ? scopeOf(home, base, new Report()).excluded : undefined;
    // A pattern of the base is not about the files of a folder that only we name.
    const homeRoots = new Set([home.path, ...included.map(({ text }) => text)]);
    const unwanted = manifests.find(
      ({ path }) =>
        excluded?.has(path) &&
        homeRoots.has(pathAndFolders(path).find((each) => homeRoots.has(each) || roots.has(each)) ?? ''),
    );
    const [dropped] =
      entriesOf(child(base.root, 'removed')).find(([name]) => !removed.has(name.toLowerCase())) ?? [];
    return {
      include: unread
        ? `${folder.nameOf(unread.text)} is not read. List it under include in this file too.`
        : unpinned && `${folder.nameOf(unpinned.text)} is read without its pin. Pin it in this file too.`,
      exclude:
        unwanted &&
        `${folder.nameOf(unwanted.path)} is read. List "${excluded?.get(unwanted.path) ?? ''}" under exclude in this file too.`,
      removed:
        isShared &&
        dropped !== undefined &&
        `its word on ${dropped} does not count here. List that under removed in this file too.`,
      kustomize:
        isShared &&
        !settings.kustomize &&
        /^true$/i.test(textIn(child(base.root, 'kustomize'))) &&
        'its folder is read as plain files. Set kustomize in this file too.',
    };
  }

  for (const base of bases)
    for (const [key, loss] of Object.entries(lossesOf(base))) {
      const where = describePlace((child(base.root, key) ?? base.root).place);
      if (loss) report.warn('not-inherited', place, `The ${key} at ${where} is not inherited, so ${loss}`);
    }
}
