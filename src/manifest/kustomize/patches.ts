import { didYouMean } from '../diagnostics/suggest.ts';
import { isOurKind, recognise } from '../discover/recognise.ts';
import { child, entriesOf, itemsOf, mapping, nodesIn, scalar, withNode } from '../source/node.ts';
import type { Mapping, Node } from '../source/node.ts';
import type { ParsedFile } from '../source/parse.ts';
import { objectsOfFile } from './documents.ts';
import { applyOperation } from './json-patch.ts';
import { isComponent, isSet, listed } from './kustomization.ts';
import type { Level } from './level.ts';
import { rootOf, textAt } from './nodes.ts';
import { attempt, Refusal } from './refusal.ts';
import { idOf, isNative, type Resource } from './resources.ts';
import { select } from './select.ts';
import { isInline } from './sources.ts';
import { directiveOf, mergeFields } from './strategic-merge.ts';

const isForeign = ({ ours }: Level, root: Mapping) => recognise(ours, root).is === 'foreign';

/** Kustomize merges the lists of Kubernetes' own kinds by a schema that we lack, so a failure there may be ours alone. */
function tolerate(level: Level, resource: Resource, step: () => void): void {
  const { group, kind } = resource.id;
  const isBuiltIn = /^[^.]*$|\.k8s\.io$/.test(group) && !['ConfigMap', 'Secret', 'Namespace'].includes(kind);
  if (resource.unsupported || (isBuiltIn && isForeign(level, resource.root)))
    attempt(step, (fault) => (resource.unsupported ??= fault));
  else step();
}

/** The one document that a patch without a target is for. */
function namedBy(level: Level, patch: Mapping): Resource[] {
  const { resources } = level;
  const id = idOf(patch);
  const found = resources.knownAs(id);
  if (found.length === 1 || (found.length === 0 && resources.mayLack(id.kind) && isForeign(level, patch)))
    return found;
  const { place } = child(patch, 'metadata', 'name') ?? patch;
  if (found.length > 0)
    throw new Refusal(
      place,
      `More than one ${id.kind} has or had this name. Use its present name, or a target.`,
    );
  const names = [...resources.all].flatMap((each) => (each.id.kind === id.kind ? each.id.name : []));
  const hint = resources.named(id.name).length > 0 ? '' : didYouMean(id.name, names);
  const message = `This patch matches no ${id.kind} of the build.${hint || ' Give the apiVersion, kind, name and namespace of one.'}`;
  throw new Refusal(place, message);
}

function targetsOf(level: Level, target: Node): Resource[] {
  const found = select(level.resources, target);
  const kind = textAt(target, 'kind');
  // A component is written for many builds, and need not fit each.
  if (found.length === 0 && !isComponent(level.kustomization) && !level.resources.mayLack(kind))
    if (isOurKind(level.ours, kind))
      level.report.warn(
        'no-effect',
        target.place,
        'This target matches nothing. Mend it, or remove the patch.',
      );
  return found;
}

/** On its way to a selection, Kustomize turns a patch's labels and annotations into text, even a `null`. */
function forSelection(patch: Mapping, resource: Resource): Mapping {
  let result = withNode(patch, 'apiVersion', undefined);
  for (const field of ['labels', 'annotations']) {
    const pairs = entriesOf(child(patch, 'metadata', field)).map(([key, node]): [string, Node] => {
      const message = `Kustomize would write "null" here, and not remove ${key}. Use a JSON patch with op: remove.`;
      if (node.type === 'null')
        resource.unsupported ??= { code: 'kustomize-unsupported', place: node.place, message };
      return [key, scalar(textAt(node), node.place)];
    });
    const place = child(patch, 'metadata', field)?.place;
    result = withNode(
      result,
      `metadata.${field}`,
      place && pairs.length > 0 ? mapping(place, pairs) : undefined,
    );
  }
  return result;
}

/** A merge drops every key without a value, and in a `Patch` such a key removes a field. */
function refuseBlanks({ id, root }: Resource): void {
  if (id.kind !== 'Patch' || !isNative(root)) return;
  const nodes = ['spec', 'lifecycle'].flatMap((key) => [...nodesIn(child(root, key))]);
  const blank = nodes.find((node) => node.type === 'null' && node.isBlank);
  const message =
    'Kustomize drops a key without a value when it merges a patch into this document. Write null, or remove the key.';
  if (blank) throw new Refusal(blank.place, message, 'kustomize-unsupported');
}

