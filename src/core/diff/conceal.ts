import type { Path } from '../json/path.ts';
import { canonical, type Json } from '../json/value.ts';
import { isSecretRef } from '../resource.ts';
import type { Shape } from '../schema/rules.ts';
import { isPastedSecret, mayBeSecret } from '../schema/secrecy.ts';
import { rewriteValue, UNKNOWN } from '../schema/walk.ts';

interface Shown extends Readonly<Record<'desired' | 'applied' | 'live', Json | undefined>> {
  readonly shape: Shape;
  readonly path: Path;
}

function secretNamesIn(value: Json | undefined): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]: [string, Json]) =>
    isSecretRef(inner) ? [key] : secretNamesIn(inner),
  );
}

/** Tells whether a live text, somewhere below `path`, may be a secret. Some services answer with theirs in full. */
export function secretTest({ path, desired, applied }: Omit<Shown, 'shape' | 'live'>) {
  const declared = [desired, applied];
  const names = new Set(declared.flatMap(secretNamesIn));
  return (below: Path, text: string): boolean =>
    declared.some(isSecretRef) ||
    below.some((segment) => typeof segment !== 'object' && names.has(String(segment))) ||
    mayBeSecret([...path, ...below], text);
}

/** A live value as a plan may show it. */
export function concealed({ shape, live, ...declared }: Shown): Json | undefined {
  const isSecret = secretTest(declared);
  return (
    live &&
    rewriteValue(shape, live, (value, at, below) =>
      at.readOnly ? undefined : typeof value === 'string' && isSecret(below, value) ? '(secret)' : value,
    )
  );
}

/** A profile knows which fields are secret, but not what somebody has pasted into a tag or a description. */
export const withoutSecrets = (
  path: Path,
  live: Json | undefined,
  isSecret = isPastedSecret,
): Json | undefined =>
  live &&
  rewriteValue(UNKNOWN, live, (value, _shape, below) =>
    typeof value === 'string' && isSecret([...path, ...below], value) ? '(secret)' : value,
  );

/** Whether any part of a value that a plan shows stands for a secret. */
export const isConcealed = (shown: Json | undefined): boolean =>
  /"\(secret[ )]/.test(canonical(shown ?? null));
