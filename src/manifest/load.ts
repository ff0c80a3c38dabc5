import { checkResources } from '../catalog/checks/index.ts';
import { groupBy } from '../catalog/checks/resource-set.ts';
import type { LoadedCatalog } from '../catalog/index.ts';
import type { Finding } from '../core/diagnostic.ts';
import type { Path } from '../core/json/path.ts';
import { asObject, type JsonObject } from '../core/json/value.ts';
import type { Policy } from '../core/policy.ts';
import type { Removed } from '../core/removed.ts';
import type { Resource } from '../core/resource.ts';
import { companionFinder } from './assemble/companions.ts';
import { Doubt } from './assemble/doubt.ts';
import { assemble } from './assemble/index.ts';
import { originFinder, type OriginOf } from './assemble/origins.ts';
import { tracerOf } from './assemble/trace.ts';
import { translateAll } from './assemble/translate.ts';
import { computesDeletion, mayHoldDeletion } from './deletion-words.ts';
import type { Report } from './diagnostics/report.ts';
import type { Manifest } from './dialects/dialect.ts';
import { collect, foreignOfKind, type Skipped } from './discover/collect.ts';
import { readRequired, selectFiles } from './discover/files.ts';
import { refusePatches } from './discover/kustomize.ts';
import { warnOfUninherited } from './discover/not-inherited.ts';
import { openFolder } from './discover/open.ts';
import type { DialectIndex } from './discover/recognise.ts';
import { placeOf, scopeOf, type Folder } from './discover/scope.ts';
import { refuseUnreadable } from './discover/unreadable.ts';
import { expand } from './expand/index.ts';
import { trackFiles } from './incremental/links.ts';
import type { Tracker } from './incremental/tracker.ts';
import { kustomize } from './kustomize/index.ts';
import { warnOfOldNames } from './kustomize/renames.ts';
import type { Route } from './kustomize/routes.ts';
import { readRemoved } from './removed.ts';
import { NO_SETTINGS, placeOfPolicy, SETTINGS_FILE } from './settings.ts';
import { Budget } from './source/budget.ts';
import { child, textIn } from './source/node.ts';
import type { Place } from './source/place.ts';

export interface LoadInputs {
  readonly catalog: LoadedCatalog;
  readonly ours: DialectIndex;
  readonly folder: Folder;
  readonly subscription: string;
  readonly previousFiles: readonly string[];
  readonly previousValues: JsonObject;
  /** Of the resources. */
  readonly mostValues: number;
}

export interface Loaded {
  /** In dependency order. Meaningless while there are errors. */
  readonly resources: Resource[];
  readonly policy: Policy;
  readonly removed?: Removed;
  /** Those that hold manifests, modules or patches. */
  readonly files: string[];
  readonly skipped: Skipped[];
  /** What the next load needs to know of this one, to tell a forbidden edit or a file that went out of sight. */
  readonly previousValues: JsonObject;
  /** For a file that is still there but that the settings leave out, completes "It needs approval because …". */
  readonly whyNotRead: (file: string, earlier?: readonly Route[]) => string | undefined;
  /** How a Kustomize build came to each file. A later load's `whyNotRead` takes these. */
  readonly routes?: ReadonlyMap<string, readonly Route[]>;
  /** Whether an edit that never mentions deletion can change it. */
  readonly computesDeletion: boolean;
  readonly placeOf: (id: string, path: Path) => Place | undefined;
  /** Where a resource, and each value of a body of it, was written. */
  readonly originOf: OriginOf;
}

export const nothingLoaded = (): Loaded => ({
  resources: [],
  policy: NO_SETTINGS.policy,
  files: [],
  skipped: [],
  previousValues: {},
  whyNotRead: () => undefined,
  computesDeletion: false,
  placeOf: () => undefined,
  originOf: () => undefined,
});

/** Its key in `previousValues`, where a dialect's keys begin with a kind. */
const INVENTORY = 'inventory';

/** A part of a resource has no id of its own. A patch or an instance may have no name, so what it acts on counts too. */
function labelsOf({ root }: Manifest): string[] {
  const label = `${textIn(child(root, 'kind'))}/${textIn(child(root, 'metadata', 'name'))}`;
  const subject = textIn(child(root, 'target') ?? child(root, 'spec', 'module'));
  return subject ? [label, `${label} ${subject}`] : [label];
}

/** What is known before a manifest is read. */
export type Survey = NonNullable<Awaited<ReturnType<typeof survey>>>;
type Sources = ReturnType<typeof readRequired>;
/** What some files declare. */
export type Reading = Awaited<ReturnType<typeof read>>;

/** From a tree to resources. Problems go to the report, but going over budget throws. */
export async function load(inputs: LoadInputs, report: Report): Promise<Loaded> {
  const surveyed = await survey(inputs, report);
  if (!surveyed) return nothingLoaded();
  const reading = await read(surveyed, readRequired(surveyed.folder, surveyed.entries, report), report);
  const { resources } = reading.assembly;
  reportFindings(surveyed, reading, checkResources(inputs.catalog, resources), report);
  return conclude(surveyed, reading, { resources, labels: reading.labels }, report);
}

