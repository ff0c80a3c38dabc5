import { isError } from '../../core/diagnostic.ts';
import { ancestorsOf, idKey } from '../../core/id.ts';
import { sameJson } from '../../core/json/value.ts';
import { VANISHED } from '../../core/plan/change.ts';
import { indexById } from '../../core/plan/order.ts';
import { DEFAULT_MAX_PROPOSALS } from '../../core/policy.ts';
import type { Resource } from '../../core/resource.ts';
import { digestOf } from '../../planning/digest.ts';
import type { Ports } from '../context.ts';
import type { Stored } from '../ports/store.ts';
import { openOffersOf } from '../record/offers.ts';
import type { Offer, ResourceRecord } from '../record/state.ts';
import type { Summary } from '../status/summary.ts';
import type { BranchState } from '../store/rows.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { CLOCK_TOLERANCE } from '../time.ts';
import type { ProposalRow } from './rows.ts';

// Which resources should have a pull request, told from what is stored alone.

type Row = Stored<ProposalRow>;

/** A resource that has something to offer, or has had. */
export interface Subject {
  readonly id: string;
  readonly kind: string;
  /** Absent once it has left Git. */
  readonly resource?: Resource;
  readonly record?: ResourceRecord;
  readonly row?: Row;
  /** What its pull request should show. */
  readonly offers: readonly Offer[];
  /** It was deleted in Azure along with this one, whose pull request speaks for both. */
  readonly wentWith?: string;
  /** A digest of all that its pull request rests on. Absent while its record is about to change. */
  readonly input?: string;
}

export const isDeletion = ({ path }: Pick<Offer, 'path'>): boolean => path === VANISHED.path;

export const digestsOf = (offers: readonly Offer[]): string[] => offers.map(({ digest }) => digest).sort();

/** Git has asked for pull requests. Otherwise one is a courtesy, for what cannot be undone. */
export const isAsked = ({ resource }: Subject): boolean => resource?.lifecycle.drift === 'propose';

/** To merge the very same again would change nothing. */
export const isMergedAlready = ({ offers }: Subject, { pull }: Partial<ProposalRow> = {}): boolean =>
  pull?.state === 'merged' && sameJson(pull.shown, digestsOf(offers));

export const limitOf = ({ policy }: Snapshot): number => policy.maxProposals ?? DEFAULT_MAX_PROPOSALS;

/** How many more may be opened. One that fails to open keeps its place, so that a refusal is not met a thousand times. */
export const roomAmong = (rows: readonly Row[], snapshot: Snapshot): number =>
  limitOf(snapshot) - rows.filter(({ value }) => value.isOpening ?? value.pull?.state === 'open').length;

/** Why no pull request is opened, changed or taken for an answer at present. */
export function obstacleTo({ forge, deployment }: Ports<'forge'>, branch: BranchState): string | undefined {
  if (!forge) return 'TRUEUP_FORGE is none, so there is no Git host to open one on.';
  if (deployment.mode === 'observe') return 'TRUEUP_MODE is observe, so trueup writes no branch.';
  if (branch.diagnostics.some(isError)) return 'Nothing is proposed while the latest commit has errors.';
  return branch.unreachable && 'Nothing is proposed while the branch cannot be read.';
}

/** The oldest change first. */
export function subjectsOf({ snapshot, entries }: Summary, rows: readonly Row[]): Subject[] {
  const offering = entries.flatMap(({ row }) => (row?.value.offers ? row.value : []));
  if (!snapshot || offering.length + rows.length === 0) return [];
  const [entryOf, rowOf] = [indexById(entries), new Map(rows.map((row) => [idKey(row.value.id), row]))];
  const deleted = indexById(offering.filter(({ offers }) => offers?.some(isDeletion)));

  const named = [
    ...rows.map(({ value }) => value),
    ...offering.map(({ id, type: { kind } }) => ({ id, kind })),
  ];
  const subjects = [...indexById(named)].map(([key, { id, kind }]) => {
    const [entry, resource] = [entryOf.get(key), snapshot.find(id)];
    const record = entry?.row?.value;
    const wentWith = deleted.has(key)
      ? ancestorsOf(id).findLast((each) => deleted.has(idKey(each)))
      : undefined;
    const isStillOffered = ({ child }: Offer) => child === undefined || !snapshot.find(child);
    const offers = resource && wentWith === undefined ? openOffersOf(record).filter(isStillOffered) : [];
    // Without an entry it is synced.
    const isSettled =
      !entry || !resource || (record && snapshot.isCurrent(record) && record.state.is !== 'writing');
    const parts = [offers.length > 0 && snapshot.commit, offers, digestsOf(record?.offers ?? [])];
    const input = isSettled ? digestOf(parts) : undefined;
    return { id, kind, resource, record, row: rowOf.get(key), offers, wentWith, input };
  });
  const age = ({ offers }: Subject) => Math.min(Number.MAX_SAFE_INTEGER, ...offers.map(({ since }) => since));
  return subjects.sort((a, b) => age(a) - age(b) || a.id.localeCompare(b.id));
}

/** Those for which there is something to do now. */
export function dueSubjects(ports: Ports<'forge'>, summary: Summary, rows: readonly Row[]): Subject[] {
  const { branch, snapshot } = summary;
  if (!snapshot || branch.compared !== branch.snapshot || obstacleTo(ports, branch) !== undefined) return [];
  const changed = subjectsOf(summary, rows).filter(
    ({ input, row }) =>
      input !== undefined &&
      input !== row?.value.input &&
      (row?.value.notBefore ?? 0) - ports.now() <= CLOCK_TOLERANCE,
  );
  const fresh = changed.filter(({ row, offers }) => !row && offers.length > 0);
  return [...changed.filter(({ row }) => row), ...fresh.slice(0, Math.max(roomAmong(rows, snapshot), 0))];
}
