import type { Report } from '../diagnostics/report.ts';
import { withNode, type Mapping, type Node } from '../source/node.ts';
import { fieldAt } from '../source/place.ts';
import { reportWrongType } from '../values/read.ts';
import { reportUnknownField } from '../values/unknown-field.ts';

/** What becomes of a field of another tool's manifest, and of all that lies below it. */
export type Fate =
  /** Moves to this dotted path of the ARM body. */
  | string
  /** `code` is read by the dialect itself, and `kubernetes` means nothing outside a cluster. */
  | { readonly use: 'code' | 'kubernetes' }
  | { readonly refused: string };

/** By dotted path in the manifest. A field that it does not list is an error. */
export type FieldTable = Readonly<Record<string, Fate>>;

export const READ: Fate = { use: 'code' };
export const KUBERNETES_ONLY: Fate = { use: 'kubernetes' };

export const under = (prefix: string, table: FieldTable): FieldTable =>
  Object.fromEntries(Object.entries(table).map(([path, fate]) => [`${prefix}.${path}`, fate]));

export const fieldNamesIn = (table: FieldTable): string[] =>
  Object.keys(table).flatMap((path) => path.split('.'));

/** Checks a manifest against the table, and returns the body that its moved fields make up. */
export function applyTable(root: Mapping, table: FieldTable, body: Mapping, report: Report): Mapping {
  const paths = Object.keys(table);

  const visit = (node: Node, path: string) => {
    const fate = Object.hasOwn(table, path) ? table[path] : undefined;
    if (typeof fate === 'string') body = withNode(body, fate, node);
    else if (node.type === 'null' || node.type === 'broken') return;
    else if (fate && 'refused' in fate)
      report.error(
        'unsupported-field',
        node.place,
        `${fieldAt(node.place)} is not supported. ${fate.refused}`,
      );
    else if (!fate && node.type === 'mapping') visitFields(node, `${path}.`);
    else if (!fate) reportWrongType(node, 'object', report);
  };

  const visitFields = (node: Mapping, prefix: string) => {
    const below = paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    const known = [...new Set(below.map((path) => path.replace(/\..*/, '')))];
    for (const entry of node.entries) {
      const [key, inner] = entry;
      if (known.includes(key)) visit(inner, prefix + key);
      else
        reportUnknownField(
          entry,
          known,
          report,
          below.filter((path) => path.endsWith(`.${key}`)),
        );
    }
  };

  visitFields(root, '');
  return body;
}
