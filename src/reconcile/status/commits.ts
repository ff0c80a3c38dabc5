import { describeLine, type Diagnostic } from '../../core/diagnostic.ts';
import { memoize } from '../../core/memoize.ts';
import { plural } from '../../report/describe.ts';
import type { Commit } from '../../report/status/model.ts';
import type { Ports } from '../context.ts';
import type { Revision } from '../ports/source.ts';
import type { Arrival } from '../store/rows.ts';
import { modify, readBranch } from '../store/tables.ts';
import { recordEvent } from './history.ts';

const MOST_ERRORS = 20;

/** Keeps what a person will ask of a commit after the branch has moved on. */
export async function rememberCommit(
  ports: Ports<'source'>,
  { commit, subject, author }: Revision,
  errors: readonly Diagnostic[],
): Promise<void> {
  const [first] = errors;
  const [parent] = (await ports.source.history(commit, 1)).parents.get(commit) ?? [];
  const { commit: tip, snapshot } = await readBranch(ports.state);
  const arrival = { time: ports.now(), from: (await ports.state.snapshots.get(snapshot))?.commit };
  // It is read again after a crash or a new release, which is no arrival.
  const isKnown = (last: Arrival) => commit === tip || last.from === arrival.from;
  const withArrival = (all: readonly Arrival[] = []) =>
    all.slice(-1).some(isKnown) || commit === arrival.from ? all : [...all, arrival];
  const row = await modify(ports.state.commits, commit, (known) => ({
    subject,
    author,
    parent,
    arrivals: withArrival(known?.arrivals),
    errors: first && errors.slice(0, MOST_ERRORS),
    time: known?.time ?? ports.now(),
  }));
  if (!first) return;
  const detail = `${plural(errors.length, 'error')}, nothing applied. ${describeLine(first)} ${first.message}`;
  await recordEvent(ports, { time: row?.value.time, event: 'rejection', commit, detail });
}

/** Reads each commit once, however often it is asked for. */
export const commitReader = ({ state, forge }: Ports<'forge'>) =>
  memoize(async (id: string): Promise<Commit> => {
    const { subject, author } = (await state.commits.get(id))?.value ?? {};
    return { id, subject, author, url: forge?.commitUrl(id) };
  });