function merge(level: Level, resource: Resource, patch: Mapping, options?: Node): void {
  const { resources, progress, report } = level;
  const directive = directiveOf(patch);
  if (directive === 'delete') {
    resources.all.delete(resource);
    progress.deleted.push(resource);
  } else if (directive === 'replace') {
    const message = 'Kustomize ignores a patch with "$patch: replace" at its top. Move that line under spec.';
    if (!isForeign(level, resource.root)) report.warn('no-effect', patch.place, message);
  } else {
    refuseBlanks(resource);
    const [mayRename, mayRetype] = ['allowNameChange', 'allowKindChange'].map((key) =>
      isSet(child(options, key)),
    );
    if (mayRename || mayRetype) resources.remember(resource, patch.place);
    const kept = [
      'apiVersion',
      'metadata.namespace',
      ...(mayRename ? [] : ['metadata.name']),
      ...(mayRetype ? [] : ['kind']),
    ];
    tolerate(level, resource, () => {
      const root = kept.reduce(
        (merged, path) => withNode(merged, path, child(resource.root, ...path.split('.'))),
        mergeFields(resource.root, patch, resource.rewritten),
      );
      resources.update(resource, root, patch.place);
    });
  }
}

function applyOperations(level: Level, resource: Resource, operations: readonly Node[]): void {
  const { root, earlier } = resource;
  // Kustomize keeps earlier ids in annotations, so a patch can add to them where the author wrote none.
  const isImplied = earlier.length > 0 && !child(root, 'metadata', 'annotations');
  tolerate(level, resource, () => {
    const start = isImplied ? withNode(root, 'metadata.annotations', mapping(root.place)) : root;
    level.resources.updateInSteps(resource, start, operations, applyOperation);
    resource.rewritten = resource.root;
  });
}

/** The text of an entry of `patches`, and its operations if it is a JSON patch. */
function contentOf(level: Level, entry: Node): { parsed: ParsedFile; operations?: readonly Node[] } {
  const [path, inline] = ['path', 'patch'].map((key) =>
    textAt(entry, key).trim() ? child(entry, key) : undefined,
  );
  const parsed = path ? !inline && level.open(path) : inline && level.parse(inline);
  if (!parsed) throw new Refusal(entry.place, 'Give this patch either a path or a patch.');
  const first = parsed.documents[0] && rootOf(parsed.documents[0]);
  if (first?.type !== 'list') return { parsed };
  const { text } = parsed.file;
  if ((inline ? text.trim() : text).startsWith('[') && !isJson(text))
    throw new Refusal(
      first.place,
      'Kustomize reads a patch that starts with "[" as JSON. Put its keys and text in double quotes.',
    );
  return { parsed, operations: itemsOf(first) };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const patchesIn = ({ ours }: Level, parsed: ParsedFile) => objectsOfFile(ours, parsed).map(([root]) => root);

export function applyPatchesStrategicMerge(level: Level): void {
  level.each(listed(level.kustomization, 'patchesStrategicMerge'), (entry) => {
    for (const patch of patchesIn(level, isInline(entry) ? level.parse(entry) : level.open(entry)))
      for (const resource of namedBy(level, patch)) merge(level, resource, forSelection(patch, resource));
  });
}

export function applyPatches(level: Level): void {
  level.each(listed(level.kustomization, 'patches'), (entry) => {
    const { parsed, operations } = contentOf(level, entry);
    const [target, options] = [child(entry, 'target'), child(entry, 'options')];
    if (operations) {
      if (!target)
        throw new Refusal(entry.place, 'A JSON patch does not say what it is for. Give it a target.');
      for (const resource of targetsOf(level, target)) {
        level.resources.remember(resource, entry.place);
        applyOperations(level, resource, operations);
      }
      return;
    }
    const patches = patchesIn(level, parsed);
    if (target && patches.length > 1)
      throw new Refusal(
        target.place,
        'A target takes one patch, and this has several. Give each its own entry.',
      );
    for (const patch of patches)
      for (const resource of target ? targetsOf(level, target) : namedBy(level, patch))
        merge(level, resource, target ? forSelection(patch, resource) : patch, options);
  });
}

export function applyPatchesJson6902(level: Level): void {
  level.each(listed(level.kustomization, 'patchesJson6902'), (entry) => {
    const target = child(entry, 'target');
    if (!target || !textAt(target, 'name'))
      throw new Refusal(entry.place, 'Give this patch a target with a name.');
    const { operations = [] } = contentOf(level, entry);
    if (operations.length === 0) throw new Refusal(entry.place, 'This patch must be a list of operations.');
    for (const resource of targetsOf(level, target)) applyOperations(level, resource, operations);
  });
}
