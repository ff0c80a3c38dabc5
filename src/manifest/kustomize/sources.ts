import { posix } from 'node:path';
import type { TreeEntry } from '../../core/file-tree.ts';
import { Report, type Fault } from '../diagnostics/report.ts';
import { readFiles } from '../discover/files.ts';
import { isBelow, joinPaths, leavesTree, pathAndFolders } from '../discover/paths.ts';
import { placeOf, scopeOf, type Folder, type Scope } from '../discover/scope.ts';
import { KUSTOMIZATION_FILES } from '../discover/skim.ts';
import { inMebibytes, LIMITS } from '../limits.ts';
import type { Settings } from '../settings.ts';
import type { Budget } from '../source/budget.ts';
import type { Decoded } from '../source/decode.ts';
import { child, type Mapping, type Node } from '../source/node.ts';
import { parseFile } from '../source/parse.ts';
import type { Place } from '../source/place.ts';
import { listed, readKustomization } from './kustomization.ts';
import { textAt } from './nodes.ts';
import { attempt, Refusal, refusalOf } from './refusal.ts';

const REMOTE = /^([a-z][\w+.-]*:\/\/|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i;

/** Whether an entry of `patchesStrategicMerge` is the patch itself. */
export const isInline = (entry: Node): boolean => /:\s|^\s*\{/.test(textAt(entry));

/** The entries that name a file, other than resources. */
const filesNamedIn = (root: Mapping): Node[] => [
  ...listed(root, 'patchesStrategicMerge').filter((entry) => !isInline(entry)),
  ...listed(root, 'configurations', 'crds'),
  ...[...listed(root, 'patches', 'patchesJson6902', 'replacements'), child(root, 'openapi')].flatMap(
    (entry) => child(entry, 'path') ?? [],
  ),
];

export function pathOf(from: string, entry: Node): string {
  const text = textAt(entry);
  return text.startsWith('/') ? text : joinPaths(from, text);
}

/** The part of a tree that a build can reach. It is read beforehand, so that the build never has to wait. */
export class Sources {
  /** Files and folders, whether the tree has them or not. */
  readonly asked = new Set<string>();
  /** By folder. */
  readonly kustomizations = new Map<string, Mapping | Fault>();
  /** Patches and the like, as opposed to resources. */
  readonly patchFiles = new Set<string>();
  /** The listed folders that a pattern of `exclude` names. One that only matches their files does not count. */
  readonly excludedFolders = new Set<string>();
  readonly #entries: ReadonlyMap<string, TreeEntry>;
  readonly #folders: ReadonlySet<string>;
  readonly #texts = new Map<string, Decoded>();

  constructor(
    private readonly folder: Folder,
    private readonly settings: Settings,
  ) {
    const { entries } = folder.tree;
    this.#entries = new Map(entries.map((entry) => [entry.path, entry]));
    this.#folders = new Set(entries.flatMap(({ path }) => pathAndFolders(path).slice(1)));
  }

  isFile = (path: string): boolean => this.#entries.get(path)?.type === 'file';

  /** Reads the kustomizations, a level at a time. What is wrong is left for the build to meet. */
  async survey(budget: Budget): Promise<void> {
    const entered = new Set([this.folder.path]);
    for (let level = [...entered], depth = 0; level.length > 0 && depth <= LIMITS.nesting; depth++) {
      const paths = level.flatMap((folder) => KUSTOMIZATION_FILES.map((name) => joinPaths(folder, name)));
      for (const path of paths) this.asked.add(path);
      const [bases, components] = [new Set<string>(), new Set<string>()];
      for (const [file, source] of await this.read(paths)) {
        const folder = posix.dirname(file);
        const root = attempt(
          () => readKustomization(parseFile(source, budget)),
          (fault) => this.kustomizations.set(folder, fault),
        );
        if (!root) continue;
        this.kustomizations.set(folder, root);
        for (const entry of filesNamedIn(root)) this.patchFiles.add(this.#ask(folder, entry) ?? '');
        for (const entry of listed(root, 'components')) components.add(this.#ask(folder, entry) ?? '');
        if (this.excludedFolders.has(folder)) continue;
        for (const entry of listed(root, 'resources', 'bases')) bases.add(this.#ask(folder, entry) ?? '');
      }
      const next = [...new Set([...bases, ...components])].filter(
        (path) => this.#folders.has(path) && !entered.has(path),
      );
      const asFiles = next.map((path) => ({ path, type: 'file' as const }));
      for (const path of this.excludedAmong(asFiles, next).keys()) this.excludedFolders.add(path);
      level = next.filter((path) => components.has(path) || !this.excludedFolders.has(path));
      for (const path of level) entered.add(path);
    }
  }

  /** The patterns hold in each of these folders, as they do in an included one. */
  excludedAmong(entries: readonly TreeEntry[], folders: readonly string[]): Scope['excluded'] {
    const { folder, settings } = this;
    if (settings.exclude.length === 0) return new Map();
    const more = folders.map((path) => ({
      text: posix.relative(`/${folder.path}`, `/${path}`) || '.',
      place: placeOf(folder, path),
    }));
    const selection = { ...settings, include: [...settings.include, ...more] };
    return scopeOf({ ...folder, tree: { ...folder.tree, entries } }, selection, new Report()).excluded;
  }

  #ask(from: string, entry: Node): string | undefined {
    const path = pathOf(from, entry);
    if (textAt(entry) === '' || leavesTree(path) || REMOTE.test(textAt(entry))) return undefined;
    this.asked.add(path);
    return path;
  }

  /** Those of the paths that are files, and that have not been read before. */
  async read(paths: Iterable<string>): Promise<Map<string, Decoded>> {
    const unread = [...paths].filter((path) => this.isFile(path) && !this.#texts.has(path));
    const entries = unread.flatMap((path) => this.#entries.get(path) ?? []);
    const found = new Map<string, Decoded>();
    for await (const source of readFiles(this.folder, entries, () => undefined)) {
      found.set(source.entry.path, source);
      this.#texts.set(source.entry.path, source);
    }
    return found;
  }

  /** The path of the file or folder that an entry names. */
  resolve(from: string, entry: Node): string {
    const [path, { place }] = [pathOf(from, entry), entry];
    if (REMOTE.test(textAt(entry))) {
      const message =
        'Nothing remote is fetched. Copy it into this repository, which "kustomize localize" does for you.';
      throw new Refusal(place, message, 'kustomize-unsupported');
    }
    if (leavesTree(path)) {
      const message = 'This lies outside the repository. Give a relative path that stays inside it.';
      throw new Refusal(place, message, 'outside-repository');
    }
    this.#refuseLinks(path, place);
    if (this.isFile(path) || this.#folders.has(path)) return path;
    const message = `There is nothing at ${this.folder.nameOf(path)}. Check the path's spelling and case.`;
    throw new Refusal(place, message, 'missing-path');
  }

  #refuseLinks(path: string, place: Place): void {
    for (const each of pathAndFolders(path)) {
      const type = this.#entries.get(each)?.type ?? 'file';
      if (type === 'file') continue;
      const what =
        type === 'symlink' ? 'symbolic link, which is not followed' : 'submodule, which is not read';
      throw new Refusal(place, `${this.folder.nameOf(each)} is a ${what}. Put its files in its place.`, type);
    }
  }

  /** The text of the file that an entry names. */
  file(from: string, entry: Node): Decoded {
    const path = this.resolve(from, entry);
    if (!this.isFile(path)) throw new Refusal(entry.place, 'This is a folder. Name a file.');
    if (!isBelow(path, from)) {
      const message =
        "Kustomize reads no file outside the kustomization's folder. Move the file here, or give its folder a kustomization and list that.";
      throw new Refusal(entry.place, message);
    }
    const source = this.#texts.get(path);
    if (!source) throw tooLarge(entry.place);
    return source;
  }

  /** `place` is what asks for it. */
  kustomization(folder: string, place: Place): Mapping {
    const paths = KUSTOMIZATION_FILES.map((name) => joinPaths(folder, name)).filter((path) =>
      this.#entries.has(path),
    );
    for (const path of paths) this.#refuseLinks(path, place);
    const name = this.folder.nameOf(joinPaths(folder, 'kustomization.yaml'));
    if (paths.length === 0)
      throw new Refusal(place, `There is no ${name}. Add one, or remove this line.`, 'missing-path');
    if (paths.length > 1)
      throw new Refusal(place, `${paths.map(this.folder.nameOf).join(' and ')} are both there. Keep one.`);
    const found = this.kustomizations.get(folder);
    if (!found) throw tooLarge(place);
    if ('code' in found) throw refusalOf(found);
    return found;
  }
}

const tooLarge = (place: Place) =>
  new Refusal(place, `This file is larger than ${inMebibytes(LIMITS.fileBytes)}. Split it.`, 'limit');
