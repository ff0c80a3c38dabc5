import { nameOf } from '../core/id.ts';
import { valueAt, withValue } from '../core/json/value.ts';
import { formatPath } from '../core/json/path.ts';
import { rewriteBody } from '../core/schema/walk.ts';
import type { Live, Omission } from './live.ts';
import { slug, uniqueNames } from './names.ts';

/** Azure never shows a secret, but it shows the name that goes with one. */
const SECRETS = [
  { beside: 'administratorLogin', field: 'administratorLoginPassword', suffix: 'admin-password' },
  {
    beside: 'windowsProfile.adminUsername',
    field: 'windowsProfile.adminPassword',
    suffix: 'windows-password',
  },
  {
    beside: 'servicePrincipalProfile.clientId',
    field: 'servicePrincipalProfile.secret',
    suffix: 'client-secret',
  },
  { beside: 'aadProfile.serverAppID', field: 'aadProfile.serverAppSecret', suffix: 'server-app-secret' },
];

/** No reference asks for `generate`: a resource that exists keeps its secret, whatever the vault holds. */
export function withSecretRefs(tidied: readonly Live[]): { resources: Live[]; secrets: string[] } {
  const unique = uniqueNames();
  const secrets: string[] = [];
  const resources = tidied.map((live) => {
    let { body } = live;
    // A replica has its source's password.
    if (valueAt(body, 'properties.createMode') === 'Replica') return live;
    for (const { beside, field, suffix } of SECRETS) {
      if (valueAt(body, `properties.${beside}`) === undefined) continue;
      const secret = unique(`${slug(nameOf(live.id))}-${suffix}`);
      secrets.push(secret);
      body = withValue(body, `properties.${field}`, { secret });
    }
    return { ...live, body };
  });
  return { resources, secrets };
}

const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s]+@/;

/** Azure does show a password that is part of a URL, such as a proxy's. */
export function withoutCredentials(live: Live, omit: (omission: Omission) => void): Live {
  const body = rewriteBody(live.resourceType.shape, live.body, (value, _shape, path) => {
    if (typeof value !== 'string' || !URL_WITH_PASSWORD.test(value)) return value;
    omit({ id: live.id, reason: `${formatPath(path)} is left out: it holds a password.` });
    return undefined;
  });
  return { ...live, body };
}
