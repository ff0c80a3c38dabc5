import type { Footprint } from './footprint.ts';
import type { Key } from './tracker.ts';

/** Each round looks at every file, so past this a chain of files is quicker read whole. */
const MOST_ROUNDS = 64;

const keysOf = ({ gives }: Footprint) => gives.flatMap(([, keys]) => keys);
const needsOf = ({ uses, reads }: Footprint) => [...uses, ...reads];
const hasAny = (keys: readonly Key[], wanted: ReadonlySet<Key>) =>
  wanted.size > 0 && keys.some((key) => wanted.has(key));

/** The keys that only one of two versions of a file gives, or that stand for something else in each. */
function differences(before: Footprint | undefined, after: Footprint | undefined): Key[] {
  const onlyIn = (one?: Footprint, other?: Footprint) => {
    const theirs = new Map(other?.gives.map(([digest, keys]) => [digest, new Set(keys)]));
    return (one?.gives ?? []).flatMap(([digest, keys]) =>
      keys.filter((key) => !theirs.get(digest)?.has(key)),
    );
  };
  return [...onlyIn(before, after), ...onlyIn(after, before)];
}

/**
 * Decides which files have to be read again: those that an edit may affect, and all that those need.
 * What an edited file needs and gives is only known once it has been read, so the selection grows.
 */
export class Selection {
  /** The files whose earlier outcome stands, so far. */
  readonly kept: Map<string, Footprint>;
  readonly #before: ReadonlyMap<string, Footprint>;
  readonly #affected = new Set<string>();

  /** `digests` are those of today's files, by name. */
  constructor(before: readonly Footprint[], digests: ReadonlyMap<string, string | undefined>) {
    this.#before = new Map(before.map((file) => [file.name, file]));
    this.kept = new Map(this.#before);
    for (const { name, digest } of before)
      if (digest === undefined || digest !== digests.get(name)) this.#affected.add(name);
    for (const name of digests.keys()) if (!this.#before.has(name)) this.#affected.add(name);
    for (const { name, isAlwaysRead } of before) if (isAlwaysRead) this.kept.delete(name);
    this.#spread([], new Set());
  }

  /** Each of these methods tells whether more has to be read now. */
  add(names: Iterable<string>): boolean {
    return this.#grow(() => {
      const added = Array.from(names).filter((name) => this.kept.has(name));
      for (const name of added) this.kept.delete(name);
      if (added.length > 0) this.#spread([], new Set());
    });
  }

  addAll(): boolean {
    return this.#grow(() => this.kept.clear());
  }

  /** Adds what the files that were read turn out to need. */
  addNeeded(read: readonly Footprint[]): boolean {
    return this.add(this.#givers(new Set(read.flatMap(needsOf))));
  }

  /** Adds the files that depend on what has turned out to differ. */
  addAffected(read: readonly Footprint[]): boolean {
    return this.#grow(() => {
      const after = new Map(read.map((file) => [file.name, file]));
      const names = new Set([...this.#affected, ...after.keys()]);
      const changed = [...names].flatMap((name) => differences(this.#before.get(name), after.get(name)));
      this.#spread(read, new Set(changed));
    });
  }

  #grow(work: () => void): boolean {
    const { size } = this.kept;
    if (size > 0) work();
    return this.kept.size < size;
  }

  #givers(wanted: ReadonlySet<Key>): string[] {
    return [...this.kept.values()]
      .filter(({ gives }) => gives.some(([, keys]) => hasAny(keys, wanted)))
      .map(({ name }) => name);
  }

  #spread(read: readonly Footprint[], changed: ReadonlySet<Key>): void {
    const [versions, affected, { kept }] = [[...this.#before.values(), ...read], this.#affected, this];
    for (const { name, uses, reads } of versions)
      if (hasAny(uses, changed) || hasAny(reads, changed)) affected.add(name);

    for (let round = 0; round < MOST_ROUNDS && kept.size > 0; round++) {
      const progress = affected.size - kept.size;
      for (const name of affected) kept.delete(name);
      const selected = versions.filter(({ name }) => !kept.has(name));
      // A warning may stem from any file that reads this one, such as an instance of its module.
      for (const { name, warnings } of selected) if (warnings.length > 0) affected.add(name);
      const touched = new Set(selected.filter(({ name }) => affected.has(name)).flatMap(keysOf));
      for (const { name, reads } of versions) if (hasAny(reads, touched)) affected.add(name);
      for (const name of this.#givers(new Set(selected.flatMap(needsOf)))) kept.delete(name);
      if (affected.size - kept.size === progress) return;
    }
    kept.clear();
  }
}
