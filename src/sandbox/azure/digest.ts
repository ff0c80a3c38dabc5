import { createHash } from 'node:crypto';

/** Hex digits that look random and are the same on every run. */
export const digest = (seed: string) => createHash('sha256').update(seed).digest('hex');

export const guidOf = (seed: string) =>
  digest(seed).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');

export const TENANT = '00000000-0000-0000-0000-000000000000';
