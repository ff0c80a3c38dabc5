import { Report } from '../diagnostics/report.ts';
import type { Context } from '../dialects/dialect.ts';
import { child, textIn, type Mapping, type Node } from '../source/node.ts';
import { substituter } from '../expand/substitute.ts';
import type { Variables } from '../expand/variables.ts';

/** Looks among the documents that are not ours. What is wrong in them is not ours to report either. */
export function companionFinder(
  foreignOfKind: (kind: string) => readonly Mapping[],
  variables: Variables,
): Context['companion'] {
  const substitute = substituter(variables, new Report());
  const indexes = new Map<string, ReadonlyMap<string, Node>>();

  function indexOf(group: string, kind: string, nameAt: string): Map<string, Node> {
    const isWanted = (root: Mapping) => textIn(child(root, 'apiVersion')).replace(/\/?[^/]*$/, '') === group;
    const keyOf = (root: Node) =>
      `${textIn(child(root, 'metadata', 'namespace')) || 'default'}/${textIn(child(root, ...nameAt.split('.')))}`;
    return new Map(
      foreignOfKind(kind)
        .filter(isWanted)
        .map(substitute)
        .map((root) => [keyOf(root), root]),
    );
  }

  return ({ group = '', kind, namespace = 'default', name, nameAt = 'metadata.name' }) => {
    const key = [group, kind, nameAt].join(' ');
    const index = indexes.get(key) ?? indexOf(group, kind, nameAt);
    indexes.set(key, index);
    return index.get(`${namespace}/${name}`);
  };
}
