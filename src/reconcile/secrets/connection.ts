import { kindOf } from '../../planning/catalog.ts';
import { nameOf } from '../../core/id.ts';
import { canonical, textAt, type JsonObject } from '../../core/json/value.ts';
import { OWNER_TAG } from '../../core/plan/ownership.ts';
import { bodyOf, type ReadFailure } from '../../core/live-result.ts';
import type { SecretRef } from '../../core/resource.ts';
import { messageOf, type Context } from '../context.ts';
import { digestOf } from '../digest.ts';
import type { ResourceRecord } from '../store/rows.ts';
import { secretRefsOf, type SecretVersions } from './versions.ts';
import type { Planned } from '../../planning/resource.ts';

/** How to reach a server or a cluster, with references where the secret parts go. */
export interface Connection {
  readonly name: string;
  readonly id: string;
  readonly details: JsonObject;
  readonly password?: SecretRef;
  /** Tells one cluster from its successor of the same name. */
  readonly cluster?: string;
}

/** What `connectionSecret` should hold. Nothing while the password is not known to be the server's. */
export function connectionOf({ resource, live }: Planned): Connection | undefined {
  const { id, connectionSecret: name } = resource;
  const body = bodyOf(live);
  const kind = kindOf(resource);
  if (name === undefined || !body || !kind.connection) return undefined;

  const details = kind.connection.details(nameOf(id), body);
  if (kind.connection.needs === 'kubeconfig')
    return { name, id, details, cluster: textAt(body, 'properties.resourceUID') };
  const [password] = secretRefsOf(resource);
  return password && password.version === undefined ? undefined : { name, id, details, password };
}

export function isPublished(
  connection: Connection,
  record: ResourceRecord | undefined,
  versions: SecretVersions,
): boolean {
  const stored = versions({ secret: connection.name });
  return (
    record?.connection?.digest === digestOf(connection) &&
    (stored?.status === 'unknown' ||
      (stored?.status === 'found' && stored.version === record.connection.version))
  );
}

const problem = (reason: string, transient: boolean): ReadFailure => ({
  status: 'unknown',
  reason,
  transient,
});

/** Writes only when the content differs, and only over a secret that this deployment made. */
export async function publish(
  context: Context,
  connection: Connection,
): Promise<Required<ResourceRecord>['connection'] | ReadFailure> {
  const { vault, deployment } = context;
  const existing = await vault.get(connection.name);
  if (existing.status === 'unknown') return existing;
  if (existing.status === 'found' && existing.tags[OWNER_TAG] !== deployment.owner) {
    return problem(
      `The secret ${connection.name} was not made by this deployment. Give connectionSecret another name.`,
      false,
    );
  }
  const credentials = await credentialsOf(context, connection);
  if ('status' in credentials) return credentials;

  const value = canonical({ ...connection.details, ...credentials });
  const isCurrent = existing.status === 'found' && existing.value === value;
  const stored = isCurrent
    ? existing
    : await vault.set(connection.name, value, { [OWNER_TAG]: deployment.owner });
  if (stored.status === 'found') return { digest: digestOf(connection), version: stored.version };
  return stored.status === 'unknown' ? stored : problem('The vault did not take the secret.', true);
}

async function credentialsOf(
  { vault, availability }: Context,
  { id, cluster, password }: Connection,
): Promise<{ kubeconfig?: string; password?: string } | ReadFailure> {
  if (cluster !== undefined) {
    return availability.kubeconfig(id).then(
      (kubeconfig) => ({ kubeconfig }),
      (error: unknown) => problem(`The cluster's kubeconfig could not be read: ${messageOf(error)}`, true),
    );
  }
  if (!password) return {};
  const answer = await vault.get(password.secret, password.version);
  if (answer.status === 'found') return { password: answer.value };
  if (answer.status === 'unknown') return answer;
  return problem(
    `The password in ${password.secret} is lost, so it cannot be published. Put a new one there.`,
    false,
  );
}
