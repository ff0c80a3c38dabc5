import { nameOf } from '../../core/id.ts';
import { isList, valueAt, withValue, type Json } from '../../core/json/value.ts';
import { formatPath, type Path } from '../../core/json/path.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { isMasked, isSecretText } from '../../core/schema/secrecy.ts';
import { rewriteBody, shapeAt, shapeBelow } from '../../core/schema/walk.ts';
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
      const isSecret = shapeAt(live.resourceType.shape, ['properties', ...field.split('.')]).secret;
      if (!isSecret || valueAt(body, `properties.${beside}`) === undefined) continue;
      const secret = unique(`${slug(nameOf(live.id))}-${suffix}`);
      secrets.push(secret);
      body = withValue(body, `properties.${field}`, { secret });
    }
    return { ...live, body };
  });
  return { resources, secrets };
}

const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s]+@/;

export function isCredential(value: Json, shape: Shape, path: Path): boolean {
  if (isList(value))
    return value.some((entry, at) => isCredential(entry, shapeBelow(shape, at), [...path, at]));
  const isText = typeof value === 'string' ? !('enum' in shape) : shape.type === 'any';
  if (!isText || (typeof value !== 'string' && typeof value !== 'number')) return false;
  const text = String(value);
  const isSecret =
    (shape.secret !== false && isSecretText(path, text)) || (shape.cautious && isMasked(path, text));
  return isSecret || URL_WITH_PASSWORD.test(text);
}

/** Some services show a secret, or stars in its place. A plain list goes whole, since Git would own all of it. */
export function withoutCredentials(live: Live, omit: (omission: Omission) => void): Live {
  const body = rewriteBody(live.resourceType.shape, live.body, (value, shape, path) => {
    if (!isCredential(value, shape, path)) return value;
    omit({ id: live.id, reason: `${formatPath(path)} is left out: it holds a password or another secret.` });
    return undefined;
  });
  return { ...live, body };
}
