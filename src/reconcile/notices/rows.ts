import type { Store } from '../ports/store.ts';

export const noticeTables = (store: Store) => (void store, {});
