import { createHash } from 'node:crypto';
import { idKey } from '../core/id.ts';
import { canonical } from '../core/json/value.ts';

export const digestOf = (value: unknown): string =>
  createHash('sha256').update(canonical(value)).digest('hex').slice(0, 32);

/** An ARM id holds characters that no table key may. */
export const keyOf = (id: string): string => digestOf(idKey(id));
