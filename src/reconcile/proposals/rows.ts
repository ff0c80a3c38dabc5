import type { Store } from '../ports/store.ts';

export const proposalTables = (store: Store) => (void store, {});
