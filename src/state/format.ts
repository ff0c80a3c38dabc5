import type { Format } from '../reconcile/ports/store.ts';

export const FIRST_FORMAT = { version: 1, upgrade: (value: never) => value };

/** A stored value in today's format. One that a later release wrote is refused, rather than misread. */
export function unpack<T>({ version, upgrade }: Format<T>, stored: number, text: string): T {
  if (stored === version) return JSON.parse(text) as T;
  if (stored < version) return upgrade(JSON.parse(text) as never, stored);
  throw new Error(
    `The stored state has format ${stored}, and this release reads up to ${version}. Deploy the newer release again.`,
  );
}
