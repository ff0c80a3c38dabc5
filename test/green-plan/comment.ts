import { idOf } from '../support/manifests.ts';

const ACTIONS = { Create: 'create', Update: 'update', Replace: 'replace', Delete: 'delete' };

const codeIn = (text) => /`([^`]+)`/.exec(text)?.[1];
const allOf = (pattern, text) => [...text.matchAll(pattern)].map(([, ...groups]) => groups);
const rowsIn = (text) => allOf(/^\| (\[?`.*) \|$/gm, text).map(([row]) => row.split(' | ').map(codeIn));

/** A column's heading leaves out `properties.`. */
const wholePath = (path) =>
  /^(tags|sku|location|zones|identity|kind)\b/.test(path) ? path : `properties.${path}`;

/** The resources of a section with their fields: one, or each member of a group. */
function membersOf(heading, section) {
  const [shared, table] = section.split(/^(?=\| Resource \|)/m);
  const fields = rowsIn(shared).map(([path, ...cells]) =>
    cells.length > 1 ? { path, now: cells[0], after: cells[1] } : { path, after: cells[0] },
  );
  if (!heading.includes('the same change')) return [[codeIn(heading), fields]];
  if (!table) return allOf(/^- \[?`([^`]+)`\S* in `\w+`$/gm, shared).map(([label]) => [label, fields]);

  const columns = table.split('\n')[0].slice(2, -2).split(' | ').slice(1).filter(codeIn);
  return rowsIn(table).map(([label, ...cells]) => {
    const own = new Map(fields.map((field) => [field.path, field]));
    for (const [at, column] of columns.entries()) {
      const path = wholePath(codeIn(column));
      own.set(path, { ...own.get(path), path, [column.endsWith(' now') ? 'now' : 'after']: cells[at] });
    }
    return [label, [...own.values()]];
  });
}

/** All that this test knows of the comment's wording: the writes that it shows a reader, and what to approve. */
export function readComment(text) {
  const own = text.split('Not from this pull request')[0];
  const sections = allOf(/^#### \S+ (\w+)(.*)\n((?:(?!^#### |^⚠️ \*\*\d+ exception)[^])*)/gm, own);
  const shows = sections
    .filter(([verb]) => verb in ACTIONS)
    .flatMap(([verb, heading, section]) =>
      membersOf(heading, section).map(([label, fields]) => {
        const [kind, ...names] = label.split('/');
        return {
          id: idOf(kind, names.join('/')),
          action: ACTIONS[verb],
          fields,
          steps: allOf(/^\d+\. (.*)$/gm, section).flat(),
          waits: section.includes('It will wait.'),
          restarts: /restart/i.test(section),
        };
      }),
    );
  return { shows, approvals: own.match(/^\/trueup approve \w+$/gm) ?? [] };
}
