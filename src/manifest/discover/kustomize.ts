import { posix } from 'node:path';
import type { Report } from '../diagnostics/report.ts';
import type { Manifest } from '../dialects/dialect.ts';
import { child, entriesOf, itemsOf, nodesIn, textIn, type Mapping, type Node } from '../source/node.ts';
import { fieldAt } from '../source/place.ts';
import type { Collection } from './collect.ts';
import { joinPaths, pathAndFolders } from './paths.ts';
import { isOurKind, showsSignOfOurs, type DialectIndex } from './recognise.ts';
import { isKustomizationFile, KUSTOMIZE_GROUP } from './skim.ts';

const PATCH_LISTS = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];
/** These act on everything that a kustomization lists. */
const SWEEPING = ['namePrefix', 'nameSuffix', 'transformers'];

const isKustomization = (root: Mapping) =>
  textIn(child(root, 'apiVersion')).startsWith(KUSTOMIZE_GROUP) || isKustomizationFile(root.place.file.name);

const folderOf = (root: Mapping) => posix.dirname(root.place.file.name);
const fileOf = ({ root }: Manifest) => root.place.file.name;
const pathIn = (root: Mapping, node: Node | undefined) => joinPaths(folderOf(root), textIn(node));

const listedIn = (root: Node, ...keys: string[]) => keys.flatMap((key) => itemsOf(child(root, key)));
const keysOf = (node: Node | undefined) => entriesOf(node).map(([key]) => key);

/** What `images` may call those in a document. Kustomize finds `containers` in any kind, as in a Container App. */
export const imageNamesIn = (root: Node): string[] =>
  [...nodesIn(root)]
    .flatMap((node) => listedIn(node, 'containers', 'initContainers'))
    .map((container) => textIn(child(container, 'image')))
    .flatMap((image) => [image, image.replace(/@.*/s, ''), image.replace(/(:[^:/@]{0,128})?(@.*)?$/s, '')]);

/** Whether a kustomization acts on any of our files: it lists them, by itself or through others, or is a component of one that does. */
function reacher(
  kustomizations: readonly Mapping[],
  ourFiles: ReadonlySet<string>,
): (root: Mapping) => boolean {
  const byFolder = new Map(kustomizations.map((root) => [folderOf(root), root]));
  const ours = new Set([...ourFiles].flatMap(pathAndFolders));
  const listers = new Map<Mapping | undefined, Mapping[]>(kustomizations.map((root) => [root, []]));
  const reaching = new Set<Mapping>();
  for (const root of kustomizations) {
    for (const entry of listedIn(root, 'resources', 'bases', 'components')) {
      const path = pathIn(root, entry);
      if (byFolder.has(path)) listers.get(byFolder.get(path))?.push(root);
      else if (ours.has(path)) reaching.add(root);
    }
  }
  // A set's iterator also visits what is added on the way.
  for (const root of reaching) for (const outer of listers.get(root) ?? []) reaching.add(outer);
  for (const root of reaching)
    for (const entry of listedIn(root, 'components')) reaching.add(byFolder.get(pathIn(root, entry)) ?? root);
  return (root) => reaching.has(root);
}

/** Dialects read these. */
const MEANINGFUL = /^(serviceoperator\.azure\.com|crossplane\.io|cluster\.x-k8s\.io)\//;
const hasMeaning = (annotations: Node | undefined) => keysOf(annotations).some((key) => MEANINGFUL.test(key));

/** The namespace whose policy or credential a document sets. */
function namespaceSetUpBy(root: Mapping): string[] {
  const at = (...keys: string[]) => textIn(child(root, ...keys));
  if (at('kind') === 'Namespace' && hasMeaning(child(root, 'metadata', 'annotations')))
    return [at('metadata', 'name')];
  const isCredential =
    at('kind') === 'ProviderConfig' ||
    (at('kind') === 'Secret' && at('metadata', 'name') === 'aso-credential');
  return isCredential ? [at('metadata', 'namespace')].filter(Boolean) : [];
}

