import { child, type Mapping, type Node } from '../source/node.ts';
import { describePlace, fieldAt } from '../source/place.ts';
import { textAt, typedValueOf } from './nodes.ts';
import { Refusal } from './refusal.ts';

const DIRECTIVE = '$patch';

export function directiveOf(patch: Mapping): string {
  const written = patch.entries.get(DIRECTIVE);
  if (!written) return 'merge';
  if (['merge', 'replace', 'delete'].includes(textAt(written))) return textAt(written);
  throw new Refusal(written.place, `${DIRECTIVE} must be merge, replace or delete.`);
}

const NOUNS = { scalar: 'a single value', list: 'a list', mapping: 'a mapping', null: '', broken: '' };

/** Kustomize keeps the quotes, so 1.30 over "1.29" is text. But a JSON patch drops those that are needless. */
function hasQuotes(base: Node | undefined, rewritten: Node | undefined): boolean {
  if (base?.type !== 'scalar' || base.style === 'plain') return false;
  return base !== rewritten || typeof typedValueOf({ ...base, style: 'plain' }) !== 'string';
}

/** Kustomize has no schema for our kinds, so it replaces a list whole and reads no directive inside one. */
function merge(base: Node | undefined, patch: Node, rewritten: Node | undefined): Node | undefined {
  if (patch.type === 'null') return undefined;
  if (base && base.type !== 'null' && base.type !== patch.type) {
    const message = `${fieldAt(patch.place)} is ${NOUNS[base.type]} at ${describePlace(base.place)}, and this patch cannot make it ${NOUNS[patch.type]}. Use a JSON patch with op: replace.`;
    throw new Refusal(patch.place, message);
  }
  if (patch.type === 'scalar' && patch.style === 'plain' && hasQuotes(base, rewritten))
    return { ...patch, style: 'quoted' };
  if (patch.type !== 'mapping') return patch;
  const directive = directiveOf(patch);
  if (directive === 'delete') return undefined;
  return mergeFields(directive === 'merge' && base?.type === 'mapping' ? base : undefined, patch, rewritten);
}

/** `rewritten` is `base` as the last JSON patch left it. */
export function mergeFields(base: Mapping | undefined, patch: Mapping, rewritten: Node | undefined): Mapping {
  const entries = new Map(base?.entries);
  for (const [key, node] of patch.entries) {
    const merged = key === DIRECTIVE ? undefined : merge(entries.get(key), node, child(rewritten, key));
    if (merged) entries.set(key, merged);
    else entries.delete(key);
  }
  return { ...(base ?? patch), entries };
}
