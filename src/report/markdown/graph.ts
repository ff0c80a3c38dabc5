import type { Action, Change } from '../../core/plan/change.ts';
import { idKey, labelOf } from '../../core/id.ts';
import type { Resource } from '../../core/resource.ts';
import { block } from './text.ts';

const MOST_NODES = 20;

const OUTLINES: Partial<Record<Action, string>> = {
  create: '#2da44e',
  update: '#bf8700',
  replace: '#cf222e',
  delete: '#cf222e',
  blocked: '#cf222e',
};

type Vertex = Pick<Resource, 'id' | 'kind' | 'dependsOn'>;

/** What is touched and what directly depends on it. Nothing where that says nothing, or too much to take in. */
export function dependencyGraph(
  changes: readonly Change[],
  resources: readonly Vertex[],
): string | undefined {
  const actions = new Map(changes.map(({ id, action }) => [idKey(id), action]));
  const isTouched = (id: string) => actions.has(idKey(id));
  const touched = resources.filter(({ id }) => isTouched(id));
  const dependants = resources.filter(({ id, dependsOn }) => !isTouched(id) && dependsOn.some(isTouched));
  if (touched.length > MOST_NODES) return undefined;

  const nodes = [...touched, ...dependants].slice(0, MOST_NODES);
  const names = new Map(nodes.map(({ id }, position) => [idKey(id), `n${position}`]));
  const nameOf = (id: string) => names.get(idKey(id)) ?? '';
  const edges = nodes.flatMap(({ id, dependsOn }) =>
    dependsOn
      .filter((other) => isTouched(other) && names.has(idKey(other)))
      .map((other) => `  ${nameOf(other)} --> ${nameOf(id)}`),
  );
  if (edges.length === 0) return undefined;

  const boxes = nodes.flatMap((node) => {
    const action = actions.get(idKey(node.id));
    const outline = action && OUTLINES[action];
    // Mermaid has its own markup, so only plain characters get in.
    const label = [action, labelOf(node).replace(/[^\w./-]/g, '?')].filter(Boolean).join(' ');
    return [
      `  ${nameOf(node.id)}["${label}"]`,
      ...(outline ? [`  style ${nameOf(node.id)} stroke:${outline},stroke-width:2px`] : []),
    ];
  });
  const left = touched.length + dependants.length - nodes.length;
  return block(
    ['flowchart LR', ...boxes, ...edges, ...(left > 0 ? [`  more["and ${left} more dependants"]`] : [])],
    'mermaid',
  );
}
