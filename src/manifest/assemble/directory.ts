import { groupNameOf, groupOf, idKey, namesOf, parseId, withName } from '../../core/id.ts';
import type { Catalog } from '../../core/resource-type.ts';
import type { Report } from '../diagnostics/report.ts';
import { closest, didYouMean, listOf } from '../diagnostics/suggest.ts';
import type { Draft } from '../dialects/dialect.ts';
import type { Text } from '../source/node.ts';
import { withShortKind } from '../values/reference.ts';
import type { Doubt } from './doubt.ts';

/** The resources in Git, by the names that a reference may give them. */
export interface Directory {
  readonly add: (drafts: readonly Draft[]) => void;
  readonly has: (reference: string) => boolean;
  readonly draftAt: (id: string) => Draft | undefined;
  /** The id that `Kind/name` stands for, as seen from the id `from`. Nothing, once it has reported why there is none. */
  readonly resolve: (reference: Text, from: string | undefined) => string | undefined;
}

/** A suggestion searches every name, so only the first few mistakes get one. */
const SUGGESTIONS = 50;

/** Every way to write a reference to this id, less the kind. The most exact is last. */
export function spellingsOf(id: string): string[] {
  const [group, names] = [groupNameOf(id), namesOf(id)];
  const name = names.at(-1) ?? '';
  if (id === groupOf(id)) return [name];
  const own = [name, (parseId(id)?.names ?? []).join('/'), names.join('/')];
  return [...new Set([...own, ...(group === '' ? [] : own.map((each) => `${group}/${each}`))])];
}

export function createDirectory(
  catalog: Catalog,
  doubt: Doubt,
  report: Report,
  wayOut = 'For a resource outside Git, write its id.',
): Directory {
  const index = new Map<string, Map<string, Draft>>();
  const byId = new Map<string, Draft>();
  const namesByKind = new Map<string, Set<string>>();
  let suggestionsLeft = SUGGESTIONS;

  function add(drafts: readonly Draft[]): void {
    for (const draft of drafts) {
      const { id, kind, part, label, nameFrom } = draft;
      if (id === undefined || part) continue;
      byId.set(idKey(id), draft);
      const ids = nameFrom ? [] : label === undefined ? [id] : [id, withName(id, label)];
      for (const spelling of ids.flatMap(spellingsOf)) {
        namesByKind.set(kind.name, (namesByKind.get(kind.name) ?? new Set<string>()).add(spelling));
        for (const scope of new Set(['', groupOf(id)])) {
          const key = idKey(`${scope} ${kind.name}/${spelling}`);
          index.set(key, (index.get(key) ?? new Map<string, Draft>()).set(idKey(id), draft));
        }
      }
    }
  }

  const candidatesFor = (text: string, scope: string) =>
    index.get(idKey(`${scope} ${text}`)) ?? index.get(idKey(`${scope} ${withShortKind(catalog, text)}`));

  function suggestionFor(text: string): string | undefined {
    const kinds = [...namesByKind].filter(
      ([kind]) => kind.includes('/') || idKey(text).startsWith(idKey(`${kind}/`)),
    );
    const hints = kinds.flatMap(([kind, names]) => {
      const isSameKind = idKey(text).startsWith(idKey(`${kind}/`));
      const match = isSameKind
        ? closest(text.slice(kind.length + 1), names)
        : closest(
            text,
            Array.from(names, (name) => `${kind}/${name}`),
          )?.slice(kind.length + 1);
      return match === undefined ? [] : `${kind}/${match}`;
    });
    return hints[0];
  }

  function explainMiss({ text, place }: Text): void {
    const [kind = '', ...names] = text.split('/');
    const isKind = kind.includes('.') || catalog.shortKindOf(kind) !== undefined;
    if (text.includes('@2')) {
      report.error('bad-reference', place, 'A reference has no API version. Remove it, with its @.');
    } else if (
      !isKind ||
      names.length === 0 ||
      (!kind.includes('.') && names.length > 3) ||
      names.includes('')
    ) {
      const hint = isKind ? '' : didYouMean(kind, catalog.kinds);
      const message = `A reference is Kind/name, Kind/parent/name or Kind/group/…, with the kind of an ARM resource.${hint}`;
      report.error('bad-reference', place, message);
    } else if (!doubt.covers(names.at(-1) ?? '')) {
      const match = suggestionsLeft-- > 0 ? suggestionFor(withShortKind(catalog, text)) : undefined;
      const hint = match === undefined ? '' : ` Did you mean ${match}?`;
      const message = `${text} is not declared in Git.${hint} ${wayOut}`;
      report.error('unresolved-reference', place, message);
    }
  }

  return {
    add,
    has: (reference) => candidatesFor(reference.trim(), '') !== undefined,
    draftAt: (id) => byId.get(idKey(id)),
    resolve(reference, from) {
      const text = reference.text.trim();
      const found =
        (from === undefined ? undefined : candidatesFor(text, groupOf(from))) ?? candidatesFor(text, '');
      if (found?.size === 1) return [...found.values()][0]?.id;
      if (!found) explainMiss({ ...reference, text });
      // Without an id of its own, a manifest has no group to prefer.
      else if (from !== undefined)
        report.error('ambiguous-reference', reference.place, ambiguity(text, found));
      return undefined;
    },
  };
}

const CANDIDATES_SHOWN = 10;

function ambiguity(text: string, found: ReadonlyMap<string, Draft>): string {
  const shown: Draft[] = [];
  for (const draft of found.values()) if (shown.push(draft) === CANDIDATES_SHOWN) break;
  const spelt = shown.map(({ id = '', kind }) => `${kind.name}/${spellingsOf(id).at(-1) ?? ''}`);
  // Only their ids tell resources in two subscriptions apart.
  const candidates = new Set(spelt.map(idKey)).size === shown.length ? spelt : shown.map(({ id = '' }) => id);
  return `${text} could be any of ${found.size} resources: ${listOf(candidates)}. Write the one you mean.`;
}