/** Reads the settings, and finds the files. Nothing, if a pin leaves open what they are. */
export async function survey(inputs: LoadInputs, report: Report) {
  const top = placeOf(inputs.folder, inputs.folder.path);
  const budget = new Budget();
  const doubt = new Doubt();

  const { folder, settings: written, lacksPin } = await openFolder(inputs.folder, budget, report);
  if (lacksPin) return undefined;
  const { subscription = { text: inputs.subscription, place: top } } = written.defaults;
  const settings = { ...written, defaults: { ...written.defaults, subscription } };

  const errorsInSettings = report.errorCount;
  const whole = scopeOf(folder, settings, report);
  const kustomized = await kustomize(inputs.ours, folder, settings, whole, budget, report);
  warnOfUninherited(folder, settings, kustomized.scope, report);
  const entries = await selectFiles(folder, kustomized.scope, report);
  if (settings.variables.incomplete || report.errorCount > errorsInSettings) doubt.addAll();
  return { ...inputs, ...kustomized, folder, settings, entries, top, budget, doubt };
}

/** A function of its own, so that all of a document but its body is let go before the next stage takes its memory. */
async function translateFiles(
  { catalog, ours, settings, built, guard, previousFiles, previousValues, mostValues, budget, doubt }: Survey,
  sources: Sources,
  report: Report,
  tracker?: Tracker,
) {
  const collection = await collect(ours, sources, built, previousFiles, budget, report);
  if (report.problems.some(({ code, severity }) => code === 'limit' && severity === 'error')) doubt.addAll();
  for (const text of collection.unread) doubt.addText(text);
  const manifests = refusePatches(ours, collection, report);
  const byFile = groupBy(manifests, ({ root }) => root.place.file.name);
  const computing = [...byFile].filter(([, own]) => computesDeletion(own)).map(([file]) => file);
  if (tracker) trackFiles(collection, computing, tracker);

  const companion = guard(
    companionFinder((kind) => foreignOfKind(collection, kind, budget, report), settings.variables),
  );
  const expansion = expand(ours, manifests, settings.variables, doubt, report, tracker);
  const surroundings = { catalog, previousValues, companion, mostValues, tracker };
  return {
    translated: translateAll(expansion.manifests, settings, surroundings, doubt, report),
    patches: expansion.patches,
    /** By file. */
    labels: new Map(Array.from(byFile, ([file, own]) => [file, own.flatMap(labelsOf)])),
    opaque: collection.opaque,
    skipped: collection.skipped,
    computesDeletion: computing.length > 0 || mayHoldDeletion(settings.variables),
  };
}

export async function read(surveyed: Survey, sources: Sources, report: Report, tracker?: Tracker) {
  const { catalog, settings, mostValues, doubt } = surveyed;
  const { translated, patches, ...files } = await translateFiles(surveyed, sources, report, tracker);
  const assembly = assemble(translated, patches, settings, { catalog, mostValues, tracker }, doubt, report);
  return { ...files, assembly, tracer: tracerOf(assembly.sources, doubt.exists) };
}

export function reportFindings(
  { top }: Survey,
  { tracer }: Reading,
  findings: readonly Finding[],
  report: Report,
): void {
  for (const finding of findings) {
    const { id, path, severity, code, message } = finding;
    if (!tracer.mayBeEcho(finding))
      report.add({ severity, code, message, place: tracer.placeOf(id, path) ?? top });
  }
}

/** What all the files declare, also those that were not read this time. */
interface Whole {
  readonly resources: Resource[];
  readonly labels: ReadonlyMap<string, readonly string[]>;
}

/** Holds the whole against the last load and against `removed`. */
export async function conclude(
  { catalog, ours, folder, settings, scope, top, routes, renames, whyNotRead, ...previous }: Survey,
  { assembly, tracer, opaque, skipped, computesDeletion }: Reading,
  { resources, labels }: Whole,
  report: Report,
): Promise<Loaded> {
  warnOfOldNames(renames, assembly.sources, settings.variables, report);
  const files = [...labels].flatMap(([file, own]) => (own.length > 0 ? file : []));
  const declared = [...[...labels.values()].flat(), ...resources.map(({ id }) => id.toLowerCase())];
  const inventory = await refuseUnreadable(
    { ours, folder, scope, opaque, declared },
    { files: previous.previousFiles, inventory: asObject(previous.previousValues[INVENTORY]) },
    report,
  );
  if (files.length === 0 && report.errorCount === 0)
    report.warn('no-manifests', top, 'There are no manifests here. Add one, or check the path.');

  const extended = settings.extended.map((path) => folder.nameOf(path));
  return {
    resources,
    policy: settings.policy,
    removed: readRemoved(settings.removed, catalog, resources, report),
    files,
    skipped,
    previousValues: { ...assembly.previousValues, [INVENTORY]: inventory },
    originOf: originFinder(catalog, assembly.sources),
    whyNotRead: (file, earlier) => (extended.includes(file) ? undefined : whyNotRead(file, earlier)),
    routes,
    computesDeletion,
    placeOf: (id, path) => (id === SETTINGS_FILE ? placeOfPolicy(settings, path) : tracer.placeOf(id, path)),
  };
}
