import { formatPath } from '../../core/json/path.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { Shape } from '../../core/schema/rules.ts';
import { mayBeSecret } from '../../core/schema/secrecy.ts';
import { rewriteBody } from '../../core/schema/walk.ts';
import { isCredential } from '../export/secrets.ts';
import { NotEditable } from './refusal.ts';

export const SECRET =
  'It may hold a secret, and none is written to Git. If it does, put that in Key Vault and write { secret: name }.';

/** Unless Git has had it there all along. A plan shows `(secret)` for what it conceals. */
export function refuseSecrets(shape: Shape, body: JsonObject, declared: JsonObject = {}): void {
  function secretsIn(side: JsonObject): string[] {
    const found: string[] = [];
    rewriteBody(shape, side, (value, at, path) => {
      const isText = typeof value === 'string' && !('enum' in at) && at.secret !== false;
      const isSecret = isText && (/^\(secret\b/.test(value) || mayBeSecret(path, value));
      if (isSecret || (typeof value !== 'object' && isCredential(value, at, path)))
        found.push(`${formatPath(path.filter((segment) => typeof segment !== 'number'))} ${String(value)}`);
      return value;
    });
    return found;
  }
  const known = new Set(secretsIn(declared));
  if (secretsIn(body).some((each) => !known.has(each))) throw new NotEditable(SECRET);
}
