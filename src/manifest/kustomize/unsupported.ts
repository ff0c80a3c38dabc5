import { child, entriesOf, itemsOf, mappingOf, nodesIn, type Node } from '../source/node.ts';
import { fieldAt } from '../source/place.ts';
import { listed } from './kustomization.ts';
import type { Level } from './level.ts';
import { rootOf, textAt } from './nodes.ts';
import { Refusal } from './refusal.ts';
import { idOf, idsOf, type Resource, type Resources } from './resources.ts';
import { patternOf, typeTestOf } from './select.ts';

/*
 * What is not run marks the documents that it could change. The mark becomes an error on a document of ours, and on
 * another when a dialect reads it. So a Deployment may have its `images`, and an app its generated ConfigMap.
 */

const BUILD_IT = 'commit the output of "kustomize build"';

export function markUnsupported(resources: Iterable<Resource>, { place }: Node, message: string): void {
  const fault = { code: 'kustomize-unsupported', place, message } as const;
  for (const resource of resources) resource.unsupported ??= fault;
}

const notRun = (what: string, wayOut = 'Use a patch or a variable') =>
  `trueup does not run ${what}, and this could change a manifest or a document that one reads. ${wayOut}, or ${BUILD_IT}.`;

const where = ({ all }: Resources, test: (resource: Resource) => boolean) => [...all].filter(test);

/** What `images` may call those in a document. Kustomize finds `containers` in any kind, as in a Container App. */
const imageNamesIn = (root: Node): string[] =>
  [...nodesIn(root)]
    .flatMap((node) => listed(node, 'containers', 'initContainers'))
    .map((container) => textAt(container, 'image'))
    .flatMap((image) => [image, image.replace(/@.*/s, ''), image.replace(/(:[^:/@]{0,128})?(@.*)?$/s, '')]);

/** What a replacement selects, by any name. Labels and `reject` could only narrow that. */
function replacedBy(resources: Resources, replacement: Node): Resource[] {
  return listed(replacement, 'targets').flatMap((target) => {
    const [isOfType, name] = [
      typeTestOf(child(target, 'select')),
      patternOf(child(target, 'select', 'name')),
    ];
    return where(resources, (each) => isOfType(each) && idsOf(each).some((id) => name(id.name)));
  });
}

/** The field specifications in a node, each of which holds for a kind or for all. */
function reachedBy(resources: Resources, node: Node | undefined): Resource[] {
  const tests = [...nodesIn(node)].filter((each) => child(each, 'path')).map(typeTestOf);
  return where(resources, (resource) => tests.some((isOfType) => isOfType(resource)));
}

const rootsIn = (level: Level, entry: Node) =>
  level.open(entry).documents.flatMap((each) => rootOf(each) ?? []);

/** These come before components and patches, which may name what they make. */
export function checkGenerators(level: Level): void {
  const { kustomization, resources } = level;
  for (const key of ['helmCharts', 'helmChartInflationGenerator', 'generators'])
    level.each(level.isExcluded ? [] : listed(kustomization, key), ({ place }) => {
      const message = `trueup does not run ${key}, which could make manifests. Move this to a folder listed under exclude in trueup.yaml, or ${BUILD_IT}.`;
      throw new Refusal(place, message, 'kustomize-unsupported');
    });
  for (const [key, kind] of Object.entries({ configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' }))
    level.each(listed(kustomization, key), (entry) => {
      const metadata = { name: textAt(entry, 'name'), namespace: textAt(entry, 'namespace') };
      const root = mappingOf({ apiVersion: 'v1', kind, metadata }, entry.place);
      const standIn = { root, id: idOf(root), earlier: [] };
      const [existing = standIn] = resources.knownAs(standIn.id);
      resources.add(existing);
      markUnsupported([existing], entry, notRun(key, `Write the ${kind} as a resource`));
    });
}

/** These come after all that is run. */
export function checkTransformers(level: Level): void {
  const { kustomization, resources } = level;
  const check = (key: string, reach: (entry: Node) => Iterable<Resource>) =>
    level.each(listed(kustomization, key), (entry) => markUnsupported(reach(entry), entry, notRun(key)));
  const mayRename = (reached: readonly Resource[]) => {
    for (const { id } of reached) resources.partialKinds.add(id.kind);
    return reached;
  };

  let images: (readonly [Resource, string[]])[] | undefined;
  for (const key of ['images', 'imageTags'])
    check(key, (entry) => {
      images ??= [...resources.all].map((each) => [each, imageNamesIn(each.root)] as const);
      const matches = patternOf(child(entry, 'name'));
      return images.flatMap(([resource, names]) => (names.some(matches) ? resource : []));
    });
  check('replicas', (entry) =>
    resources
      .named(textAt(entry, 'name'))
      .filter(({ id }) => /^(Deployment|(Replica|Stateful)Set)$/.test(id.kind)),
  );
  check('replacements', (entry) => {
    const path = child(entry, 'path');
    const roots = path ? rootsIn(level, path) : [entry];
    const replacements = roots.flatMap((root) => [root, ...itemsOf(root)]);
    return mayRename(replacements.flatMap((each) => replacedBy(resources, each)));
  });
  check('transformers', () => mayRename([...resources.all]));
  for (const entry of listed(kustomization, 'labels'))
    level.each([child(entry, 'fields') ?? []].flat(), (fields) =>
      markUnsupported(reachedBy(resources, fields), fields, notRun('the fields of labels')),
    );
  if (level.isTop) check('buildMetadata', () => resources.all);
}

/** These also act on what the kustomizations above list. */
export function checkConfigurations(level: Level): void {
  const { kustomization, progress } = level;
  const check = (key: string, entries: Node[], reachOf: (entry: Node) => (all: Resources) => Resource[]) =>
    level.each(entries, (entry) => {
      const reach = reachOf(entry);
      progress.lastChecks.set(entry, (all) => markUnsupported(reach(all), entry, notRun(key)));
    });
  const ofKindsIn = (entry: Node) => {
    const words = new Set(level.open(entry).file.text.split(/\W+/));
    return (all: Resources) => where(all, ({ id }) => words.has(id.kind));
  };

  check('configurations', listed(kustomization, 'configurations'), (entry) => {
    const roots = rootsIn(level, entry);
    return (all) => roots.flatMap((root) => reachedBy(all, root));
  });
  check('crds', listed(kustomization, 'crds'), ofKindsIn);
  check('openapi', [child(kustomization, 'openapi', 'path') ?? []].flat(), ofKindsIn);
  check('vars', listed(kustomization, 'vars'), (entry) => {
    const uses = (node: Node) => textAt(node).includes(`$(${textAt(entry, 'name')})`);
    return (all) => where(all, ({ root }) => [...nodesIn(root)].some(uses));
  });
}

export function checkLocalConfig({ all }: Resources): void {
  for (const resource of all)
    for (const [key, node] of entriesOf(child(resource.root, 'metadata', 'annotations')))
      if (key === 'config.kubernetes.io/local-config' && textAt(node) !== 'false') {
        const message = `With ${fieldAt(node.place)}, Kustomize leaves this document out. Remove the annotation, or the document.`;
        markUnsupported([resource], node, message);
      }
}
