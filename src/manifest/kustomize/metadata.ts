import { child, entriesOf, mapping, scalar, withNode, type Mapping, type Node } from '../source/node.ts';
import { isSet, listed } from './kustomization.ts';
import type { Level } from './level.ts';
import { textAt } from './nodes.ts';
import { isNative, NO_NAMESPACE, type Resource } from './resources.ts';
import { markUnsupported } from './unsupported.ts';

/** A `Patch` without a name has no metadata to change. */
const named = ({ resources }: Level) => [...resources.all].filter(({ id }) => id.name !== '');

/** The setting, unless it is empty. */
const given = ({ kustomization }: Level, key: string): Node[] =>
  textAt(kustomization, key) ? [child(kustomization, key) ?? []].flat() : [];

export function setNamespace(level: Level): void {
  const { resources } = level;
  level.each(given(level, 'namespace'), (namespace) => {
    for (const resource of named(level)) {
      const { root, id } = resource;
      resources.remember(resource, namespace.place);
      if (id.namespace === NO_NAMESPACE && id.kind !== 'Namespace') continue;
      const path = id.namespace === NO_NAMESPACE ? 'metadata.name' : 'metadata.namespace';
      resources.update(resource, withNode(root, path, namespace), namespace.place);
    }
    resources.checkUnique(level.fail);
  });
}

const KEEPS_ITS_NAME = ['CustomResourceDefinition', 'APIService', 'Namespace'];

/** For a name with a prefix or a suffix, the name without any. */
const bareNames = new WeakMap<Node, Node>();

export const isModule = (root: Mapping): boolean => isNative(root) && textAt(root, 'kind') === 'Module';

/** No reference follows: Kustomize knows of none in our kinds. The name keeps the line of its own part. */
export function addToNames(level: Level, key: 'namePrefix' | 'nameSuffix'): void {
  const { resources } = level;
  level.each(given(level, key), (part) => {
    for (const resource of named(level).filter(({ id }) => !KEEPS_ITS_NAME.includes(id.kind))) {
      const { root, id } = resource;
      const text = key === 'namePrefix' ? textAt(part) + id.name : id.name + textAt(part);
      const before = child(root, 'metadata', 'name') ?? root;
      const name = scalar(text, before.place);
      bareNames.set(name, bareNames.get(before) ?? before);
      resources.remember(resource, part.place);
      resources.update(resource, withNode(root, 'metadata.name', name), part.place);
    }
  });
}

/** Kustomize goes by the kind alone, and so takes Azure's Deployment for Kubernetes' own. */
const hasPods = ({ id }: Resource) =>
  ['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet'].includes(id.kind);

function addPairs(level: Level, field: string, pairs: Node | undefined, reachesPods: boolean): void {
  if (!pairs || entriesOf(pairs).length === 0) return;
  for (const resource of named(level)) {
    const { root } = resource;
    const before = child(root, 'metadata', field) ?? pairs;
    const merged = mapping(before.place, [...entriesOf(before), ...entriesOf(pairs)]);
    level.resources.update(resource, withNode(root, `metadata.${field}`, merged), pairs.place);
  }
  const wayOut =
    'Kustomize would write these into the spec of an Azure Deployment, as if it had pods. Use a patch.';
  if (reachesPods) markUnsupported(named(level).filter(hasPods), pairs, wayOut);
}

export function addLabelsAndAnnotations(level: Level): void {
  const { kustomization } = level;
  level.each(listed(kustomization, 'labels'), (entry) => {
    const reachesPods = isSet(child(entry, 'includeSelectors')) || isSet(child(entry, 'includeTemplates'));
    addPairs(level, 'labels', child(entry, 'pairs'), reachesPods);
  });
  addPairs(level, 'labels', child(kustomization, 'commonLabels'), true);
  addPairs(level, 'annotations', child(kustomization, 'commonAnnotations'), true);
}

/** A document as it leaves the build. Annotations are text, and our own kinds have no use for a namespace. */
export function finish(root: Mapping): Mapping {
  let result = isNative(root) ? withNode(root, 'metadata.namespace', undefined) : root;
  // Instances know a module by its own name, which is nothing in Azure.
  const bare = isModule(root) && bareNames.get(child(root, 'metadata', 'name') ?? root);
  if (bare) result = withNode(result, 'metadata.name', bare);
  const written = child(root, 'metadata', 'annotations');
  if (written?.type !== 'mapping') return result;
  const pairs = entriesOf(written).map(
    ([key, node]) => [key, node.type === 'scalar' ? scalar(node.text, node.place) : node] as const,
  );
  return withNode(
    result,
    'metadata.annotations',
    pairs.length > 0 ? mapping(written.place, pairs) : undefined,
  );
}
