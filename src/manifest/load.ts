import { checkResources } from '../catalog/checks/index.ts';
import type { LoadedCatalog } from '../catalog/index.ts';
import type { Path } from '../core/json/path.ts';
import { asObject, type JsonObject } from '../core/json/value.ts';
import type { Policy } from '../core/policy.ts';
import type { Removed } from '../core/removed.ts';
import type { Resource } from '../core/resource.ts';
import { companionFinder } from './assemble/companions.ts';
import { Doubt } from './assemble/doubt.ts';
import { assemble } from './assemble/index.ts';
import { originFinder, type OriginOf } from './assemble/origins.ts';
import { tracerOf, type Tracer } from './assemble/trace.ts';
import { computesDeletion } from './deletion-words.ts';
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

/** From a tree to resources. Problems go to the report, but going over budget throws. */
export async function load(inputs: LoadInputs, report: Report): Promise<Loaded> {
  const { catalog, ours, previousFiles, previousValues } = inputs;
  const top = placeOf(inputs.folder, inputs.folder.path);
  const budget = new Budget();
  const doubt = new Doubt();

  const { folder, settings: written, lacksPin } = await openFolder(inputs.folder, budget, report);
  if (lacksPin) return nothingLoaded();
  const { subscription = { text: inputs.subscription, place: top } } = written.defaults;
  const settings = { ...written, defaults: { ...written.defaults, subscription } };

  const errorsInSettings = report.errorCount;
  const whole = scopeOf(folder, settings, report);
  const kustomized = await kustomize(ours, folder, settings, whole, budget, report);
  const { built, scope, whyNotRead, routes, guard } = kustomized;
  warnOfUninherited(folder, settings, scope, report);
  const sources = readRequired(folder, await selectFiles(folder, scope, report), report);
  if (settings.variables.incomplete || report.errorCount > errorsInSettings) doubt.addAll();

  const collection = await collect(ours, sources, built, previousFiles, budget, report);
  if (report.problems.some(({ code, severity }) => code === 'limit' && severity === 'error')) doubt.addAll();
  for (const text of collection.unread) doubt.addText(text);
  const manifests = refusePatches(ours, collection, report);

  const companion = guard(
    companionFinder((kind) => foreignOfKind(collection, kind, budget, report), settings.variables),
  );
  const expansion = expand(ours, manifests, settings.variables, doubt, report);
  const assembly = assemble(expansion, settings, { catalog, previousValues, companion }, doubt, report);
  const { resources } = assembly;
  const tracer = tracerOf(assembly.sources, doubt.exists);
  check(catalog, resources, tracer, top, report);
  warnOfOldNames(kustomized.renames, assembly.sources, settings.variables, report);

  const declared = [...manifests.flatMap(labelsOf), ...resources.map(({ id }) => id.toLowerCase())];
  const inventory = await refuseUnreadable(
    { ours, folder, scope, opaque: collection.opaque, declared },
    { files: previousFiles, inventory: asObject(previousValues[INVENTORY]) },
    report,
  );
  if (manifests.length === 0 && report.errorCount === 0)
    report.warn('no-manifests', top, 'There are no manifests here. Add one, or check the path.');

  const extended = settings.extended.map((path) => folder.nameOf(path));
  return {
    resources,
    policy: settings.policy,
    removed: readRemoved(settings.removed, catalog, resources, report),
    files: [...new Set(manifests.map(({ root }) => root.place.file.name))],
    skipped: collection.skipped,
    previousValues: { ...assembly.previousValues, [INVENTORY]: inventory },
    originOf: originFinder(catalog, assembly.sources),
    whyNotRead: (file, earlier) => (extended.includes(file) ? undefined : whyNotRead(file, earlier)),
    routes,
    computesDeletion: computesDeletion(manifests, settings.variables),
    placeOf: (id, path) => (id === SETTINGS_FILE ? placeOfPolicy(settings, path) : tracer.placeOf(id, path)),
  };
}

function check(
  catalog: LoadedCatalog,
  resources: readonly Resource[],
  tracer: Tracer,
  top: Place,
  report: Report,
): void {
  for (const finding of checkResources(catalog, resources)) {
    const { id, path, severity, code, message } = finding;
    if (!tracer.mayBeEcho(finding))
      report.add({ severity, code, message, place: tracer.placeOf(id, path) ?? top });
  }
}
