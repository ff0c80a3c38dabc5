import { sameJson } from '../../core/json/value.ts';
import { noticeTables } from '../notices/rows.ts';
import type { Store, Stored, Table } from '../ports/store.ts';
import { proposalTables } from '../proposals/rows.ts';
import type { ResourceRecord } from '../record/state.ts';
import type * as Rows from './rows.ts';
import { createSnapshots } from './snapshots.ts';
import { FORMATS } from './upgrade.ts';

/** The names in quotes are stored, and so never change. */
export function openState(store: Store) {
  return {
    branch: store.table<Rows.BranchState>('head', FORMATS.branch),
    resources: store.table<ResourceRecord>('resources', FORMATS.resources),
    recheck: store.table<Rows.Recheck>('recheck'),
    writeLocks: store.table<Rows.WriteLock>('lanes'),
    approvals: store.table<Rows.Approval>('approvals'),
    pulls: store.table<Rows.PullRecord>('pulls', FORMATS.pulls),
    mergeGroups: store.table<Rows.MergeGroupRecord>('merge-groups'),
    pauses: store.table<Rows.Pause>('pauses'),
    history: store.table<Rows.HistoryEvent>('history', FORMATS.reports),
    commits: store.table<Rows.SeenCommit>('commits', FORMATS.reports),
    provenance: store.table<Rows.Provenance>('provenance'),
    visibility: store.table<Rows.Visibility>('visibility'),
    keys: store.table<{ readonly key: string }>('keys'),
    outbox: store.table<Rows.OutboxItem>('announcements', FORMATS.reports),
    /** Such as the end of a mutex, or the timer's last run. */
    timestamps: store.table<{ readonly time: number }>('marks'),
    ...noticeTables(store),
    ...proposalTables(store),
    snapshots: createSnapshots(store.archive('snapshots', FORMATS.snapshots)),
  };
}

export type Tables = ReturnType<typeof openState>;

const BRANCH = 'head';
const UNSEEN: Rows.BranchState = { diagnostics: [] };

export const readBranch = async ({ branch }: Tables): Promise<Rows.BranchState> =>
  (await branch.get(BRANCH))?.value ?? UNSEEN;

export async function changeBranch(
  { branch }: Tables,
  change: (state: Rows.BranchState) => Rows.BranchState,
): Promise<Rows.BranchState> {
  return (await modify(branch, BRANCH, (state = UNSEEN) => change(state)))?.value ?? UNSEEN;
}

/** The last commit without errors. */
export const readActiveSnapshot = async (state: Tables) =>
  state.snapshots.get((await readBranch(state)).snapshot);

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
