import { guidOf, TENANT } from '../digest.ts';
import { badRequest } from '../http.ts';
import { at, type Body, bodyAt, type Json, numberAt, sameText, textAt, withValue } from '../json.ts';
import type { Write } from './model.ts';

// Rules that more than one provider has.

/** Gives each known value Azure's own spelling, and leaves the others alone. */
export function respell(body: Body, enums: Record<string, string[]>): Body {
  return Object.entries(enums).reduce((result, [path, values]) => {
    const known = values.find((value) => sameText(value, textAt(result, path)));
    return known ? withValue(result, path, known) : result;
  }, body);
}

function comparable(value: Json | undefined): string {
  const unordered = Array.isArray(value) ? value.map(comparable).sort() : value;
  return JSON.stringify(unordered ?? null).toLowerCase();
}

export const differs = (before: Body, after: Body, path: string) =>
  comparable(at(before, path)) !== comparable(at(after, path));

/** The first of `paths` that had a value and now has another. */
export const firstChanged = (before: Body | undefined, after: Body, paths: readonly string[]) =>
  before && paths.find((path) => at(before, path) !== undefined && differs(before, after, path));

export function checkRange(body: Body, path: string, [least, most]: [number, number], code: string): void {
  if (at(body, path) === undefined) return;
  const value = numberAt(body, path) ?? NaN;
  if (!Number.isInteger(value) || value < least || value > most) {
    throw badRequest(code, `'${path}' must be a whole number from ${least} to ${most}.`);
  }
}

/** Which of `If-Match` and `If-None-Match` does not hold, if any. */
export function failedPrecondition(
  headers: Record<string, string | undefined>,
  current: Body | undefined,
  etag: string | undefined,
): 'mismatch' | 'exists' | undefined {
  const expected = headers['if-match'];
  const bare = (tag: string | undefined) => tag?.replaceAll('"', '');
  if (expected && (!current || (expected !== '*' && bare(expected) !== bare(etag)))) return 'mismatch';
  return current && headers['if-none-match'] === '*' ? 'exists' : undefined;
}

/** A managed identity, with the ids that Entra would give it. */
export function withPrincipals({ id }: Write, body: Body): Body {
  const type = textAt(body, 'identity.type');
  if (!type || sameText(type, 'None')) return { ...body, identity: undefined };
  const assigned = Object.keys(bodyAt(body, 'identity.userAssignedIdentities')).map(
    (key) => [key, { principalId: guidOf(`principal ${key}`), clientId: guidOf(`client ${key}`) }] as const,
  );
  const principalId = textAt(body, 'identity.principalId') ?? guidOf(`principal ${id.key}`);
  const identity = {
    type,
    tenantId: textAt(body, 'identity.tenantId') ?? TENANT,
    principalId: /system/i.test(type) ? principalId : undefined,
    userAssignedIdentities: assigned.length > 0 ? Object.fromEntries(assigned) : undefined,
  };
  return { ...body, identity };
}
