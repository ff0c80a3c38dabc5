import { hash } from 'node:crypto';
import { posix } from 'node:path';
import type { TreeEntry } from '../../core/file-tree.ts';
import { asText, type Json, type JsonObject } from '../../core/json/value.ts';
import type { Report } from '../diagnostics/report.ts';
import type { Decoded } from '../source/decode.ts';
import { SETTINGS_FILE } from '../settings.ts';
import { readFiles, resemblesSettings } from './files.ts';
import { IN_LFS, isEncrypted, opacityOf, startsLikeManifest } from './opaque.ts';
import { isManifestFile, joinPaths, pathAndFolders } from './paths.ts';
import type { DialectIndex } from './recognise.ts';
import { placeOf, type Folder, type Scope } from './scope.ts';
import { mayHoldManifest } from './skim.ts';

interface Load {
  readonly ours: DialectIndex;
  readonly folder: Folder;
  readonly scope: Scope;
  readonly opaque: ReadonlyMap<TreeEntry, string>;
  /** A name for each manifest and each resource. It may repeat. */
  readonly declared: readonly string[];
}

const hashOf = (text: string) => hash('sha256', text, 'base64').slice(0, 8);
const hashesIn = (list: Json = '') => new Set(asText(list).split(' ').filter(Boolean));

/** The loss of one of several namesakes must show. The first keeps its plain name, as in every stored inventory. */
function numbered(names: readonly string[]): string[] {
  const counts = new Map<string, number>();
  return names.map((name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} #${count}`;
  });
}

/** Entries that go unread for their name or their folder. */
export function passedOver(folder: Folder, { covered, hidden }: Scope): TreeEntry[] {
  const settings = joinPaths(folder.path, SETTINGS_FILE);
  const misnamed = covered.filter(
    ({ path }) => !isManifestFile(path) || (resemblesSettings(path) && path !== settings),
  );
  return [...misnamed, ...hidden].filter(({ type }) => type !== 'submodule');
}

const NAMED_AFTER_MANIFEST = /\.(y[aml]{1,3}|json)\b[^/]*$|\.(age|asc|enc|gpg)$/i;

/** Completes "this …", if manifests may have gone into an entry that is passed over. */
export function disguiseOf(
  ours: DialectIndex,
  source: Decoded & { readonly entry: TreeEntry },
): string | undefined {
  const { entry, file } = source;
  if (entry.type === 'symlink') return isManifestFile(file.text) ? 'link is not followed' : undefined;
  if (startsLikeManifest(file.text) && (mayHoldManifest(ours, file.text) || isEncrypted(file.text)))
    return isManifestFile(entry.path)
      ? 'manifest is not read at this path'
      : 'manifest is not read, as its name does not end in .yaml, .yml or .json';
  const opacity = NAMED_AFTER_MANIFEST.test(entry.path) ? opacityOf(source) : undefined;
  return opacity && `file ${opacity}`;
}

const stemOf = (path: string) => posix.basename(path).replace(/(?<=.)\..*/s, '');

/**
 * What cannot be read is not absent. So when something has left the manifests, whatever it may have gone into is
 * an error: an entry that cannot be read, and that is new or has the name of a file that is gone.
 * Returns the inventory from which the next load can tell what has left and what is new.
 */
export async function refuseUnreadable(
  { ours, folder, scope, opaque, declared }: Load,
  previous: { readonly files: readonly string[]; readonly inventory: JsonObject },
  report: Report,
): Promise<JsonObject> {
  const submodules = [...scope.covered, ...scope.hidden].filter(({ type }) => type === 'submodule');
  const others = passedOver(folder, scope);
  // There is no looking into the first two sorts, so any change to one makes it new.
  const hashes = new Map([
    ...[...submodules, ...opaque.keys()].map(
      (entry) => [entry, hashOf(`${folder.nameOf(entry.path)} ${entry.digest ?? ''}`)] as const,
    ),
    ...others.map((entry) => [entry, hashOf(folder.nameOf(entry.path))] as const),
  ]);
  const present = new Set(numbered(declared).map(hashOf));
  const inventory = [...present].join(' ');

  const names = new Set(
    folder.tree.entries.filter(({ type }) => type === 'file').map(({ path }) => folder.nameOf(path)),
  );
  const gone = previous.files.filter((file) => !names.has(file));
  const { declared: before, unread } = previous.inventory;
  const hasFewer =
    before === undefined
      ? gone.length > 0
      : before !== inventory && [...hashesIn(before)].some((each) => !present.has(each));
  // After an error, something may seem to be gone that is not.
  const hasLoss = hasFewer && (gone.length > 0 || report.errorCount === 0);

  const known = hashesIn(unread);
  const goneStems = {
    file: new Set(gone.map(stemOf)),
    folder: new Set(gone.flatMap(pathAndFolders).map(stemOf)),
  };
  const isNamesake = ({ path, type }: TreeEntry) =>
    goneStems[type === 'submodule' ? 'folder' : 'file'].has(stemOf(path));
  const isSuspect = (entry: TreeEntry) =>
    hasLoss && (!known.has(hashes.get(entry) ?? '') || isNamesake(entry));
  const refuse = ({ path }: TreeEntry, what: string) =>
    report.error(
      'unreadable',
      placeOf(folder, path),
      `Resources have left ${gone[0] ?? 'the manifests'} and may have gone here, but this ${what}. Put them in a plain manifest again, or if they are meant to go, remove this or list it under exclude in ${SETTINGS_FILE}.`,
    );

  const covered = new Set(scope.covered);
  for (const entry of submodules.filter(({ path }) => !scope.required.has(path))) {
    const message = 'Submodules are not read. Copy any manifests into this repository, or exclude it.';
    if (isSuspect(entry)) refuse(entry, 'submodule is not read');
    else if (covered.has(entry)) report.warn('submodule', placeOf(folder, entry.path), message);
  }
  for (const [entry, opacity] of opaque) {
    const message =
      'Git LFS files are not read. If this is a manifest, store it in Git itself; if not, exclude it.';
    if (isSuspect(entry)) refuse(entry, `file ${opacity}`);
    else if (opacity === IN_LFS) report.warn('unreadable', placeOf(folder, entry.path), message);
  }
  // One that is too large to be a manifest is let be.
  for await (const source of readFiles(folder, others.filter(isSuspect), () => undefined)) {
    const disguise = disguiseOf(ours, source);
    if (disguise) refuse(source.entry, disguise);
  }
  return { declared: inventory, unread: [...hashes.values()].join(' ') };
}
