import type { Attempt, Cloud, Provider, Write } from '../arm/model.ts';
import { type ArmId, isA, recaseNames } from '../arm/ids.ts';
import { failedPrecondition } from '../arm/rules.ts';
import { guidOf } from '../digest.ts';
import { Refusal, reply } from '../http.ts';
import { type Body, bodyAt, merge, mergePatch, textAt } from '../json.ts';

export const ZONE = 'Microsoft.Network/privateDnsZones';
export const LINK = `${ZONE}/virtualNetworkLinks`;

/** Zones and links accept a write whose precondition fails, and then fail its operation. Records say so at once. */
function admit({ cloud, id, method, headers, current, running }: Attempt): void {
  const late = !cloud.typeOf(id).instant?.includes(method);
  if (running && late) {
    throw new Refusal(
      409,
      'Conflict',
      `Another operation is pending for requested object ${running.id.path}.`,
    );
  }
  const failed = failedPrecondition(headers, current, textAt(current, 'etag'));
  if (!failed) return;
  const reason =
    failed === 'exists'
      ? 'exists already and hence cannot be created again'
      : 'has been modified (etag mismatch)';
  throw new Refusal(412, 'PreconditionFailed', `'${id.name}' ${reason}.`, { late });
}

function stamp(cloud: Cloud, id: ArmId): void {
  const body = cloud.store.get(id);
  const etag = guidOf(`etag ${cloud.next()}`);
  if (body) cloud.store.set(id, { ...body, etag: isA(id, LINK) ? `"${etag}"` : etag });
}

export const privateDns: Provider = {
  eager: false,
  admit,
  stamp,
  accepted: ({ method }) => ({ status: 202, body: method === 'DELETE' ? undefined : {} }),
  pollPaths({ id }) {
    const base = `resourceGroups/${id.group}/providers/Microsoft.Network`;
    return { status: `${base}/privateDnsOperationStatuses`, result: `${base}/privateDnsOperationResults` };
  },
  report: ({ outcome }, plain) => reply(outcome ? 200 : 202, plain),
  // The group and every name come back in lower case.
  spell: ({ path }) => recaseNames(path, (name) => name.toLowerCase()),
};

/** A PUT replaces the properties, and a PATCH is merged into them. */
export function propertiesFor({ method, sent, current }: Write): Body {
  const properties = bodyAt(sent, 'properties');
  return method === 'PATCH' ? mergePatch(bodyAt(current, 'properties'), properties) : merge(properties);
}
