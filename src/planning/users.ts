import { idKey, isAtOrBelow, labelOf, parentsOf, sameId } from '../core/id.ts';
import { textAt, valueAt } from '../core/json/value.ts';
import { bodyOf } from '../core/live-result.ts';
import { targetsIn, type Edit } from '../core/plan/edit.ts';
import { blocked, indexOf, type Planned, type Stage } from './plan.ts';
import { surroundingsIn } from './surroundings.ts';

/** Azure deletes nothing that is in use. Blocks each delete and replacement whose users do not all leave first. */
export const checkUsers: Stage = (changes, planning) => {
  const { catalog } = planning;
  const isDestroyed = ({ change, goesWithParent }: Planned) =>
    (change.action === 'delete' && !goesWithParent) || change.action === 'replace';
  if (!changes.some(isDestroyed)) return [...changes];
  const around = surroundingsIn(changes, planning);
  const byId = indexOf(changes);

  function userOf(used: Planned, whole: string): string | undefined {
    const { id } = used.change;
    const { usedBy } = catalog.typeOf(used.change).delete;
    if (!usedBy) return undefined;
    const isOutside = (user: Edit) => !isAtOrBelow(user.id, whole);
    const usesItNow = (user: Edit) =>
      targetsIn(catalog, user, user.before).some((target) => sameId(target, id));
    const staying = around.usersOf(id).filter(isOutside).find(usesItNow);
    if (staying) return labelOf(staying);
    const leaving = new Set(
      around
        .leaversOf(id)
        .filter(isOutside)
        .map((user) => idKey(user.id)),
    );
    const isLeaving = (user: string) =>
      [user, ...parentsOf(user)].some((each) => leaving.has(idKey(each))) || around.goesWithLeaver(id, user);
    const users = usedBy
      .flatMap((path) => valueAt(bodyOf(used.live), path) ?? [])
      .map((each) => textAt(each, 'id'));
    // It may be in Git all the same, where its manifest does not say what it uses.
    for (const user of users) for (const each of [user, ...parentsOf(user)]) planning.seek('id', each);
    const stranger = users.find((user) => !isLeaving(user));
    return stranger && `${stranger}, which is not in Git`;
  }

  return changes.map((planned) => {
    if (!isDestroyed(planned)) return planned;
    const { id, action } = planned.change;
    const parts = [planned, ...(planned.takes ?? []).flatMap((child) => byId.get(idKey(child)) ?? [])];
    const user = parts.map((part) => userOf(part, id)).find(Boolean);
    if (user === undefined) return planned;
    const wayOut =
      action === 'replace'
        ? 'So it cannot be replaced. Declare one under a new name, and move its users there.'
        : 'Detach that first, or restore the manifest.';
    return blocked(planned, `It is in use by ${user}. ${wayOut}`);
  });
};
