import { groupByIds, indexById } from '../core/plan/order.ts';
import {
  ancestorsOf,
  groupNameOf,
  groupOf,
  idKey,
  isAtOrBelow,
  labelOf,
  parseId,
  sameId,
} from '../core/id.ts';
import type { JsonObject } from '../core/json/value.ts';
import { formatPath } from '../core/json/path.ts';
import { idsIn, rewriteBody } from '../core/schema/walk.ts';
import type { Live } from './live.ts';

/** Every `ref` that the loader would take to mean this resource. */
function spellingsOf({ id, kind }: Live): string[] {
  const [resourceGroup, names] = [groupNameOf(id), parseId(id)?.names ?? []];
  const name = names.at(-1) ?? '';
  const tails = [names, [resourceGroup, ...names], [name], [resourceGroup, name]];
  return id === groupOf(id) ? [labelOf({ id, kind })] : tails.map((tail) => [kind, ...tail].join('/'));
}

/** Gives a resource's body with `{ ref }` in place of each id that points into `resources`. */
export function referrer(resources: readonly Live[]): (live: Live) => JsonObject {
  const byId = indexById(resources);
  const bySpelling = groupByIds(resources, spellingsOf);

  function meansOnly(spelling: string, target: Live, from: string): boolean {
    const all = bySpelling.get(idKey(spelling)) ?? [];
    const near = all.filter(({ id }) => sameId(groupOf(id), groupOf(from)));
    return (near.length > 0 ? near : all).every((each) => each === target);
  }

  function refTo(id: string, from: string): JsonObject | undefined {
    const candidates = [id, ...ancestorsOf(id).filter((outer) => !isAtOrBelow(groupOf(id), outer))];
    const target = parseId(id) && candidates.map((each) => byId.get(idKey(each))).find(Boolean);
    const ref = target && spellingsOf(target).find((spelling) => meansOnly(spelling, target, from));
    if (!target || ref === undefined) return undefined;
    const child = id.slice(target.id.length + 1);
    return child === '' ? { ref } : { ref, child };
  }

  return ({ id: from, resourceType: { shape }, body }) => {
    const ids = new Map(idsIn(shape, body).map(({ path, value }) => [formatPath(path), value]));
    return rewriteBody(shape, body, (value, at, path) => {
      const id = ids.get(formatPath(at.type === 'reference' ? [...path, 'id'] : path));
      return id === undefined || path.at(-1) === 'description' ? value : (refTo(id, from) ?? value);
    });
  };
}
