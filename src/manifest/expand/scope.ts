import type { Mapping, Node } from '../source/node.ts';
import type { Via } from '../source/place.ts';
import type { Reference } from './cel.ts';

/** What a value can use besides the variables, and what led to it. */
export interface Scope {
  readonly inputs?: Mapping;
  readonly each?: Mapping;
  readonly via?: Via;
}

export const NAMES = ['vars', 'inputs', 'each'];

/** The node at each key of a reference, as far as it leads. */
export function follow(
  reference: Reference,
  scope: Scope,
  variable: (name: string) => Node | undefined,
): Node[] {
  const [name] = reference;
  const trail: Node[] = [];
  let node: Node | undefined = name === 'each' ? scope.each : scope.inputs;
  for (const key of reference.slice(1)) {
    if (name === 'vars' && trail.length === 0) node = variable(key);
    else node = node?.type === 'mapping' ? node.entries.get(key) : undefined;
    if (!node) break;
    trail.push(node);
  }
  return trail;
}
