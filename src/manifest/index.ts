import { checkResources } from '../catalog/checks/index.ts';
import { loadCatalog, type LoadedCatalog } from '../catalog/index.ts';
import type { Diagnostic, Finding, Location } from '../core/diagnostic.ts';
import type { FileTree } from '../core/file-tree.ts';
import type { JsonObject } from '../core/json/value.ts';
import type { Path } from '../core/json/path.ts';
import type { Policy } from '../core/policy.ts';
import type { Resource } from '../core/resource.ts';
import { companionFinder } from './assemble/companions.ts';
import { Doubt } from './assemble/doubt.ts';
import { assemble } from './assemble/index.ts';
import { tracerOf } from './assemble/trace.ts';
import { inOrder, presenter } from './diagnostics/present.ts';
import { Report, type Problem } from './diagnostics/report.ts';
import type { Dialect } from './dialects/dialect.ts';
import { dialectsOf } from './dialects/registry.ts';
import { collect, type Skipped } from './discover/collect.ts';
import { loadSettings, readFiles, selectFiles } from './discover/files.ts';
import { refusePatches } from './discover/kustomize.ts';
import { joinPaths } from './discover/paths.ts';
import { omissionsOf, rootsOf, scopeOf, type Folder } from './discover/scope.ts';
import { indexDialects } from './discover/recognise.ts';
import { SETTINGS_SHAPE, type Settings } from './settings.ts';
import { locationOf, SourceFile, startOf, type Place } from './source/place.ts';
import { fieldNamesOf } from './values/shapes.ts';

export { isIgnoredFolder, isManifestFile } from './discover/paths.ts';
export { SETTINGS_FILE } from './settings.ts';

export const ZERO_SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';

export interface LoadOptions {
  /** A folder of the tree, or `.` for its root. */
  readonly path: string;
  /** For manifests that name none. The zero id, unless given. */
  readonly subscription?: string;
  /** `files` of the last good commit. One of them that still exists but holds no manifest is an error. */
  readonly previousFiles?: readonly string[];
  /** `previousValues` of the desired state that this one replaces. An edit that they forbid is an error. */
  readonly previousValues?: JsonObject;
  /** What diagnostics call the file at a path of the tree. That path, unless given. */
  readonly nameOf?: (path: string) => string;
}

export interface DesiredState {
  /** Holds the type of every resource. */
  readonly catalog: LoadedCatalog;
  /** In dependency order. Meaningless while there are errors. */
  readonly resources: Resource[];
  readonly policy: Policy;
  readonly diagnostics: Diagnostic[];
  /** Those that hold resources. */
  readonly files: string[];
  readonly skipped: Skipped[];
  /** What a dialect's rules on update need to know of this desired state when they judge the next. */
  readonly previousValues: JsonObject;
  /** Where the value at a path of a body was written, or else the nearest one above it. `[]` is the resource's name. */
  readonly locate: (id: string, path: Path) => Location;
  /** For a file that is still there but that the settings leave out, completes "It needs approval because …". */
  readonly whyNotRead: (file: string) => string | undefined;
  readonly explain: (finding: Finding) => Diagnostic;
}

const harmlessFieldsOf = (dialects: readonly Dialect[]) => [
  ...dialects.flatMap(({ fields = [] }) => fields),
  ...fieldNamesOf(SETTINGS_SHAPE).filter((field) => field !== 'variables'),
];

function folderOf(tree: FileTree, { path, nameOf = (name) => name }: LoadOptions): Folder {
  return { tree, path: joinPaths('.', path), nameOf };
}

function withSubscription(settings: Settings, text: string, place: Place): Settings {
  const { subscription = { text, place } } = settings.defaults;
  return { ...settings, defaults: { ...settings.defaults, subscription } };
}

/** Reads a folder of manifests. Whatever is wrong with them comes back as diagnostics, all at once. */
export async function loadDesiredState(tree: FileTree, options: LoadOptions): Promise<DesiredState> {
  const catalog = await loadCatalog();
  const ours = indexDialects(dialectsOf(catalog));
  const report = new Report();
  const folder = folderOf(tree, options);
  const top = startOf(new SourceFile(folder.nameOf(folder.path)));
  const doubt = new Doubt();

  const settings = withSubscription(
    await loadSettings(folder, report),
    options.subscription ?? ZERO_SUBSCRIPTION,
    top,
  );
  const errorsInSettings = report.errorCount;
  const scope = scopeOf(folder, settings, report);
  const parsed = await readFiles(folder, await selectFiles(folder, scope, report), report);
  if (settings.variables.incomplete || report.errorCount > errorsInSettings) doubt.addAll();

  const collection = collect(ours, parsed, options.previousFiles ?? [], report);
  for (const text of collection.unread) doubt.addText(text);
  const manifests = refusePatches(ours, collection, report);
  if (manifests.length === 0 && report.errorCount === 0)
    report.warn('no-manifests', top, 'There are no manifests here. Add one, or check the path.');

  const surroundings = {
    catalog,
    previousValues: options.previousValues ?? {},
    companion: companionFinder(collection.foreign, settings.variables),
  };
  const { resources, sources, previousValues } = assemble(manifests, settings, surroundings, doubt, report);
  const tracer = tracerOf(sources, doubt.exists);
  const placeOf = (id: string, path: Path) => tracer.placeOf(id, path) ?? top;
  const trace = ({ id, path, severity, code, message }: Finding): Problem => ({
    severity,
    code,
    message,
    place: placeOf(id, path),
  });
  for (const finding of checkResources(catalog, resources))
    if (!tracer.mayBeEcho(finding)) report.add(trace(finding));

  const present = presenter(catalog, report.problems, harmlessFieldsOf(ours.dialects));
  return {
    catalog,
    resources,
    policy: settings.policy,
    diagnostics: inOrder(report.problems.map(present)),
    files: [...new Set(manifests.map(({ root }) => root.place.file.name))],
    skipped: collection.skipped,
    previousValues,
    locate: (id, path) => locationOf(placeOf(id, path)),
    whyNotRead: omissionsOf(folder, scope),
    explain: (finding) => present(trace(finding)),
  };
}

/** The folders that `loadDesiredState` would read. The tree need hold no more than trueup.yaml. */
export async function foldersToRead(tree: FileTree, options: LoadOptions): Promise<string[]> {
  const [folder, report] = [folderOf(tree, options), new Report()];
  return rootsOf(folder, await loadSettings(folder, report), report).map(({ text }) => text);
}
