import { sameJson } from '../../core/json/value.ts';
import type { Store, Stored, Table } from '../ports/store.ts';
import type {
  Announcement,
  Approval,
  Head,
  HistoryEvent,
  Lane,
  Pause,
  Provenance,
  PullRecord,
  ResourceRecord,
} from './rows.ts';
import { createSnapshots } from './snapshots.ts';

export function openState(store: Store) {
  return {
    head: store.table<Head>('head'),
    resources: store.table<ResourceRecord>('resources'),
    lanes: store.table<Lane>('lanes'),
    approvals: store.table<Approval>('approvals'),
    pulls: store.table<PullRecord>('pulls'),
    pauses: store.table<Pause>('pauses'),
    history: store.table<HistoryEvent>('history'),
    provenance: store.table<Provenance>('provenance'),
    keys: store.table<{ readonly key: string }>('keys'),
    announcements: store.table<Announcement>('announcements'),
    /** Points in time: the end of a lock, the timer's last run. */
    marks: store.table<{ readonly time: number }>('marks'),
    snapshots: createSnapshots(store),
  };
}

export type State = ReturnType<typeof openState>;

const HEAD = 'head';

const NO_HEAD: Head = { diagnostics: [] };

export const readHead = async (state: State): Promise<Head> => (await state.head.get(HEAD))?.value ?? NO_HEAD;

export async function changeHead(state: State, change: (head: Head) => Head): Promise<Head> {
  return (await modify(state.head, HEAD, (head = NO_HEAD) => change(head)))?.value ?? NO_HEAD;
}

/** Reads, changes and writes a row until no other writer gets in between. Returning nothing leaves it as it is. */
export async function modify<T>(
  table: Table<T>,
  key: string,
  change: (value: T | undefined) => T | undefined,
): Promise<Stored<T> | undefined> {
  for (;;) {
    const row = await table.get(key);
    const value = change(row?.value);
    if (value === undefined) return undefined;
    if (row && sameJson(value, row.value)) return row;
    const saved = await table.put({ key, value, etag: row?.etag });
    if (saved) return saved;
  }
}
