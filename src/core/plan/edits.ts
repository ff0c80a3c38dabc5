import type { Change } from './change.ts';
import type { Finding } from '../diagnostic.ts';
import { indexById } from './order.ts';
import { parentOf, idKey } from '../id.ts';
import type { Catalog } from '../resource-type.ts';
import { parsePath } from '../json/path.ts';
import { plan } from './plan.ts';
import { creationBody } from './request.ts';
import { isLookup, type Resource } from '../resource.ts';

/** The fields that block a change, as errors that can be shown at their lines. */
export function refusalsIn({ id, action, fields }: Change): Finding[] {
  if (action !== 'blocked') return [];
  return fields.flatMap(({ path, from, to, refusal }) => {
    if (refusal === undefined) return [];
    const [before, after] = [from, to].map((value) =>
      value === undefined ? 'nothing' : JSON.stringify(value),
    );
    const message = `${path} goes from ${before ?? ''} to ${after ?? ''}. ${refusal}`;
    return [{ severity: 'error', code: 'forbidden-edit', message, id, path: parsePath(path) ?? [] }];
  });
}

/** Edits that Azure is certain to refuse, found without it by taking the base for what is live. */
export function forbiddenEdits(
  catalog: Catalog,
  base: readonly Resource[],
  head: readonly Resource[],
): Finding[] {
  const [before, after] = [indexById(base), indexById(head)];
  return head.flatMap((desired) => {
    const applied = before.get(idKey(desired.id));
    if (!applied) return [];
    const type = catalog.typeOf(desired);
    const parent = after.get(idKey(parentOf(desired.id) ?? ''));
    const live = { status: 'found', body: creationBody(type, applied) } as const;
    const change = plan(desired, applied, live, {
      type,
      parent: parent && { body: parent.body, health: 'ready' },
    });
    // Where the base says nothing, Azure has chosen a value, and it may be the very one now spelt out.
    const isCertain = ({ from }: Change['fields'][number]) => from !== undefined && !isLookup(from);
    return refusalsIn({ ...change, fields: change.fields.filter(isCertain) });
  });
}
