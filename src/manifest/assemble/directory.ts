import { groupNameOf, groupOf, idKey, nameOf, namesOf, parseId, withName } from '../../core/id.ts';
import type { Catalog } from '../../core/resource-type.ts';
import type { Report } from '../diagnostics/report.ts';
import { closest, didYouMean, listOf } from '../diagnostics/suggest.ts';
import type { Draft } from '../dialects/dialect.ts';
import type { Tracker } from '../incremental/tracker.ts';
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

const spellingsFor = ({ id = '', label, nameFrom }: Draft) =>
  (nameFrom ? [] : label === undefined ? [id] : [id, withName(id, label)]).flatMap(spellingsOf);

/** Each spelling counts within the resource's group, and everywhere. */
function keysOf(draft: Draft): string[] {
  const scopes = [...new Set(['', groupOf(draft.id ?? '')])];
  return spellingsFor(draft).flatMap((spelling) =>
    scopes.map((scope) => idKey(`${scope} ${draft.kind.name}/${spelling}`)),
  );
}

export function createDirectory(
  { catalog, tracker }: { readonly catalog: Catalog; readonly tracker?: Tracker },
  doubt: Doubt,
  report: Report,
  wayOut = 'For a resource outside Git, write its id.',
): Directory {
  const byId = new Map<string, Draft>();
  /** Most resources are never referred to, so each waits under its last name until that is asked for. */
  const waiting = new Map<string, Draft[]>();
  const index = new Map<string, Map<string, Draft>>();
  /** Likewise, until a suggestion is wanted. */
  const unspelt: Draft[] = [];
  const namesByKind = new Map<string, Set<string>>();
  let suggestionsLeft = SUGGESTIONS;

  function add(drafts: readonly Draft[]): void {
    for (const draft of drafts) {
      const { id, part, label, source } = draft;
      if (id === undefined || part) continue;
      unspelt.push(draft);
      byId.set(idKey(id), draft);
      const names = label === undefined ? [id] : [id, withName(id, label)];
      for (const name of new Set(names.map((each) => idKey(nameOf(each)))))
        if (!waiting.get(name)?.push(draft)) waiting.set(name, [draft]);
      if (tracker) for (const key of keysOf(draft)) tracker.for(source).gives(key, id);
    }
  }

  function lookUp(scope: string, text: string): Map<string, Draft> | undefined {
    const [key, name] = [idKey(`${scope} ${text}`), idKey(nameOf(text))];
    for (const draft of waiting.get(name) ?? [])
      for (const each of keysOf(draft).filter((other) => nameOf(other) === name))
        index.set(each, (index.get(each) ?? new Map<string, Draft>()).set(idKey(draft.id ?? ''), draft));
    waiting.delete(name);
    tracker?.uses(key);
    return index.get(key);
  }

  const candidatesFor = (text: string, scope: string) =>
    lookUp(scope, text) ?? lookUp(scope, withShortKind(catalog, text));

  function suggestionFor(text: string): string | undefined {
    for (const draft of unspelt.splice(0))
      for (const spelling of spellingsFor(draft))
        namesByKind.set(
          draft.kind.name,
          (namesByKind.get(draft.kind.name) ?? new Set<string>()).add(spelling),
        );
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
