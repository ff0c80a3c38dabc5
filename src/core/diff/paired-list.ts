import { asList, canonical, isObject, sameJson, type Json } from '../json/value.ts';
import type { Difference, Quirk } from '../plan/change.ts';
import { isInert, quirkOf, withoutVersions } from './cautious.ts';
import { concealed } from './conceal.ts';
import { meaningOf } from './equality.ts';
import { change, entrySite, noFindings, type ListSite, type Merge } from './site.ts';

interface Pair {
  /** What a write sends: the live entry, with what Azure hides of the declared one. */
  readonly merged: Json;
  readonly differences: readonly Difference[];
}

/**
 * A cautious list whose entries have no identity. Azure may reorder it, and may hide or respell what is in an entry,
 * so each declared entry looks for the live one that it has become.
 */
export function mergePaired(
  list: ListSite,
  merge: Merge,
  isAzures: (entry: Json) => boolean,
): Json | undefined {
  const { desired, applied, live } = list;
  const { pairs, others } = pairUp(list, asList(desired), merge);
  const [azures, extra] = [others.filter(isAzures), others.filter((entry) => !isAzures(entry))];
  const isCovered = pairs.every(Boolean);
  const differences = pairs.flatMap((pair) => pair?.differences ?? []);
  const isEdited = applied !== undefined && !isSame(desired, applied);
  const untouched = new Set(asList(applied ?? desired).map((entry) => canonical(withoutVersions(entry))));
  const isNew = (entry: Json) => !untouched.has(canonical(withoutVersions(entry)));
  // What Git has only taken over from Azure needs no write.
  const rest = asList(desired).filter((entry, at) => !isNew(entry) || pairs[at]?.differences.length !== 0);
  // Nothing in Azure's answer tells a new order, a new secret or a field that an entry has lost.
  const isUnseen =
    isEdited &&
    !isSame(rest, applied) &&
    (live === undefined ||
      (!sameJson(desired, live) && pairUp(list, asList(applied), merge).pairs.every(Boolean)));

  const paired = asList(desired).map((entry, at) => pairs[at]?.merged ?? entry);
  if (isCovered && extra.length + differences.length === 0 && !isUnseen) return [...paired, ...azures];

  // An entry that Git has not touched keeps what others have set in it.
  const kept = asList(desired).map((entry, at) => (isNew(entry) ? entry : (paired[at] ?? entry)));
  const entries = [...kept, ...azures];
  const to = desired === undefined && entries.length === 0 ? list.shape.unsetTo : entries;
  const drift = applied !== undefined && !isEdited;
  const details = { drift, to: to === entries ? [...asList(desired), ...azures] : to };
  if (live === undefined) return change(list, to, { ...details, quirk: quirkOf('hidden', list, null) });

  const kinds = differences.map(({ quirk }) => quirk?.is);
  const is: Quirk['is'] =
    !extra.every(isInert) || kinds.includes('rewritten')
      ? 'rewritten'
      : kinds.includes('hidden')
        ? 'hidden'
        : 'respelt';
  const shown = [
    differences.map(({ path, quirk }) => [path, quirk?.signature ?? null]),
    asList(concealed({ ...list, live: extra }))
      .map(canonical)
      .sort(),
  ];
  return change(list, to, { ...details, quirk: isCovered && desired ? quirkOf(is, list, shown) : undefined });
}

/** A secret whose version one side does not know has not changed. */
function isSame(a: Json | undefined, b: Json | undefined): boolean {
  const isUnpinned = [a, b].some((side) => sameJson(side, withoutVersions(side)));
  return isUnpinned ? sameJson(withoutVersions(a), withoutVersions(b)) : sameJson(a, b);
}

/** Exact matches go first, so that a doubtful one does not take the entry of another. */
const ROUNDS: readonly (readonly (Quirk['is'] | undefined)[])[] = [
  [],
  ['hidden', 'respelt'],
  ['hidden', 'respelt', 'rewritten'],
];

function pairUp(list: ListSite, declared: readonly Json[], merge: Merge) {
  const live = asList(list.live);
  const free = new Set(live.keys());
  const pairs = new Map<number, Pair>();
  // Plain values are looked up, since such lists run to thousands.
  const places = new Map<string, number[]>();
  const keyOf = (entry: Json) => (isObject(entry) ? '' : meaningOf(list.shape.items, entry));
  for (const [at, entry] of live.entries()) {
    const known = places.get(keyOf(entry));
    if (known) known.push(at);
    else places.set(keyOf(entry), [at]);
  }

  for (const allowed of ROUNDS) {
    for (const [position, desired] of declared.entries()) {
      if (pairs.has(position)) continue;
      const isPlain = !isObject(desired) && allowed.length === 0;
      const candidates = isPlain ? (places.get(keyOf(desired)) ?? []) : free.size > FEW ? [position] : free;
      for (const at of candidates) {
        // The diff takes null for a value that is not declared.
        const isOpen = free.has(at) && (desired === null) === (live[at] === null);
        const pair = isOpen ? pairOf(list, desired, live[at], merge) : undefined;
        if (!pair?.differences.every(({ quirk }) => allowed.includes(quirk?.is))) continue;
        pairs.set(position, pair);
        free.delete(at);
        break;
      }
    }
  }
  return {
    pairs: declared.map((_, position) => pairs.get(position)),
    others: live.filter((_, at) => free.has(at)),
  };
}

/** Among more, an entry is only looked for at its own position, or the time would grow with the square. */
const FEW = 200;

function pairOf(list: ListSite, desired: Json, live: Json | undefined, merge: Merge): Pair {
  if (sameJson(desired, live)) return { merged: desired, differences: [] };
  const findings = noFindings();
  const terms = { ...list.terms, wasApplied: false, accepts: undefined, leave: () => undefined };
  const merged = merge({ ...entrySite(list, '', { desired, applied: undefined, live }), terms, findings });
  return { merged: merged ?? desired, differences: findings.differences.map(({ difference }) => difference) };
}
