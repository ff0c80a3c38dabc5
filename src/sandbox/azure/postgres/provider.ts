import { type ArmId, isA, rootOf } from '../arm/ids.ts';
import type { Attempt, Operation, Provider } from '../arm/model.ts';
import { lateFailure, Refusal, reply } from '../http.ts';
import { withProperties } from '../json.ts';

export const FLEXIBLE_SERVER = 'Microsoft.DBforPostgreSQL/flexibleServers';
export const SINGLE_SERVER = 'Microsoft.DBforPostgreSQL/servers';

export const isFlexible = (id: ArmId) => isA(rootOf(id), FLEXIBLE_SERVER);

export const stateField = (id: ArmId) => (isFlexible(id) ? 'state' : 'userVisibleState');

/** A server does one thing at a time. It accepts a second request all the same, and fails its operation. */
function admit({ id, method, running }: Attempt): void {
  if (!running) return;
  const { name } = rootOf(id);
  if (!isFlexible(id))
    throw lateFailure(
      'ServiceBusy',
      'Service is temporarily busy and the operation cannot be performed. Please try again later.',
    );
  if (method === 'POST')
    throw lateFailure(
      'ServerIsNotReady',
      `Restart or Stop Server can only be done on Started servers. Server Name = ${name}, Current Server State = Updating`,
    );
  throw lateFailure(
    'ServerIsBusy',
    `Cannot complete operation while server '${name}' is busy processing another operation. Try again later.`,
  );
}

const startTime = ({ startedAt }: Operation) => new Date(startedAt).toISOString();

const verbs = { PUT: 'Upsert', PATCH: 'Upsert', DELETE: 'Drop', POST: 'Control' };

export const postgres: Provider = {
  eager: false,
  admit,
  accepted: (operation) => ({
    status: 202,
    body: {
      operation: `${verbs[operation.method]}ServerManagementOperation`,
      startTime: startTime(operation),
    },
  }),
  pollPaths({ location }) {
    const base = `providers/Microsoft.DBforPostgreSQL/locations/${location}`;
    return { status: `${base}/azureAsyncOperation`, result: `${base}/operationResults` };
  },
  report: (operation, plain) =>
    reply(200, { name: operation.name, ...plain, startTime: startTime(operation) }),
  showProgress(operation, { id, body }) {
    // There is no provisioningState. Only a flexible server's own operations show, in its state.
    if (!isA(id, FLEXIBLE_SERVER) || id.key !== operation.id.key) return body;
    return withProperties(body, { state: operation.method === 'DELETE' ? 'Dropping' : operation.progress });
  },
  notFound: (id) =>
    new Refusal(
      404,
      'ResourceNotFound',
      `The requested resource of type '${id.type}' with name '${id.name}' was not found.`,
    ),
};
