import { parse } from 'yaml';
import type { Segment } from '../../core/json/path.ts';
import { LIMITS } from '../limits.ts';
import type { Budget } from '../source/budget.ts';
import { child, entriesOf, itemsOf, type Node, type Scalar } from '../source/node.ts';
import type { Document } from '../source/parse.ts';
import type { Place } from '../source/place.ts';
import { Refusal, refusalOf } from './refusal.ts';

/** Kustomize trims nothing. */
export function textAt(node: Node | undefined, ...keys: readonly string[]): string {
  const found = child(node, ...keys);
  return found?.type === 'scalar' ? found.text : '';
}

const MAY_BE_TYPED = /^([-+.\d][\w.+-]{0,80}|true|false)$/i;

/** What a scalar is to Kustomize, which has no schema to ask. */
export const typedValueOf = ({ text, style }: Scalar): unknown =>
  style === 'plain' && MAY_BE_TYPED.test(text) ? parse(text) : text;

/** The value of a document, unless it has none. */
export function rootOf(document: Document): Node | undefined {
  if ('fault' in document) throw refusalOf(document.fault);
  const { root } = document;
  return root.type === 'null' || (root.type === 'mapping' && root.entries.size === 0) ? undefined : root;
}

/** A copy that lies `within` another field, with each place as `move` gives it. */
export function relocate(node: Node, within: Place['within'], move = (place: Place) => place): Node {
  const place = { ...move(node.place), within };
  const below = (segment: Segment, inner: Node) => relocate(inner, { parent: place, segment }, move);
  if (node.type === 'list') return { ...node, place, items: node.items.map((item, at) => below(at, item)) };
  if (node.type !== 'mapping') return { ...node, place };
  return { ...node, place, entries: new Map(entriesOf(node).map(([key, at]) => [key, below(key, at)])) };
}

interface Size {
  readonly values: number;
  readonly characters: number;
  readonly depth: number;
}

const NO_SIZE: Size = { values: 0, characters: 0, depth: 0 };

/** Charges for what documents grow by. Copies share their nodes, but every later stage spells them out. */
export class Meter {
  readonly #sizes = new WeakMap<Node, Size>();

  constructor(readonly budget: Budget) {}

  charge(before: Node | undefined, after: Node, place: Place): void {
    const [was, is] = [before ? this.#sizeOf(before) : NO_SIZE, this.#sizeOf(after)];
    if (is.depth > LIMITS.nesting)
      throw new Refusal(place, `This nests values more than ${LIMITS.nesting} deep. Flatten them.`, 'limit');
    this.budget.spend('madeValues', is.values - was.values, place);
    this.budget.spend('characters', is.characters - was.characters, place);
  }

  #sizeOf(node: Node): Size {
    if (node.type !== 'mapping' && node.type !== 'list')
      return { values: 1, characters: textAt(node).length, depth: 0 };
    const known = this.#sizes.get(node);
    if (known) return known;
    const size = { values: 1, characters: 0, depth: 0 };
    for (const [key, inner] of node.type === 'mapping' ? node.entries : itemsOf(node).entries()) {
      const { values, characters, depth } = this.#sizeOf(inner);
      size.values += values;
      size.characters += characters + (typeof key === 'string' ? key.length : 0);
      size.depth = Math.max(size.depth, depth + 1);
    }
    this.#sizes.set(node, size);
    return size;
  }
}
