import { idKey } from '../id.ts';

interface Vertex {
  readonly id: string;
  readonly dependsOn: readonly string[];
}

export interface Ordering<T> {
  /** Every vertex, each after what it depends on unless a cycle forbids it. */
  readonly ordered: T[];
  /** Each as a chain in which the last depends on the first. Only the first hundred. */
  readonly cycles: T[][];
}

/** A long chain can close a cycle at every link, and all of those together grow with its square. */
const MOST_CYCLES = 100;

/** Depth first with a stack of its own, so that a long chain cannot overflow the call stack. */
export function orderByDependency<T extends Vertex>(vertices: readonly T[]): Ordering<T> {
  const byId = indexById(vertices);
  /** An open vertex has its place on the trail. */
  const visits = new Map<T, number | 'done'>();
  const ordering: Ordering<T> = { ordered: [], cycles: [] };
  const trail: { vertex: T; next: number }[] = [];

  const visit = (vertex: T) => {
    const place = visits.get(vertex);
    if (typeof place === 'number') {
      if (ordering.cycles.length < MOST_CYCLES)
        ordering.cycles.push(trail.slice(place).map((step) => step.vertex));
    } else if (place === undefined) {
      visits.set(vertex, trail.length);
      trail.push({ vertex, next: 0 });
    }
  };

  for (const root of vertices) {
    visit(root);
    for (let step = trail.at(-1); step; step = trail.at(-1)) {
      const id = step.vertex.dependsOn[step.next++];
      if (id === undefined) {
        trail.pop();
        visits.set(step.vertex, 'done');
        ordering.ordered.push(step.vertex);
      } else {
        const dependency = byId.get(idKey(id));
        if (dependency) visit(dependency);
      }
    }
  }
  return ordering;
}

export function indexById<T extends { readonly id: string }>(items: Iterable<T>): Map<string, T> {
  const byId = new Map<string, T>();
  for (const item of items) byId.set(idKey(item.id), item);
  return byId;
}

/** Files each item under the case-folded form of every id that `idsOf` gives for it. */
export function groupByIds<T>(items: Iterable<T>, idsOf: (item: T) => Iterable<string>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const id of idsOf(item)) {
      const key = idKey(id);
      const group = groups.get(key);
      if (!group) groups.set(key, [item]);
      else if (group.at(-1) !== item) group.push(item);
    }
  }
  return groups;
}
