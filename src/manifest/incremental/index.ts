import { checkResources } from '../../catalog/checks/index.ts';
import type { Diagnostic, Finding } from '../../core/diagnostic.ts';
import type { TreeEntry } from '../../core/file-tree.ts';
import { idKey } from '../../core/id.ts';
import { groupBy } from '../../catalog/checks/resource-set.ts';
import type { Resource } from '../../core/resource.ts';
import { inOrderOfDependency } from '../assemble/link.ts';
import { withoutFrame } from '../diagnostics/present.ts';
import type { Report } from '../diagnostics/report.ts';
import { readRequired } from '../discover/files.ts';
import { LIMITS } from '../limits.ts';
import {
  conclude,
  nothingLoaded,
  read,
  reportFindings,
  survey,
  type Loaded,
  type LoadInputs,
  type Reading,
  type Survey,
} from '../load.ts';
import { OverBudget } from '../source/budget.ts';
import type { Earlier, Footprint, LoadIndex } from './footprint.ts';
import { Selection } from './selection.ts';
import { shortDigestOf, Tracker } from './tracker.ts';

/** With these, trying to save work costs no more than a few whole loads, and most edits need one pass. */
const MOST_PASSES = 5;

export interface Reloaded extends Loaded {
  /** Absent if there are errors, or if the next load has to read everything. */
  readonly index?: LoadIndex;
  /** The case-folded ids of the resources whose files were read, unless all were. Only these can be located. */
  readonly reread?: ReadonlySet<string>;
  /** Diagnostics beside those in the report: the warnings of the files that were not read. */
  readonly unframed?: readonly Diagnostic[];
}

const digestOf = ({ folder }: Survey, { path, digest }: TreeEntry) =>
  digest && digest + (folder.commitOf?.(path) ?? '');

/** Nothing, if the files cannot be told from their earlier selves, or are not read one by one. */
function settingsDigestOf(surveyed: Survey): string | undefined {
  const { folder, settings } = surveyed;
  const paths = new Set(settings.chain.map(({ path }) => path));
  const files = folder.tree.entries.filter(({ path }) => paths.has(path));
  if (settings.kustomize || files.some(({ digest }) => digest === undefined)) return undefined;
  const versions = files.map((entry) => [entry.path, digestOf(surveyed, entry)]);
  return shortDigestOf(JSON.stringify([folder.path, settings.defaults.subscription?.text, versions]));
}

/** Reads the files that are not kept, and notes how they are linked. */
async function readTracked(surveyed: Survey, entries: readonly TreeEntry[], report: Report) {
  const { folder, budget } = surveyed;
  const tracker = new Tracker();
  let bytes = 0;
  tracker.watch(() => Math.max(budget.used, bytes / LIMITS.totalBytes, entries.length / LIMITS.files));
  async function* sources() {
    for await (const source of readRequired(folder, entries, report)) {
      bytes += source.size;
      yield source;
    }
  }
  return { tracker, reading: await read(surveyed, sources(), report, tracker) };
}

function warningsIn({ problems }: Report): Map<string, Diagnostic[]> {
  return groupBy(problems.map(withoutFrame), ({ file }) => file);
}

/** The resources of the files that were read and of those that are kept, and the file of each. */
function joined({ assembly }: Reading, earlier: Earlier | undefined, kept: ReadonlyMap<string, Footprint>) {
  const sourceOf = new Map(assembly.sources.map(({ id, source = '' }) => [idKey(id), source]));
  if (!earlier || kept.size === 0) return { resources: assembly.resources, sourceOf };
  const reread = new Set(sourceOf.keys());
  const resources: Resource[] = [...assembly.resources];
  earlier.resources.forEach((resource, at) => {
    const source = earlier.index.sources[at] ?? '';
    if (!kept.has(source)) return;
    resources.push(resource);
    sourceOf.set(idKey(resource.id), source);
  });
  return { resources: inOrderOfDependency(resources), sourceOf, reread };
}

const digestOfFindings = (findings: readonly Finding[] | undefined) =>
  findings && shortDigestOf(JSON.stringify(findings));

/**
 * Gives what `load` would, from an earlier load and the files that an edit reaches. Each call is one pass, with a
 * report of its own. A pass gives nothing if it finds that more has to be read, and one that reads all always ends.
 * `wanted` are ids whose files are read in any case.
 */