/** Finds the settings that most manifests do not notice, where these would. */
function noticer({ manifests, foreign }: Collection): (root: Mapping) => Node[] {
  const roots = manifests.map(({ root }) => root);
  const images = new Set(roots.flatMap(imageNamesIn));
  const selected = new Set(
    roots.flatMap((root) => [...nodesIn(root)].flatMap((node) => keysOf(child(node, 'matchLabels')))),
  );
  const setUp = new Set([...roots, ...foreign].flatMap(namespaceSetUpBy));
  const inhabited = new Set(
    manifests
      .filter(({ dialect, apiVersion }) => dialect.isNamespaced?.(apiVersion))
      .map(({ root }) => textIn(child(root, 'metadata', 'namespace')) || 'default'),
  );
  // Into a namespace with a policy or a credential of its own, or out of one.
  const movesAny = (to: string) =>
    inhabited.size > Number(inhabited.has(to)) &&
    (setUp.has(to) || (inhabited.size === 1 && setUp.has([...inhabited].join())));

  return (root) => {
    const [namespace, annotations] = [child(root, 'namespace'), child(root, 'commonAnnotations')];
    const labels = [
      child(root, 'commonLabels'),
      ...listedIn(root, 'labels').map((each) => child(each, 'pairs')),
    ];
    return [
      movesAny(textIn(namespace)) ? namespace : undefined,
      hasMeaning(annotations) ? annotations : undefined,
      ...labels.filter((pairs) => keysOf(pairs).some((key) => selected.has(key))),
      ...listedIn(root, 'images').filter((image) => images.has(textIn(child(image, 'name')))),
    ].filter((node) => node !== undefined);
  };
}

/**
 * Kustomize is not run, so a manifest that it would change must not be applied as it stands.
 * Returns the manifests less those that are only patches.
 */
export function refusePatches(ours: DialectIndex, collection: Collection, report: Report): Manifest[] {
  const { manifests, foreign } = collection;
  const kustomizations = foreign.filter(isKustomization);
  if (kustomizations.length === 0) return manifests;
  const noticed = noticer(collection);
  const ourFiles = new Set(manifests.map(fileOf));
  const ourNames = new Set(manifests.map(({ root }) => textIn(child(root, 'metadata', 'name'))));
  const ourKinds = new Set(manifests.map(({ root }) => textIn(child(root, 'kind'))));
  const reaches = reacher(kustomizations, ourFiles);
  const patchFiles = new Set<string>();

  for (const root of kustomizations) {
    const isHit = (target: Node | undefined) => {
      const [kind, group, name] = ['kind', 'group', 'name'].map((key) => textIn(child(target, key)));
      if (!target || (group && !/azure|trueup/.test(group))) return false;
      if (kind && ourKinds.has(kind) && (group || reaches(root))) return true;
      // A component lists nothing, and still changes what the kustomization that uses it lists.
      if (kind && /^\w+$/.test(kind)) return ourKinds.has(kind) && isOurKind(ours, kind) && kind !== 'Route';
      return reaches(root) && (!name || ourNames.has(name) || /[*+|[]/.test(name));
    };
    const patches = listedIn(root, ...PATCH_LISTS).filter((patch) => {
      const file = pathIn(root, child(patch, 'path') ?? patch);
      if (ourFiles.has(file)) patchFiles.add(file);
      return (
        ourFiles.has(file) ||
        isHit(child(patch, 'target')) ||
        showsSignOfOurs(ours, textIn(child(patch, 'patch') ?? patch)) ||
        (reaches(root) && /serviceoperator\.azure\.com(\/|~1)/.test(textIn(child(patch, 'patch') ?? patch)))
      );
    });
    const replacements = itemsOf(child(root, 'replacements')).filter((replacement) =>
      child(replacement, 'path')
        ? reaches(root)
        : itemsOf(child(replacement, 'targets')).some((target) => isHit(child(target, 'select'))),
    );
    const sweeping = reaches(root)
      ? [...SWEEPING.flatMap((key) => child(root, key) ?? []), ...noticed(root)]
      : [];
    for (const { place } of [...patches, ...replacements, ...sweeping]) {
      const message = `${fieldAt(place)} would change a manifest, and Kustomize is not run. Set "kustomize: true" in trueup.yaml, with a kustomization beside it that leads here, or commit the output of "kustomize build".`;
      report.error('kustomize-patch', place, message);
    }
  }
  return manifests.filter((manifest) => !patchFiles.has(fileOf(manifest)));
}
