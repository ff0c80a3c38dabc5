import pLimit from 'p-limit';
import type { Ports } from '../context.ts';
import { DAY, isoTime } from '../time.ts';
import { digestOf } from '../../planning/digest.ts';
import { answersTo } from '../controls/names.ts';
import { noteCorrection } from '../notices/corrections.ts';
import type { Happening } from '../record/effects.ts';
import type { HistoryEvent } from '../store/rows.ts';
import { readBranch } from '../store/tables.ts';
import { NOBODY, peopleReader } from './people.ts';

const PAGE = 100;
/** A filter may match little. Then a page comes back short, with a cursor, rather than late. */
const MOST_ROWS_READ = 2000;
const MOST_FIELDS = 50;
const PURGED_AT_ONCE = 500;
const WRITES = ['create', 'update', 'delete', 'restart'];
const END_OF_TIME = 9_999_999_999_999;

const timeKey = (time: number) => String(END_OF_TIME - Math.floor(time)).padStart(13, '0');

/** The key follows from the content, so an event that a repeated step records again is there once. */
export async function recordEvent(
  ports: Ports,
  { time = ports.now(), undoes, ...rest }: Happening,
): Promise<void> {
  const { state, log } = ports;
  const value = { time, ...rest, fields: rest.fields?.slice(0, MOST_FIELDS) };
  const { event, detail, id, kind = '', commit } = value;
  if (undoes && id !== undefined) await noteCorrection(ports, { id, kind, commit, ...undoes }, time);
  log(event === 'failure' ? 'error' : 'info', [event, detail].filter(Boolean).join(': '), { id, commit });
  await state.history.put({
    key: `${timeKey(time)}-${digestOf(value).slice(0, 12)}`,
    value,
    etag: undefined,
  });
}

/** Such an event is the doing of someone in Azure, and not of the commit's author. */
export const isAboutDrift = (event: string): boolean =>
  ['correction', 'drift', 'proposal', 'decline'].includes(event);

export interface HistoryQuery {
  readonly resource?: string;
  readonly commit?: string;
  readonly event?: HistoryEvent['event'];
  readonly since?: number;
  readonly cursor?: string;
}

/** The newest first. `cursor` is null once there is no more. */
export async function readHistory(
  ports: Ports,
  { resource, commit, event: sort, since = 0, cursor = '' }: HistoryQuery,
) {
  const isWanted = ({ id, kind = '', ...event }: HistoryEvent) =>
    event.time >= since &&
    (commit === undefined || event.commit === commit) &&
    (sort === undefined || event.event === sort) &&
    (resource === undefined || (id !== undefined && answersTo({ id, kind }, resource)));
  const limit = (resource ?? commit ?? sort) === undefined ? PAGE + 1 : MOST_ROWS_READ;
  const rows = await ports.state.history.list({ after: cursor, limit });
  const wanted = rows.filter(({ value }) => isWanted(value));
  const page = wanted.slice(0, PAGE);
  const mayBeMore = rows.length === limit && (rows.at(-1)?.value.time ?? 0) >= since;
  const last = wanted.length > PAGE ? page.at(-1) : mayBeMore ? rows.at(-1) : undefined;

  // Who merged or pushed a commit is often learnt only after the commit's first writes.
  const people = peopleReader(ports);
  async function originOf({ event, by, commit, changedIn, time }: HistoryEvent) {
    if (isAboutDrift(event) || commit === undefined) return { ...NOBODY, by: by ?? null, pull: undefined };
    const pull = await people.pullOf(changedIn?.[0] ?? commit);
    if (changedIn) return { ...(await people.ofWrite(changedIn, time)), pull };
    // An older release's row has only the tip to go by.
    const isTips = event === 'rejection' || (WRITES.includes(event) && pull !== undefined);
    return { ...(isTips ? await people.ofCommit(commit, time) : { ...NOBODY, by: by ?? null }), pull };
  }
  const events = await Promise.all(
    page.map(async ({ value }) => {
      const { time, id = null, kind = null, event, commit = null, fields = [], detail = null } = value;
      const { pull = null, by, role, among } = await originOf(value);
      const shown = fields.map(({ path, from = null, to = null }) => ({ path, from, to }));
      return { time: isoTime(time), id, kind, event, commit, pull, by, role, among, fields: shown, detail };
    }),
  );
  return { events, cursor: last?.key ?? null };
}

export type History = Awaited<ReturnType<typeof readHistory>>;

/** Removes a batch of what is past the retention limit. The timer calls it, so it catches up. */
export async function purgeHistory({ state, now, deployment }: Ports): Promise<void> {
  const oldest = now() - deployment.historyDays * DAY;
  const expired = await state.history.list({ after: timeKey(oldest), limit: PURGED_AT_ONCE });
  if (expired.length === 0) return;
  await pLimit(8).map(expired, (row) => state.history.remove(row));
  const { commit, snapshot } = await readBranch(state);
  const { commit: active, places = {} } = (await state.snapshots.get(snapshot)) ?? {};
  const named = new Set([commit, active, ...Object.values(places).map(({ since }) => since)]);
  for (const table of [state.commits, state.provenance])
    for (const row of await table.list())
      if (row.value.time < oldest && !named.has(row.key)) await table.remove(row);
}
