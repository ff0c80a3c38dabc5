import type { Report } from '../diagnostics/report.ts';
import type { Context } from '../dialects/dialect.ts';
import type { Built } from '../discover/collect.ts';
import { recognise, type DialectIndex } from '../discover/recognise.ts';
import { omissionsOf, type Folder, type Scope } from '../discover/scope.ts';
import type { Settings } from '../settings.ts';
import { Budget, unlessOverBudget } from '../source/budget.ts';
import { child, sameNode, withNode, type Mapping, type Node } from '../source/node.ts';
import type { Document } from '../source/parse.ts';
import { Build } from './build.ts';
import { divide } from './divide.ts';
import { finish, isModule } from './metadata.ts';
import { renamesOf, type Rename } from './renames.ts';
import type { Resource } from './resources.ts';
import { withLostRoutes, type Route, type WhyNotRead } from './routes.ts';
import { Sources } from './sources.ts';

/** What a load reads, once the build has had its part. */
export interface Kustomized {
  readonly built: Built;
  /** What is left to read as plain files. */
  readonly scope: Scope;
  /** For a file that is still there but goes unread, completes "It needs approval because …". */
  readonly whyNotRead: WhyNotRead;
  readonly routes?: ReadonlyMap<string, readonly Route[]>;
  readonly renames: readonly Rename[];
  /** Makes it an error to read a companion that the build may have got wrong. */
  readonly guard: (find: Context['companion']) => Context['companion'];
}

/** Every file and folder that the build asks for, as far as this tree shows, whether the tree has it or not. */
export async function pathsOfKustomization(folder: Folder, settings: Settings): Promise<string[]> {
  const sources = new Sources(folder, settings);
  await sources.survey(new Budget()).catch(unlessOverBudget);
  return [...sources.asked];
}

/** Builds the path's kustomization, if the settings ask for that. A build that fails gives no documents. */
export async function kustomize(
  ours: DialectIndex,
  folder: Folder,
  settings: Settings,
  scope: Scope,
  budget: Budget,
  report: Report,
): Promise<Kustomized> {
  const nothing: Omit<Kustomized, 'scope' | 'whyNotRead'> = {
    built: { files: [], generated: [], skipped: [] },
    renames: [],
    guard: (find) => find,
  };
  if (!settings.kustomize)
    return { ...nothing, scope, whyNotRead: withLostRoutes(folder, [], omissionsOf(folder, scope)) };

  const sources = new Sources(folder, settings);
  await sources.survey(budget);
  const { isExcluded, skipped, unbuilt, ...rest } = divide(folder, settings, scope, sources);
  const wanted = [...sources.asked].filter((path) => sources.patchFiles.has(path) || !isExcluded(path));
  const build = new Build({ ours, sources, isExcluded, budget, report }, settings.kustomize);
  const resources = [...build.run(folder.path, (await sources.read(wanted)).values()).all];
  if (build.hasFailed) return { ...nothing, ...rest };
  for (const fault of unbuilt) report.add({ severity: 'error', ...fault });

  const isOurs = ({ root }: Resource) => recognise(ours, root).is !== 'foreign';
  const marked = resources.filter(({ unsupported }) => unsupported);
  const refuse = (resource?: Resource) => {
    if (resource?.unsupported) report.add({ severity: 'error', ...resource.unsupported });
  };
  marked.filter(isOurs).forEach(refuse);
  const byStart = new Map(marked.map((resource) => [startOf(resource.root), resource]));

  return {
    scope: rest.scope,
    whyNotRead: withLostRoutes(folder, [...build.routes.values()].flat(), rest.whyNotRead),
    routes: build.routes,
    renames: renamesOf(resources.filter(isOurs)),
    built: {
      files: filesOf(build, resources, build.progress.deleted.filter(isOurs)),
      generated: resources.flatMap(({ document, root }) => (document ? [] : root)),
      skipped,
    },
    guard: (find) => (wanted) => {
      const found = find(wanted);
      refuse(found && byStart.get(startOf(found)));
      return found;
    },
  };
}

/** This outlasts the replacing of variables. */
const startOf = ({ place }: Node) => `${place.offset} ${place.file.name}`;

const essenceOf = (module: Mapping) => withNode(module, 'metadata', child(module, 'metadata', 'name'));

/** Each listed file, with what became of its documents in their place. */
function filesOf(build: Build, resources: readonly Resource[], deleted: readonly Resource[]): Built['files'] {
  const outputs = new Map<Document | undefined, Mapping[]>();
  for (const { document, root } of resources) {
    const roots = outputs.get(document) ?? [];
    outputs.set(document, roots);
    const output = finish(root);
    // A base that is used twice brings its modules twice.
    if (!isModule(output) || !roots.some((other) => sameNode(essenceOf(other), essenceOf(output))))
      roots.push(output);
  }
  const thinned = new Set(deleted.map(({ root }) => root.place.file));
  return Array.from(build.files.values(), ({ file, documents }) => ({
    file,
    hasDeletions: thinned.has(file),
    documents: documents.flatMap((document) => asOne(document, outputs.get(document))),
  }));
}

/** A `List`, or a base that is used twice, makes several of one document. */
function asOne({ text, offset }: Document, roots: readonly Mapping[] = []): Document[] {
  const [first, second] = roots;
  if (!first) return [];
  return [{ text, offset, root: second ? { type: 'list', items: roots, place: first.place } : first }];
}
