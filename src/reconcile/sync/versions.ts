import { shortCommit as short } from '../../core/commit.ts';
import { isError } from '../../core/diagnostic.ts';
import { idKey } from '../../core/id.ts';
import { memoize } from '../../core/memoize.ts';
import { groupByIds, indexById } from '../../core/plan/order.ts';
import type { Resource } from '../../core/resource.ts';
import { mayChangeDeletion } from '../../manifest/deletion-words.ts';
import {
  inputsOf,
  loadDesiredState,
  reloadDesiredState,
  type DesiredState,
  type Earlier,
  type Inputs,
  type LoadOptions,
} from '../../manifest/index.ts';
import { digestOf } from '../../planning/digest.ts';
import type { Removal } from '../../planning/plan.ts';
import type { Revision } from '../ports/source.ts';
import { Unknown } from './ancestry.ts';

/** Of the branch or of one reading of a pin's move, and of all together. */
const MOST_LOADS = { each: 32, all: 96 };
/** The fields that decide whether a document makes anything. */
const SWITCH = /\b(when|forEach|inputs)\b/;

/** What to load to learn what a commit says. */
export type Reading = [Revision, LoadOptions];

/** What a commit says of the removed resources. */
export interface Version {
  /** Of a commit with errors, only a plain `orphan` is believed. */
  readonly declared: ReadonlyMap<string, Removal>;
  /** All that it seems to declare, believed or not. */
  readonly seen: ReadonlySet<string>;
  readonly hasErrors?: boolean;
  /** Its errors leave open which documents count. */
  readonly isUndecided?: boolean;
  /** Its errors may hide a deletion policy. */
  readonly mayHide?: boolean;
  readonly computesDeletion: boolean;
}

export type VersionAt = (commit: string) => Promise<Version>;

/** For the commits that `readingOf` reads. Those with errors are held against `sound`, from before them all. */
export type VersionsOf = (readingOf: (commit: string) => Promise<Reading>, sound: string) => VersionAt;

export const hiddenBy = (commit: string) =>
  new Unknown(`commit ${short(commit)} has errors that may hide its deletion policy`);

/** To only observe a resource, or to keep only parts of it, is to let go of it too. */
export const deletionOf = ({ lifecycle, partial }: Resource, earlier?: Resource) =>
  lifecycle.observe || (partial && earlier && !earlier.partial) ? 'orphan' : lifecycle.deletion;

/** Where several versions have a say, `orphan` wins. */
export const safestOf = (all: readonly Removal[]): Removal => ({
  deletion: all.some(({ deletion }) => deletion === 'orphan') ? 'orphan' : 'delete',
  approvalNeeded: all.map(({ approvalNeeded }) => approvalNeeded).find(Boolean),
});

const signatureOf = ({ entries }: Inputs) =>
  digestOf(entries.map(({ path, type, digest }) => [path, type, digest].join(' ')).sort());

/** Loads no two commits with the same manifests, and keeps little of each, since a load takes much memory. */
export function versionLoader(
  atTip: Inputs,
  tip: DesiredState,
  removed: readonly Resource[],
  earlier?: Earlier,
): VersionsOf {
  const wanted = indexById(removed);
  const tipFiles = groupByIds(atTip.tree.entries, ({ digest = '' }) => [digest]);
  const tipSignature = signatureOf(atTip);
  const loaded = new Map<string, Version>();

  function versionOf(desired: DesiredState, { tree, settings }: Inputs): Version {
    const files = new Map(tree.entries.map(({ path, digest = '-' }) => [path, digest]));
    // The tip may still have its file, in place or moved unchanged, and only not read it.
    function whyNotRead(file: string) {
      const copies = tipFiles.get(files.get(file) ?? '-') ?? [];
      const paths = [file, ...copies.flatMap(({ path }) => (files.has(path) ? [] : path))];
      const why = paths.map((path) => tip.whyNotRead(path, desired.routes?.get(file))).find(Boolean);
      return why && settings.extended.includes(file) ? `${file} is no longer extended` : why;
    }
    function removalOf(version: Resource): Removal {
      // What a module or a loop makes goes as well with the file of its instance or item.
      const written = [desired.locate(version.id, []), ...(desired.originOf(version.id, {})?.via ?? [])];
      return {
        deletion: deletionOf(version, wanted.get(idKey(version.id))),
        approvalNeeded: written.map(({ file }) => whyNotRead(file)).find(Boolean),
      };
    }
    const errors = desired.diagnostics.filter(isError);
    const said = desired.resources
      .filter(({ id }) => wanted.has(idKey(id)))
      .map((version) => [idKey(version.id), removalOf(version)] as const);
    return {
      declared: new Map(said.filter(([, { deletion }]) => errors.length === 0 || deletion === 'orphan')),
      seen: new Set(said.map(([key]) => key)),
      hasErrors: errors.length > 0,
      isUndecided: errors.some(({ path }) => SWITCH.test(path)),
      computesDeletion: desired.computesDeletion,
    };
  }

  return (readingOf, sound) => {
    let loads = 0;
    const read = memoize(async (commit: string): Promise<Version | undefined> => {
      const reading = await readingOf(commit);
      const inputs = await inputsOf(...reading);
      const signature = signatureOf(inputs);
      if (signature === tipSignature)
        return { declared: new Map(), seen: new Set(), computesDeletion: tip.computesDeletion };
      const known = loaded.get(signature);
      if (known) return known;
      if (++loads > MOST_LOADS.each || loaded.size >= MOST_LOADS.all) return undefined;

      const desired = await (earlier
        ? reloadDesiredState(...reading, earlier, [...wanted.keys()])
        : loadDesiredState(...reading));
      const version = versionOf(desired, inputs);
      const mayHide =
        version.hasErrors &&
        commit !== sound &&
        ((await mayChangeDeletion(await inputsOf(...(await readingOf(sound))), inputs, desired)) ||
          ((await read(sound))?.computesDeletion ?? true));
      loaded.set(signature, { ...version, mayHide });
      return { ...version, mayHide };
    });
    return async (commit) => {
      const version = await read(commit);
      if (!version) throw new Unknown(`too many commits came after ${short(commit)} to read them all`);
      return version;
    };
  };
}
