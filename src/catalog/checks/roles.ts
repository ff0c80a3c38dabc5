import type { Finding } from '../../core/diagnostic.ts';
import { ancestorsOf, groupNameOf, GUID, idKey, labelOf, namesOf, nameOf, scopeOf } from '../../core/id.ts';
import { asObject, sameText } from '../../core/json/value.ts';
import { cached } from '../../core/memoize.ts';
import { isLookup } from '../../core/resource.ts';
import { grantOf } from '../profiles/authorization/role-assignment.ts';
import { allows, builtInNameOf, roleGuidOf } from '../profiles/authorization/roles.ts';
import { MOST_CREDENTIALS, trustOf } from '../profiles/identity/federated-identity-credential.ts';
import { error, warning } from './findings.ts';
import { forEach, groupBy, repeats, type Check, type ResourceSet, type Subject } from './resource-set.ts';

/** What an identity has beside its object id. */
const OTHER_IDS = /^(id|name|(properties|identity)\.(.*\.)?(clientId|tenantId|resourceId))$/i;

function* principals({ properties }: Subject): Iterable<Finding> {
  const principal = properties.at('principalId');
  const { value, text } = principal;
  if (isLookup(value) ? !OTHER_IDS.test(value.field) : text === '' || GUID.test(text)) return;
  const example = '{ ref: UserAssignedIdentity/name, field: properties.principalId }';
  yield error(
    principal,
    'invalid-principal',
    `A principal is given by its object id. Write that GUID, or ${example}.`,
  );
}

export const repeatedGrants: Check = ({ ofKind }) =>
  Array.from(
    repeats(
      ofKind('RoleAssignment').filter(({ properties }) => properties.at('principalId').isSet),
      ({ id, value }) => `${scopeOf(id) ?? ''} ${grantOf(asObject(value))}`,
    ),
    ([repeat, first]) =>
      error(
        repeat,
        'duplicate-grant',
        `${labelOf(first)} gives the same role to the same principal here. Remove one.`,
      ),
  );

function* credentials({ siblings }: ResourceSet): Iterable<Finding> {
  for (const all of siblings('FederatedIdentityCredential')) {
    const trusts = groupBy(
      all.filter(({ properties }) => properties.at('subject').isSet),
      ({ value }) => trustOf(asObject(value)),
    );
    for (const [first, ...others] of trusts.values())
      for (const { properties } of others)
        yield error(
          properties.at('subject'),
          'duplicate-grant',
          `${first?.name ?? ''} has the same issuer and subject. Remove one.`,
        );
    for (const audiences of all.map(({ properties }) => properties.at('audiences')))
      if (audiences.entries().length > 1)
        yield error(
          audiences,
          'out-of-range',
          'A credential has exactly one audience, usually api://AzureADTokenExchange. Keep one.',
        );
    const extra = all[MOST_CREDENTIALS];
    if (extra)
      yield error(
        extra,
        'out-of-range',
        `An identity has at most ${MOST_CREDENTIALS} credentials. Use a second identity.`,
      );
  }
}

const JOINING_ROLES = ['Network Contributor', 'Contributor', 'Owner'];

/** A cluster makes its load balancers and scale sets as its own identity, which Azure gives no right on a subnet of yours. */
export function* subnetRoles(resourceSet: ResourceSet): Iterable<Finding> {
  const { ofKind, find, parentOf } = resourceSet;
  const roles = new Map(ofKind('RoleDefinition').map((role) => [idKey(nameOf(role.id)), role]));
  const mayJoin = ({ properties }: Subject) => {
    const guid = roleGuidOf(properties.at('roleDefinitionId').text) ?? '';
    const [name, role] = [builtInNameOf(guid), roles.get(guid)];
    if (name !== undefined) return JOINING_ROLES.includes(name);
    return !role?.isComplete || allows(role.value, 'Microsoft.Network/virtualNetworks/subnets/join/action');
  };
  const grantsAt = groupBy(ofKind('RoleAssignment').filter(mayJoin), ({ id }) => idKey(scopeOf(id) ?? ''));
  const namesakesIn = cached((kind: string) => groupBy(ofKind(kind), (each) => idKey(labelOf(each))));
  const refTo = (subject: Subject) =>
    namesakesIn(subject.kind).get(idKey(labelOf(subject)))?.length === 1
      ? labelOf(subject)
      : [subject.kind, groupNameOf(subject.id), ...namesOf(subject.id)].join('/');

  const told = new Set<string>();
  for (const pool of ofKind('AgentPool')) {
    const cluster = parentOf(pool);
    if (!cluster?.isComplete || !/Assigned/i.test(cluster.at('identity.type').text)) continue;
    const [[identityId] = []] = cluster.at('identity.userAssignedIdentities').members();
    const owner = identityId === undefined ? cluster : find(identityId);
    const field = identityId === undefined ? 'identity.principalId' : 'properties.principalId';
    // A principal that is written out may be this one.
    const isItsOwn = ({ properties }: Subject) => {
      const { value } = properties.at('principalId');
      return !isLookup(value) || (sameText(value.ref, owner?.id) && value.field === field);
    };
    for (const at of ['vnetSubnetID', 'podSubnetID'].map((name) => pool.properties.at(name))) {
      const [subnet, key] = [find(at.text), idKey(`${identityId ?? cluster.id} ${at.text}`)];
      const scopes = [at.text, ...ancestorsOf(at.text)];
      if (at.text === '' || told.has(key) || scopes.some((id) => grantsAt.get(idKey(id))?.some(isItsOwn)))
        continue;
      told.add(key);
      const scope = subnet ? `{ ref: ${refTo(subnet)} }` : at.text;
      const principal = owner
        ? `{ ref: ${refTo(owner)}, field: ${field} }`
        : 'PRINCIPAL_ID, principalType: ServicePrincipal';
      const manifest = `{ apiVersion: trueup/v1, kind: RoleAssignment, metadata: { scope: ${scope} }, spec: { properties: { roleDefinitionId: { role: Network Contributor }, principalId: ${principal} } } }`;
      const add = owner ? 'add' : `add this, with the principalId of ${nameOf(identityId ?? '')}`;
      yield warning(
        at,
        'missing-role',
        `Git gives the identity of ${labelOf(cluster)} no role on this subnet, so internal load balancers and scaling may fail. Unless it has one from elsewhere, ${add}: ${manifest}`,
      );
    }
  }
}

export const roleChecks: Check[] = [forEach('RoleAssignment', principals), credentials];
