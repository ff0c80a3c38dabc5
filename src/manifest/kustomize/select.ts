import { RE2JS } from 're2js';
import { inFigures, LIMITS } from '../limits.ts';
import { child, type Node } from '../source/node.ts';
import { textAt } from './nodes.ts';
import { Refusal } from './refusal.ts';
import type { Resource, Resources } from './resources.ts';

const LITERAL = /^[\w-]+$/;

/** A regular expression of Go's, for the whole of a text. None matches all. */
export function patternOf(node: Node | undefined): (text: string) => boolean {
  const source = textAt(node);
  if (!node || source === '') return () => true;
  if (LITERAL.test(source)) return (text) => text === source;
  if (source.length > LIMITS.nameLength)
    throw new Refusal(
      node.place,
      `This pattern is longer than ${inFigures(LIMITS.nameLength)} characters. Shorten it.`,
      'limit',
    );
  try {
    const pattern = RE2JS.compile(`^(?:${source})$`);
    return (text) => pattern.test(text);
  } catch {
    throw new Refusal(node.place, 'This is no regular expression. Write one such as "web-.*".');
  }
}

const WORD = String.raw`[A-Za-z\d](?:[\w.-]{0,61}[A-Za-z\d])?`;
const KEY = String.raw`(?:[a-z\d][a-z\d.-]{0,252}/)?${WORD}`;
const REQUIREMENT = new RegExp(
  String.raw`^(?:(?<absent>!) ?(?=\S+$))?(?<key>${KEY})(?: ?(?<sign>==?|!=|[<>]) ?(?<value>${WORD})?| (?<word>in|notin) ?\((?<list>[\w., -]*)\))?$`,
);

/** One requirement of a Kubernetes label selector, as a test of the labels. */
function requirementOf(text: string, { place }: Node): (pairs: Node | undefined) => boolean {
  const parts = REQUIREMENT.exec(text.trim().replace(/\s+/g, ' '))?.groups;
  const { absent, key, sign, value = '', word, list = value } = parts ?? {};
  const operator = sign ?? word;
  if (key === undefined || (absent && operator))
    throw new Refusal(place, 'This is no selector. Write one such as "tier=web,team in (a,b),!legacy".');
  const values = list.split(',').map((each) => each.trim());
  return (pairs) => {
    if (pairs?.type !== 'mapping' || !pairs.entries.has(key))
      return absent !== undefined || operator === '!=' || operator === 'notin';
    const found = textAt(pairs, key);
    if (operator === undefined) return absent === undefined;
    if (operator === '<' || operator === '>')
      return (
        /^[-+]?\d+$/.test(found) && Math.sign(Number(found) - Number(value)) === (operator === '<' ? -1 : 1)
      );
    return values.includes(found) !== (operator === '!=' || operator === 'notin');
  };
}

const EQUALITY = /^\s*([\w./-]+)\s*==?\s*([\w.-]+)\s*$/;

/** Its test, and the traits that all have which pass it. */
function selectorOf(node: Node | undefined, field: string): [(resource: Resource) => boolean, string[]] {
  if (!node || textAt(node).trim() === '') return [() => true, []];
  const texts = textAt(node).split(/,(?![^()]*\))/);
  const requirements = texts.map((text) => requirementOf(text, node));
  const traits = texts
    .filter((text) => EQUALITY.test(text))
    .map((text) => text.replace(EQUALITY, `${field} $1=$2`));
  return [({ root }) => requirements.every((isMet) => isMet(child(root, 'metadata', field))), traits];
}

/** A test of the group, version and kind that `target` gives. */
export function typeTestOf(target: Node | undefined): (resource: Resource) => boolean {
  const patternAt = (key: string) => patternOf(child(target, key));
  const [group, version, kind] = [patternAt('group'), patternAt('version'), patternAt('kind')];
  return ({ id }) => kind(id.kind) && group(id.group) && version(id.version);
}

/** What a patch's target means. A name or a namespace may be the original or the present one, but none between. */
export function select(resources: Resources, target: Node): Resource[] {
  const [name, namespace] = [patternOf(child(target, 'name')), patternOf(child(target, 'namespace'))];
  const isOfType = typeTestOf(target);
  const [hasLabels, labels] = selectorOf(child(target, 'labelSelector'), 'labels');
  const [hasAnnotations, annotations] = selectorOf(child(target, 'annotationSelector'), 'annotations');
  const literals = ['name', 'kind'].filter((key) => LITERAL.test(textAt(target, key)));
  const traits = [...literals.map((key) => `${key}=${textAt(target, key)}`), ...labels, ...annotations];
  return resources.candidates(...traits).filter((resource) => {
    const { id } = resource;
    const original = resource.earlier[0] ?? id;
    return (
      isOfType(resource) &&
      (name(id.name) || (original !== id && name(original.name))) &&
      (namespace(id.namespace) || namespace(original.namespace)) &&
      hasLabels(resource) &&
      hasAnnotations(resource)
    );
  });
}
