import { type ArmId, isWithin, rootOf } from '../arm/ids.ts';
import type { Attempt, Cloud, Provider } from '../arm/model.ts';
import { failedPrecondition } from '../arm/rules.ts';
import { guidOf } from '../digest.ts';
import { Refusal, reply } from '../http.ts';
import { bodiesAt, type Body, textAt, withProperties } from '../json.ts';

export const MANAGED_CLUSTER = 'Microsoft.ContainerService/managedClusters';

export const refuse = (code: string, reason: string, status = 400) =>
  new Refusal(status, code, reason, { bare: true });

export const isStopped = (cluster: Body | undefined) =>
  textAt(cluster, 'properties.powerState.code') === 'Stopped';

const isCluster = (id: ArmId) => rootOf(id) === id;

function admit({ cloud, id, method, headers, current, running }: Attempt): void {
  if (running) {
    const reason = `Operation is not allowed: Another operation (${running.progress}) is in progress, please wait for it to finish before starting a new operation.`;
    throw refuse(isCluster(id) && method === 'DELETE' ? 'EtagMismatch' : 'OperationNotAllowed', reason, 409);
  }
  const worksWhenStopped = isCluster(id) && (method === 'DELETE' || method === 'POST');
  if (isStopped(cloud.store.get(rootOf(id))) && !worksWhenStopped) {
    throw refuse(
      'OperationNotAllowed',
      'Operations are not allowed when the managed cluster is not in the Running power state.',
    );
  }
  if (headers['if-match'] && headers['if-none-match']) {
    throw refuse('BadRequest', 'If-Match and If-None-Match cannot be sent together.');
  }
  if (failedPrecondition(headers, current, textAt(current, 'eTag') ?? textAt(current, 'properties.eTag'))) {
    throw refuse('PreconditionFailed', `The eTag of ${id.name} does not meet the request's condition.`, 412);
  }
}

/** A cluster's write renews its own eTag and its pools'; a pool's write, only that pool's. */
function stamp(cloud: Cloud, id: ArmId): void {
  const body = cloud.store.get(id);
  if (!body) return;
  const fresh = () => guidOf(`etag ${cloud.next()}`);
  if (!isCluster(id)) {
    cloud.store.set(id, withProperties(body, { eTag: fresh() }));
    return;
  }
  const agentPoolProfiles = bodiesAt(body, 'properties.agentPoolProfiles').map((pool) => ({
    ...pool,
    eTag: fresh(),
  }));
  cloud.store.set(id, withProperties({ ...body, eTag: fresh() }, { agentPoolProfiles }));
}

export const containerService: Provider = {
  eager: true,
  admit,
  stamp,
  trailingPage: true,
  accepted: ({ method, creates }, body) =>
    method === 'DELETE' || method === 'POST'
      ? { status: 202, body: undefined }
      : { status: creates ? 201 : 200, body },
  pollPaths({ method, location }) {
    const base = `providers/Microsoft.ContainerService/locations/${location}`;
    const hasResult = method === 'DELETE' || method === 'POST';
    return { status: `${base}/operations`, result: hasResult ? `${base}/operationresults` : undefined };
  },
  report({ name, id, creates, outcome, startedAt, endsAt }, plain) {
    // While a cluster is being made, the status names the stage: any value but the three final ones is "running".
    const status = !outcome && creates && isCluster(id) ? 'ProvisioningControlPlane' : plain.status;
    const endTime = outcome && new Date(endsAt).toISOString();
    return reply(200, { name, ...plain, status, startTime: new Date(startedAt).toISOString(), endTime });
  },
  showProgress: (operation, { id, body }) =>
    isWithin(id, operation.id) ? withProperties(body, { provisioningState: operation.progress }) : body,
  spell: ({ path }) => path.replace('/resourceGroups/', '/resourcegroups/'),
  notFound: (id) =>
    refuse('NotFound', `Could not find the agentpool: ${id.name} in resourceGroup: ${id.group}.`, 404),
};
