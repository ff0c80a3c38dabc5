import { groupNameOf, groupOf, idKey, parseId } from '../../core/id.ts';
import type { Catalog } from '../../core/resource-type.ts';
import type { Report } from '../diagnostics/report.ts';
import { closest, didYouMean, listOf } from '../diagnostics/suggest.ts';
import type { Draft } from '../dialects/dialect.ts';
import type { Text } from '../source/node.ts';
import type { Doubt } from './doubt.ts';

/** The id that `Kind/name` stands for, as seen from the id `from`. Nothing, once it has reported why there is none. */
export type Directory = (reference: Text, from: string | undefined) => string | undefined;

/** A suggestion searches every name of the kind, so only the first few mistakes get one. */
const SUGGESTIONS = 50;

/** Every way to write a reference to this id, less the kind, shortest first. */
function spellingsOf(id: string): string[] {
  const [resourceGroup, names] = [groupNameOf(id), parseId(id)?.names ?? []];
  const name = names.at(-1) ?? '';
  if (id === groupOf(id)) return [name];
  return [
    ...new Set([name, names.join('/'), `${resourceGroup}/${name}`, [resourceGroup, ...names].join('/')]),
  ];
}

export function directoryOf(
  catalog: Catalog,
  drafts: readonly Draft[],
  doubt: Doubt,
  report: Report,
): Directory {
  const index = new Map<string, Map<string, string>>();
  const namesByKind = new Map<string, Set<string>>();
  for (const { id, kind, part } of drafts) {
    if (id === undefined || part) continue;
    for (const spelling of spellingsOf(id)) {
      namesByKind.set(kind.name, (namesByKind.get(kind.name) ?? new Set<string>()).add(spelling));
      for (const scope of ['', groupOf(id)]) {
        const key = idKey(`${scope} ${kind.name}/${spelling}`);
        index.set(key, (index.get(key) ?? new Map<string, string>()).set(idKey(id), id));
      }
    }
  }
  let suggestionsLeft = SUGGESTIONS;

  function explainMiss({ text, place }: Text): void {
    const [kind = '', ...names] = text.split('/');
    if (!catalog.find(kind) || names.length === 0 || names.length > 3 || names.includes('')) {
      const hint = catalog.find(kind)
        ? ''
        : didYouMean(
            kind,
            catalog.types.map(({ name }) => name),
          );
      const message = `A reference is Kind/name, Kind/parent/name or Kind/group/…, with the kind of an ARM resource.${hint}`;
      report.error('bad-reference', place, message);
    } else if (!doubt.covers(names.at(-1) ?? '')) {
      const match = suggestionsLeft-- > 0 ? closest(names.join('/'), namesByKind.get(kind) ?? []) : undefined;
      const hint = match === undefined ? '' : ` Did you mean ${kind}/${match}?`;
      report.error(
        'unresolved-reference',
        place,
        `${text} is not declared in Git.${hint} For a resource outside Git, write its id.`,
      );
    }
  }

  return (reference, from) => {
    const text = reference.text.trim();
    const scopes = from === undefined ? [''] : [groupOf(from), ''];
    const found = scopes
      .map((scope) => index.get(idKey(`${scope} ${text}`)))
      .find((ids) => ids !== undefined);
    if (found?.size === 1) return [...found.values()][0];
    if (!found) explainMiss({ ...reference, text });
    // Without an id of its own, a manifest has no group to prefer.
    else if (from !== undefined) report.error('ambiguous-reference', reference.place, ambiguity(text, found));
    return undefined;
  };
}

const CANDIDATES_SHOWN = 10;

function ambiguity(text: string, found: ReadonlyMap<string, string>): string {
  const kind = text.slice(0, text.indexOf('/'));
  const ids: string[] = [];
  for (const id of found.values()) if (ids.push(id) === CANDIDATES_SHOWN) break;
  const spelt = ids.map((id) => `${kind}/${spellingsOf(id).at(-1) ?? ''}`);
  // Only their ids tell resources in two subscriptions apart.
  const candidates = new Set(spelt.map(idKey)).size === ids.length ? spelt : ids;
  return `${text} could be any of ${found.size} resources: ${listOf(candidates)}. Write the one you mean.`;
}
