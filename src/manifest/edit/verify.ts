import { describeLine, isError } from '../../core/diagnostic.ts';
import { idKey, labelOf, looksLikeId, sameId } from '../../core/id.ts';
import { canonical, sameJson, type JsonObject } from '../../core/json/value.ts';
import { indexById } from '../../core/plan/order.ts';
import type { Resource } from '../../core/resource.ts';
import { rewriteBody } from '../../core/schema/walk.ts';
import type { DesiredState } from '../index.ts';
import type { Child } from './children.ts';
import { differencesFrom } from './compare.ts';
import { NotEditable } from './refusal.ts';

/** What an edit is meant to bring about. */
export interface Intent {
  readonly id: string;
  readonly body: JsonObject;
  readonly children: readonly Child[];
}

/** What a resource declares, less what follows from others, and with ids in one case, as a `ref` has its target's. */
function essenceOf({ catalog }: DesiredState, resource: Resource): string {
  const { shape } = catalog.typeOf(resource);
  const own = (body: JsonObject = {}) =>
    rewriteBody(shape, body, (value, at) => (at.children === undefined ? value : undefined));
  const body = own(resource.body);
  // A parent's `initial` and `dependsOn` hold what its children say, and those are compared themselves.
  const text = canonical({ ...resource, body: { properties: {}, ...body }, initial: null, dependsOn: null });
  return text.replace(/"(\/[^"]*)"/g, (quoted, inner: string) =>
    looksLikeId(inner) ? idKey(quoted) : quoted,
  );
}

/** Throws unless the edited tree is the old one with just the intended changes. */
export function verify(before: DesiredState, after: DesiredState, intent: Intent): void {
  const fault = faultIn(before, after, intent);
  if (fault !== undefined) throw new NotEditable(fault);
}

function faultIn(
  before: DesiredState,
  after: DesiredState,
  { id, body, children }: Intent,
): string | undefined {
  const error = after.diagnostics.find(isError);
  if (error)
    return `With this edit, the manifests would have an error at ${describeLine(error)}: ${error.message}`;

  const added = indexById(after.resources);
  for (const old of before.resources) {
    const now = added.get(idKey(old.id));
    added.delete(idKey(old.id));
    const wanted = sameId(old.id, id) ? { ...old, body } : old;
    if (
      wanted === now ||
      sameJson(wanted, now) ||
      (now && essenceOf(before, wanted) === essenceOf(after, now))
    )
      continue;
    return wanted === old
      ? `Editing it would also change ${labelOf(old)}, which shares what is written here. Give each its own value.`
      : 'Editing it here would not change this value alone, as an anchor, a patch or a default is involved. Change it by hand.';
  }
  for (const child of children) {
    const resource = added.get(idKey(child.id));
    if (!resource)
      return 'A manifest for it would not be read as this resource. Write it by hand, and list it in the kustomization if there is one.';
    added.delete(idKey(child.id));
    const paths = differencesFrom(after.catalog.typeOf(resource).shape, {
      desired: resource.body,
      live: child.live,
    }).map(({ path }) => path);
    if (paths.length > 0)
      return `A manifest for it would change ${paths.join(', ')} in Azure. Write it by hand.`;
  }
  const [other] = added.values();
  return other && `Editing it would also declare ${labelOf(other)}. Change it by hand.`;
}
