import { randomInt } from 'node:crypto';
import pLimit from 'p-limit';
import { kindOf } from '../../planning/catalog.ts';
import type { JsonObject } from '../../core/json/value.ts';
import { OWNER_TAG } from '../../core/plan/ownership.ts';
import { formatPath } from '../../core/json/path.ts';
import type { ReadFailure } from '../../core/live-result.ts';
import { isSecretRef, type Resource, type SecretRef } from '../../core/resource.ts';
import { rewriteBody, secretsIn } from '../../core/schema/walk.ts';
import type { Vault } from '../ports/vault.ts';

/** What the vault says of a secret, less its value. */
export type SecretVersion =
  { readonly status: 'found'; readonly version: string } | { readonly status: 'absent' } | ReadFailure;
export type SecretVersions = (ref: SecretRef) => SecretVersion | undefined;

const CONCURRENT_READS = 8;

const addressOf = ({ secret, version = '' }: SecretRef) => `${secret}/${version}`.toLowerCase();

export const secretRefsOf = (resource: Resource): SecretRef[] =>
  secretsIn(kindOf(resource).shape, resource.body).map(({ value }) => value);

/** Looks up every secret that these resources take or publish. */
export async function readSecretVersions(
  vault: Vault,
  resources: readonly Resource[],
): Promise<SecretVersions> {
  const refs = resources.flatMap((resource) => [
    ...secretRefsOf(resource),
    ...(resource.connectionSecret === undefined ? [] : [{ secret: resource.connectionSecret }]),
  ]);
  const distinct = new Map<string, SecretRef>(refs.map((ref) => [addressOf(ref), ref]));
  const answers = await pLimit(CONCURRENT_READS).map(
    distinct,
    async ([address, ref]): Promise<[string, SecretVersion]> => {
      const answer = await vault.get(ref.secret, ref.version);
      return [address, answer.status === 'found' ? { status: 'found', version: answer.version } : answer];
    },
  );
  const versions = new Map(answers);
  return (ref) => versions.get(addressOf(ref));
}

export interface Pinned {
  readonly resource: Resource;
  readonly missing: readonly SecretRef[];
  readonly unread?: ReadFailure;
}

/** Ties each secret to its present version. One that is missing stands as it was applied, and causes no write. */
export function pinSecrets(
  resource: Resource,
  applied: Resource | undefined,
  versions: SecretVersions | undefined,
): Pinned {
  const { shape } = kindOf(resource);
  if (!versions || secretRefsOf(resource).length === 0) return { resource, missing: [] };
  const before = new Map(
    secretsIn(shape, applied?.body ?? {}).map(({ path, value }) => [formatPath(path), value]),
  );
  const missing: SecretRef[] = [];
  let unread: ReadFailure | undefined;
  const body = rewriteBody(shape, resource.body, (value, at, path) => {
    if (!at.secret || !isSecretRef(value)) return value;
    const answer = versions(value);
    if (answer?.status === 'found') return { ...value, version: answer.version };
    if (answer?.status === 'unknown') unread = answer;
    else missing.push(value);
    return before.get(formatPath(path)) ?? value;
  });
  return { resource: { ...resource, body }, missing, unread };
}

export function missingForCreate(missing: readonly SecretRef[]): string | undefined {
  const names = missing.filter(({ generate }) => !generate).map(({ secret }) => secret);
  if (names.length === 0) return undefined;
  return `The secret ${names.join(', ')} is not in the vault. Put it there, or add generate: true.`;
}

const CHARACTER_CLASSES = ['ABCDEFGHJKLMNPQRSTUVWXYZ', 'abcdefghijkmnopqrstuvwxyz', '23456789', '-_'];
const PASSWORD_LENGTH = 32;

/** From all four classes that Azure counts, and safe in a URL or a shell. */
function generatePassword(): string {
  const pick = (characters: string) => characters.charAt(randomInt(characters.length));
  const rest = Array.from({ length: PASSWORD_LENGTH - CHARACTER_CLASSES.length }, () =>
    pick(CHARACTER_CLASSES.join('')),
  );
  return [...CHARACTER_CLASSES.map(pick), ...rest].join('');
}

/** Stores a password before anything is created with it, so that a crash cannot lose it. */
export async function generateSecrets(
  vault: Vault,
  refs: readonly SecretRef[],
  owner: string,
): Promise<ReadFailure | undefined> {
  for (const { secret } of refs) {
    const answer = await vault.set(secret, generatePassword(), { [OWNER_TAG]: owner });
    if (answer.status === 'unknown') return answer;
  }
  return undefined;
}

export interface Revealed {
  /** The request with values in place of references. It must go nowhere but to Azure. */
  readonly reveal: (body: JsonObject) => JsonObject;
  /** Azure's errors sometimes quote the request. */
  readonly scrub: (text: string) => string;
}

export async function revealSecrets(
  vault: Vault,
  kind: string,
  body: JsonObject,
): Promise<Revealed | ReadFailure> {
  const { shape } = kindOf({ kind });
  const values = new Map<string, string>();
  for (const { value: ref } of secretsIn(shape, body)) {
    const answer = await vault.get(ref.secret, ref.version);
    if (answer.status === 'unknown') return answer;
    if (answer.status === 'absent') {
      return {
        status: 'unknown',
        reason: `The secret ${ref.secret} is no longer in the vault.`,
        transient: true,
      };
    }
    values.set(addressOf(ref), answer.value);
  }
  const spellings = [...values.values()]
    .filter(Boolean)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]);
  return {
    reveal: (request) =>
      rewriteBody(shape, request, (value, at) =>
        at.secret && isSecretRef(value) ? values.get(addressOf(value)) : value,
      ),
    scrub: (text) => spellings.reduce((scrubbed, secret) => scrubbed.replaceAll(secret, '(secret)'), text),
  };
}
