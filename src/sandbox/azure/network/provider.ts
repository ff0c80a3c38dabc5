import { type ArmId, isA, isWithin, rootOf } from '../arm/ids.ts';
import type { Attempt, Cloud, Operation, Provider } from '../arm/model.ts';
import { familyOf, referencesOf } from '../arm/parts.ts';
import { failedPrecondition } from '../arm/rules.ts';
import { guidOf } from '../digest.ts';
import { badRequest, Refusal } from '../http.ts';
import { type Body, mapBodies, textAt, withProperties } from '../json.ts';
import { PEERING, SUBNET, VIRTUAL_NETWORK } from './names.ts';

/** An operation covers its resource, the parts of that, and the resource that it is a part of. */
const covers = (operation: Operation, id: ArmId) => isWithin(id, operation.id) || isWithin(operation.id, id);

/** A PUT of a virtual network does not wait for an earlier PUT of it or of a subnet: it cancels it. */
const supersedes = ({ id, method }: Attempt, running: Operation) =>
  method === 'PUT' && isA(id, VIRTUAL_NETWORK) && running.method === 'PUT' && !isA(running.id, PEERING);

function busy({ cloud, id }: Attempt, running: Operation): Refusal {
  if (id.key === running.id.key || (isA(id, SUBNET) && isA(running.id, SUBNET))) {
    const reason = `Another operation (${running.name}) on this or dependent resource is in progress.`;
    return new Refusal(409, 'AnotherOperationInProgress', reason);
  }
  return new Refusal(429, 'RetryableError', 'A retryable error occurred.', {
    detail: 'RetryableErrorDueToAnotherOperation',
    retryAfter: cloud.settings.retryAfterSeconds,
  });
}

function admit(attempt: Attempt): void {
  const { id, headers, current, running } = attempt;
  if (running && !supersedes(attempt, running)) throw busy(attempt, running);
  if (failedPrecondition(headers, current, textAt(current, 'etag'))) {
    const reason = `Precondition failed: the etag of ${id.path} is not the one in the request.`;
    throw new Refusal(412, 'PreconditionFailed', reason, { detail: 'PreconditionFailedEtagMismatch' });
  }
}

function checkReferencesSettled({ cloud, id }: Attempt, body: Body): void {
  const unsettled = familyOf({ id, body }, cloud.typeOf(id))
    .flatMap(referencesOf)
    .find((target) => {
      const operation = isWithin(target, rootOf(id)) ? undefined : cloud.operations.runningOn(target);
      return operation && covers(operation, target) && cloud.typeOf(target).provider === network;
    });
  if (!unsettled) return;
  const reason = `Resource ${unsettled.path} used by resource ${id.path} is not in Succeeded state.`;
  throw isA(id, PEERING)
    ? badRequest('ReferencedResourceNotProvisioned', reason)
    : new Refusal(429, 'RetryableError', reason, { detail: 'ReferencedResourceNotProvisioned' });
}

function confirm(attempt: Attempt, body: Body): void {
  const { cloud, method, running } = attempt;
  if (method === 'PUT') checkReferencesSettled(attempt, body);
  if (!running) return;
  const detail = 'CanceledAndSupersededDueToAnotherOperation';
  cloud.operations.cancel(running, new Refusal(409, 'Canceled', 'Operation was canceled.', { detail }));
}

/** A resource and all its parts share one ETag. */
function stamp(cloud: Cloud, id: ArmId): void {
  let owner = id;
  while (owner.parent && cloud.typeOf(owner).inline) owner = owner.parent;
  const body = cloud.store.get(owner);
  if (!body) return;
  const etag = `W/"${guidOf(`etag ${cloud.next()}`)}"`;
  const isPart = (node: Body) => 'etag' in node && 'id' in node;
  cloud.store.set(owner, { ...mapBodies(body, (node) => (isPart(node) ? { ...node, etag } : node)), etag });
}

export const network: Provider = {
  eager: true,
  admit,
  confirm,
  stamp,
  stampsLinks: true,
  accepted: ({ method, creates }, body) =>
    method === 'DELETE' ? { status: 202, body: undefined } : { status: creates ? 201 : 200, body },
  pollPaths({ method, location }) {
    const base = `providers/Microsoft.Network/locations/${location}`;
    return {
      status: `${base}/operations`,
      result: method === 'DELETE' ? `${base}/operationResults` : undefined,
    };
  },
  showProgress(operation, { id, body }) {
    if (!covers(operation, id)) return body;
    const isGoing = operation.method === 'DELETE' && isWithin(id, operation.id);
    return withProperties(body, { provisioningState: isGoing ? 'Deleting' : 'Updating' });
  },
  notFound: (id) => new Refusal(404, 'NotFound', `Resource ${id.path} not found.`),
};
