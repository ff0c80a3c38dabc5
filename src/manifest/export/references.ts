import { builtInNameOf, roleNameOf } from '../../catalog/profiles/authorization/roles.ts';
import { groupByIds, indexById } from '../../core/plan/order.ts';
import { ancestorsOf, groupOf, idKey, isAtOrBelow, nameOf, namesOf, parseId, sameId } from '../../core/id.ts';
import { asObject, textAt, withValue, type JsonObject } from '../../core/json/value.ts';
import { formatPath } from '../../core/json/path.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { idsIn, rewriteBody } from '../../core/schema/walk.ts';
import { spellingsOf } from '../assemble/directory.ts';
import { isSafeName } from '../values/names.ts';
import type { Live } from './live.ts';

type Known = Pick<Live, 'id' | 'kind' | 'body'>;
type Ref = { readonly ref: string; readonly child?: string };

/** Every `ref` that the loader would take to mean this resource, starting with the one that people write. */
const refsOf = ({ id, kind }: Known): string[] =>
  [namesOf(id).join('/'), ...spellingsOf(id).reverse()].map((tail) => `${kind}/${tail}`);

/** Where a resource shows the principal that it acts as. */
const principalFieldsOf = ({ kind }: Known): string[] => [
  kind === 'UserAssignedIdentity' ? 'properties.principalId' : 'identity.principalId',
  ...(kind === 'ManagedCluster' ? ['properties.identityProfile.kubeletidentity.objectId'] : []),
];

export type Referrer = ReturnType<typeof referrer>;

/** Turns the ids that point into `resources` into refs. Their bodies are as Azure gave them. */
export function referrer(resources: readonly Known[]) {
  const byId = indexById(resources);
  const bySpelling = groupByIds(resources, refsOf);
  const customRoles = groupByIds(resources, ({ id, kind }) =>
    kind === 'RoleDefinition' ? [nameOf(id)] : [],
  );
  const principals = groupByIds(
    resources.flatMap((owner) => principalFieldsOf(owner).map((field) => ({ owner, field }))),
    ({ owner, field }) => [textAt(owner.body, field)].filter(Boolean),
  );

  function meansOnly(spelling: string, target: Known, from: string): boolean {
    const all = bySpelling.get(idKey(spelling)) ?? [];
    const near = all.filter(({ id }) => sameId(groupOf(id), groupOf(from)));
    return (near.length > 0 ? near : all).every((each) => each === target);
  }

  function refTo(id: string, from: string): Ref | undefined {
    const candidates = [id, ...ancestorsOf(id).filter((outer) => !isAtOrBelow(groupOf(id), outer))];
    const target = parseId(id) && candidates.map((each) => byId.get(idKey(each))).find(Boolean);
    const ref = target && refsOf(target).find((spelling) => meansOnly(spelling, target, from));
    if (!target || ref === undefined) return undefined;
    const child = id.slice(target.id.length + 1);
    if (child === '') return { ref };
    return child.split('/').every(isSafeName) ? { ref, child } : undefined;
  }

  /** An identity that is made again has a new principal, which its roles must follow. */
  function withPrincipal(body: JsonObject, from: string): JsonObject {
    const owners = principals.get(idKey(textAt(body, 'properties.principalId'))) ?? [];
    const { owner, field = '' } =
      owners.find((each) => each.owner.kind === 'UserAssignedIdentity') ?? owners[0] ?? {};
    const ref = owner && refTo(owner.id, from);
    return ref ? withValue(body, 'properties.principalId', { ...ref, field }) : body;
  }

  function withRoleName(assignment: JsonObject): JsonObject {
    const guid = idKey(nameOf(textAt(assignment, 'properties.roleDefinitionId')));
    const role = builtInNameOf(guid) ?? roleNameOf(customRoles.get(guid)?.[0]?.body);
    return role === '' ? assignment : withValue(assignment, 'properties.roleDefinitionId', { role });
  }

  function withRefs({ id: from, kind, body }: Known, shape: Shape): JsonObject {
    const ids = new Map(idsIn(shape, body).map(({ path, value }) => [formatPath(path), value]));
    const written = rewriteBody(shape, body, (value, at, path) => {
      if (at.keyedById) {
        const entries = Object.entries(asObject(value));
        return Object.fromEntries(entries.map(([id, inner]) => [keyFor(id, refTo(id, from)), inner]));
      }
      const id = ids.get(formatPath(at.type === 'reference' ? [...path, 'id'] : path));
      const isId = at.type === 'reference' || typeof value === 'string';
      return id === undefined || !isId || path.at(-1) === 'description' ? value : (refTo(id, from) ?? value);
    });
    return kind === 'RoleAssignment' ? withRoleName(withPrincipal(written, from)) : written;
  }

  return { refTo, withRefs };
}

const keyFor = (id: string, found: Ref | undefined) => (found && found.child === undefined ? found.ref : id);