export function reloader(inputs: LoadInputs, earlier: Earlier | undefined, wanted: readonly string[]) {
  let selection: Selection | undefined;
  let passes = 0;

  function select(surveyed: Survey, settings: string | undefined): Selection {
    const { folder, entries } = surveyed;
    const digests = new Map(entries.map((entry) => [folder.nameOf(entry.path), digestOf(surveyed, entry)]));
    if (!earlier || earlier.index.settings !== settings) return new Selection([], digests);
    const [first, keys] = [new Selection(earlier.index.files, digests), new Set(wanted.map(idKey))];
    if (keys.size > 0)
      first.add(earlier.index.sources.filter((_, at) => keys.has(idKey(earlier.resources[at]?.id ?? ''))));
    return first;
  }

  async function pass(report: Report): Promise<Reloaded | undefined> {
    const surveyed = await survey(inputs, report);
    if (!surveyed) return nothingLoaded();
    const settings = settingsDigestOf(surveyed);
    selection ??= select(surveyed, settings);
    if (++passes === MOST_PASSES) selection.addAll();
    const [{ kept }, { nameOf }] = [selection, surveyed.folder];
    const entries = surveyed.entries.filter(({ path }) => !kept.has(nameOf(path)));
    const surveyProblems = report.problems.length;

    const { tracker, reading } = await readTracked(surveyed, entries, report);
    const footprints = (findings?: ReadonlyMap<string, readonly Finding[]>): Footprint[] => {
      const warnings = warningsIn(report);
      return entries.map((entry) => {
        const name = nameOf(entry.path);
        return {
          name,
          digest: digestOf(surveyed, entry),
          ...tracker.linksOf(name),
          labels: reading.labels.get(name) ?? [],
          warnings: warnings.get(name) ?? [],
          findings: digestOfFindings(findings?.get(name)),
        };
      });
    };
    if (kept.size > 0) {
      const first = footprints();
      if (selection.addNeeded(first)) return undefined;
      if (report.errorCount > 0 ? selection.addAll() : selection.addAffected(first)) return undefined;
    }

    // A check may compare any two resources, so all are checked. That needs no file until it finds something new.
    const { resources, sourceOf, reread } = joined(reading, earlier, kept);
    const fileOf = ({ id }: { readonly id: string }) => sourceOf.get(idKey(id)) ?? '';
    const findings = checkResources(inputs.catalog, resources);
    const byFile = groupBy(findings, fileOf);
    const stale = [...kept.values()].filter(
      (file) => file.findings !== digestOfFindings(byFile.get(file.name)),
    );
    if (selection.add(stale.map(({ name }) => name))) return undefined;
    reportFindings(
      surveyed,
      reading,
      findings.filter((each) => !kept.has(fileOf(each))),
      report,
    );

    const reads = new Map(footprints(byFile).map((file) => [file.name, file]));
    if (selection.addAffected([...reads.values()])) return undefined;
    // A warning in trueup.yaml may stem from any file.
    const hasStrayWarning = report.problems
      .slice(surveyProblems)
      .some(({ place }) => !reads.has(place.file.name));
    const files = surveyed.entries.flatMap(
      ({ path }) => kept.get(nameOf(path)) ?? reads.get(nameOf(path)) ?? [],
    );
    const labels = new Map(files.map((file) => [file.name, file.labels]));
    const loaded = await conclude(surveyed, reading, { resources, labels }, report);

    const { claims = [], shareOfLimits: before = 0 } = kept.size > 0 ? (earlier?.index ?? {}) : {};
    const shareOfLimits = before + tracker.shareOfLimits;
    const keptWarnings = [...kept.values()].flatMap(({ warnings }) => warnings);
    const isReusable =
      settings !== undefined &&
      report.errorCount === 0 &&
      !tracker.isIncomplete &&
      !hasStrayWarning &&
      shareOfLimits <= 1 &&
      report.problems.length + keptWarnings.length <= LIMITS.diagnostics &&
      claims.every(([what, claimant]) => (tracker.claims.get(what) ?? claimant) === claimant);
    if (!isReusable) return selection.addAll() ? undefined : loaded;

    const allClaims = [...new Map([...claims, ...tracker.claims])];
    const index = { settings, files, sources: resources.map(fileOf), claims: allClaims, shareOfLimits };
    return { ...loaded, index, reread, unframed: keptWarnings };
  }

  return (report: Report) =>
    pass(report).catch((error: unknown) => {
      // Only a whole load finds the very line at which a limit is passed.
      if (!(error instanceof OverBudget) || !selection?.addAll()) throw error;
      return undefined;
    });
}
