import { posix } from 'node:path';
import type { Report } from '../diagnostics/report.ts';
import type { Manifest } from '../dialects/dialect.ts';
import { child, itemsOf, textIn, type Mapping, type Node } from '../source/node.ts';
import { fieldAt } from '../source/place.ts';
import type { Collection } from './collect.ts';
import { joinPaths, pathAndFolders } from './paths.ts';
import { isOurKind, showsSignOfOurs, type DialectIndex } from './recognise.ts';
import { isKustomizationFile, KUSTOMIZE_GROUP } from './skim.ts';

const PATCH_LISTS = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];
/** These act on everything that a kustomization lists. */
const SWEEPING = ['namePrefix', 'nameSuffix', 'transformers'];

export const isKustomization = (root: Mapping) =>
  textIn(child(root, 'apiVersion')).startsWith(KUSTOMIZE_GROUP) || isKustomizationFile(root.place.file.name);

const folderOf = (root: Mapping) => posix.dirname(root.place.file.name);
const fileOf = ({ root }: Manifest) => root.place.file.name;
const pathIn = (root: Mapping, node: Node | undefined) => joinPaths(folderOf(root), textIn(node));

/** Whether a kustomization lists any of our files, by itself or through others. */
function reacher(
  kustomizations: readonly Mapping[],
  ourFiles: ReadonlySet<string>,
): (root: Mapping) => boolean {
  const byFolder = new Map(kustomizations.map((root) => [folderOf(root), root]));
  const ours = new Set([...ourFiles].flatMap(pathAndFolders));
  const listers = new Map<Mapping | undefined, Mapping[]>(kustomizations.map((root) => [root, []]));
  const reaching = new Set<Mapping>();
  for (const root of kustomizations) {
    for (const entry of ['resources', 'bases'].flatMap((key) => itemsOf(child(root, key)))) {
      const path = pathIn(root, entry);
      if (byFolder.has(path)) listers.get(byFolder.get(path))?.push(root);
      else if (ours.has(path)) reaching.add(root);
    }
  }
  // A set's iterator also visits what is added on the way.
  for (const root of reaching) for (const outer of listers.get(root) ?? []) reaching.add(outer);
  return (root) => reaching.has(root);
}

/**
 * Kustomize is not run, so a manifest that it would change must not be applied as it stands.
 * Returns the manifests less those that are only patches.
 */
export function refusePatches(
  ours: DialectIndex,
  { manifests, foreign }: Collection,
  report: Report,
): Manifest[] {
  const kustomizations = foreign.filter(isKustomization);
  if (kustomizations.length === 0) return manifests;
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
    const patches = PATCH_LISTS.flatMap((key) => itemsOf(child(root, key))).filter((patch) => {
      const file = pathIn(root, child(patch, 'path') ?? patch);
      if (ourFiles.has(file)) patchFiles.add(file);
      return (
        ourFiles.has(file) ||
        isHit(child(patch, 'target')) ||
        showsSignOfOurs(ours, textIn(child(patch, 'patch') ?? patch))
      );
    });
    const replacements = itemsOf(child(root, 'replacements')).filter((replacement) =>
      child(replacement, 'path')
        ? reaches(root)
        : itemsOf(child(replacement, 'targets')).some((target) => isHit(child(target, 'select'))),
    );
    const sweeping = reaches(root) ? SWEEPING.flatMap((key) => child(root, key) ?? []) : [];
    for (const { place } of [...patches, ...replacements, ...sweeping]) {
      const message = `${fieldAt(place)} would change a manifest, and Kustomize is not run. Set "kustomize: true" in trueup.yaml, with a kustomization beside it that leads here, or commit the output of "kustomize build".`;
      report.error('kustomize-patch', place, message);
    }
  }
  return manifests.filter((manifest) => !patchFiles.has(fileOf(manifest)));
}
