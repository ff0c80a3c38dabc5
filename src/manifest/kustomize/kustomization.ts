import { didYouMean } from '../diagnostics/suggest.ts';
import { KUSTOMIZE_GROUP } from '../discover/skim.ts';
import { child, entriesOf, itemsOf, mapping, scalar, type Mapping, type Node } from '../source/node.ts';
import type { ParsedFile } from '../source/parse.ts';
import { fieldAt, startOf } from '../source/place.ts';
import { rootOf, textAt, typedValueOf } from './nodes.ts';
import { Refusal } from './refusal.ts';

/** A list, or a mapping by its keys, where `*` stands for any. */
type Form = 'text' | 'flag' | 'any' | [Form] | { readonly [key: string]: Form };

const texts = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, 'text' as const]));

const PAIRS: Form = { '*': 'text' };
const PATCH: Form = {
  ...texts('path', 'patch'),
  target: texts('group', 'version', 'kind', 'name', 'namespace', 'labelSelector', 'annotationSelector'),
  options: { '*': 'flag' },
};

const KUSTOMIZATION: Form = {
  ...texts('apiVersion', 'kind', 'namePrefix', 'nameSuffix', 'namespace'),
  metadata: 'any',
  resources: ['text'],
  bases: ['text'],
  components: ['text'],
  patches: [PATCH],
  patchesJson6902: [PATCH],
  patchesStrategicMerge: ['text'],
  labels: [{ pairs: PAIRS, includeSelectors: 'flag', includeTemplates: 'flag', fields: ['any'] }],
  commonLabels: PAIRS,
  commonAnnotations: PAIRS,
  // The rest is not run. unsupported.ts tells where that matters.
  buildMetadata: ['text'],
  configMapGenerator: ['any'],
  configurations: ['text'],
  crds: ['text'],
  generatorOptions: 'any',
  generators: ['text'],
  helmChartInflationGenerator: ['any'],
  helmCharts: ['any'],
  helmGlobals: 'any',
  images: ['any'],
  imageTags: ['any'],
  openapi: PAIRS,
  replacements: ['any'],
  replicas: ['any'],
  secretGenerator: ['any'],
  sortOptions: 'any',
  transformers: ['text'],
  validators: ['text'],
  vars: ['any'],
};

/** A kustomization is read as YAML 1.1. */
const TRUE = /^(y|yes|on|true)$/i;
const FALSE = /^(n|no|off|false)$/i;

export const isSet = (node: Node | undefined): boolean => TRUE.test(textAt(node));

/** With keys in their usual case, as Kustomize takes any. */
function conform(node: Node, form: Form): Node {
  const wrong = (what: string) =>
    new Refusal(node.place, `${fieldAt(node.place)} must be ${what}.`, 'wrong-type');
  if (form === 'any') return node;
  if (node.type === 'null') return form === 'text' ? scalar('', node.place) : node;
  if (typeof form === 'string') {
    const isFlag = node.type === 'scalar' && node.style === 'plain' && (isSet(node) || FALSE.test(node.text));
    if (form === 'flag' && !isFlag) throw wrong('true or false');
    if (node.type !== 'scalar') throw wrong('text');
    if (form === 'text' && (isFlag || typeof typedValueOf(node) === 'number')) throw wrong('in quotes');
    return node;
  }
  if (Array.isArray(form)) {
    if (node.type !== 'list') throw wrong('a list');
    return { ...node, items: node.items.map((item) => conform(item, form[0])) };
  }
  if (node.type !== 'mapping') throw wrong('a mapping');
  const known = Object.keys(form);
  const entries = entriesOf(node).map(([written, inner]): [string, Node] => {
    const key = known.find((each) => each.toLowerCase() === written.toLowerCase());
    const below = form[key ?? '*'];
    if (below) return [key ?? written, conform(inner, below)];
    const message = `Kustomize has no field ${written} here.${didYouMean(written, known) || ' Remove it.'}`;
    throw new Refusal(inner.place, message, 'unknown-field');
  });
  return mapping(node.place, entries);
}

export const isComponent = (kustomization: Mapping): boolean => textAt(kustomization, 'kind') === 'Component';

export const listed = (kustomization: Node, ...keys: readonly string[]): Node[] =>
  keys.flatMap((key) => itemsOf(child(kustomization, key)));

export function readKustomization({ file, documents }: ParsedFile): Mapping {
  const written = documents[0] && rootOf(documents[0]);
  const root = written && conform(written, KUSTOMIZATION);
  const says = ([key, node]: [string, Node]) =>
    key !== 'apiVersion' && key !== 'kind' && node.type !== 'null' && (node.type !== 'scalar' || node.text);
  if (root?.type !== 'mapping' || !entriesOf(root).some(says))
    throw new Refusal(startOf(file), 'This kustomization is empty. Write "resources: []" if that is meant.');

  const expected = isComponent(root)
    ? { kind: 'Component', apiVersion: `${KUSTOMIZE_GROUP}v1alpha1` }
    : { kind: 'Kustomization', apiVersion: `${KUSTOMIZE_GROUP}v1beta1` };
  for (const [key, text] of Object.entries(expected))
    if (![text, ''].includes(textAt(root, key)))
      throw new Refusal((child(root, key) ?? root).place, `Kustomize wants ${key}: ${text} here.`);
  return root;
}
