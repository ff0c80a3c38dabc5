import { child, sameNode, type List, type Mapping, type Node } from '../source/node.ts';
import { describePlace } from '../source/place.ts';
import { relocate, textAt, typedValueOf } from './nodes.ts';
import { Refusal } from './refusal.ts';

/*
 * RFC 6902 as Kustomize's library reads it: a negative index counts from the end, `replace` also adds a field,
 * and `copy` and `test` take a missing field for null.
 */

type Parent = Mapping | List;
type Change = 'add' | 'replace' | 'remove';

function indexIn({ items }: List, step: string, change?: Change): number | undefined {
  const length = items.length + (change === 'add' ? 1 : 0);
  if (step === '-' && change === 'add') return items.length;
  const index = /^[-+]?\d+$/.test(step) ? Number(step) : NaN;
  return index >= -length && index < length ? (index + length) % length : undefined;
}

const below = (parent: Parent, step: string): Node | undefined =>
  parent.type === 'mapping' ? parent.entries.get(step) : parent.items[indexIn(parent, step) ?? NaN];

/** A `path` or a `from`, in one document. */
class Pointer {
  readonly #steps: string[];
  readonly #written: Node;

  constructor(operation: Node, key: 'path' | 'from') {
    this.#written = child(operation, key) ?? operation;
    this.#steps = textAt(operation, key)
      .split('/')
      .slice(1)
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    if (this.#steps.length === 0)
      throw new Refusal(this.#written.place, `Give this operation a ${key} such as /spec/location.`);
  }

  #missing(root: Mapping, depth: number): Refusal {
    const path = `/${this.#steps.slice(0, depth + 1).join('/')}`;
    const message = `The ${textAt(root, 'kind')} at ${describePlace(root.place)} has nothing at ${path} for this operation to work on. Mend the path, or narrow the target.`;
    return new Refusal(this.#written.place, message);
  }

  #parentAt(root: Mapping, node: Node | undefined, depth: number): Parent {
    if (node?.type === 'mapping' || node?.type === 'list') return node;
    throw this.#missing(root, depth - 1);
  }

  read(root: Mapping): Node {
    let node: Node | undefined = root;
    for (const [depth, step] of this.#steps.entries()) {
      const parent = this.#parentAt(root, node, depth);
      node = below(parent, step);
      if (!node && parent.type === 'list') throw this.#missing(root, depth);
    }
    return node ?? { type: 'null', place: this.#written.place };
  }

  /** `valueAt` is told where the value will lie. */
  write(root: Mapping, change: Change, valueAt?: (within: Node['place']['within']) => Node): Mapping {
    const edit = (parent: Parent, depth: number): Parent => {
      const step = this.#steps[depth] ?? '';
      const isLast = depth === this.#steps.length - 1;
      const segment = parent.type === 'list' ? indexIn(parent, step, isLast ? change : undefined) : step;
      if (segment === undefined || (change === 'remove' && !below(parent, step)))
        throw this.#missing(root, depth);
      const value = isLast
        ? valueAt?.({ parent: parent.place, segment })
        : edit(this.#parentAt(root, below(parent, step), depth + 1), depth + 1);
      if (parent.type === 'list') {
        const removed = isLast && change === 'add' ? 0 : 1;
        return {
          ...parent,
          items: parent.items.toSpliced(Number(segment), removed, ...(value ? [value] : [])),
        };
      }
      const entries = new Map(parent.entries);
      if (value) entries.set(step, value);
      else entries.delete(step);
      return { ...parent, entries };
    };
    return edit(root, 0) as Mapping;
  }
}

export function applyOperation(root: Mapping, operation: Node): Mapping {
  const op = textAt(operation, 'op');
  const value = child(operation, 'value') ?? { type: 'null', place: operation.place };
  if (op === 'replace' && value.type === 'mapping' && child(operation, 'path') && !textAt(operation, 'path'))
    return { ...(relocate(value, undefined) as Mapping), place: root.place };
  const path = new Pointer(operation, 'path');
  switch (op) {
    case 'add':
    case 'replace':
      return path.write(root, op, (within) => relocate(value, within));
    case 'remove':
      return path.write(root, op);
    case 'copy':
    case 'move': {
      const from = new Pointer(operation, 'from');
      const found = from.read(root);
      return path.write(op === 'move' ? from.write(root, 'remove') : root, 'add', () => found);
    }
    case 'test':
      if (sameNode(value, path.read(root), typedValueOf)) return root;
      throw new Refusal(
        operation.place,
        `This test fails for the ${textAt(root, 'kind')} at ${describePlace(root.place)}. Mend the value, or narrow the target.`,
      );
    default:
      throw new Refusal(operation.place, 'op must be add, remove, replace, move, copy or test.');
  }
}
