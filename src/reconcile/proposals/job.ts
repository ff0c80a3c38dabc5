import { sameJson } from '../../core/json/value.ts';
import type { editorFor } from '../../manifest/edit/index.ts';
import { keyOf } from '../../planning/digest.ts';
import type { PullPorts } from '../context.ts';
import type { Delivery, Forge } from '../ports/forge.ts';
import type { Proposals } from '../ports/proposals.ts';
import type { Snapshot } from '../store/snapshots.ts';
import type { ProposalRow } from './rows.ts';
import type { Subject } from './subjects.ts';

/** What all that one message deals with have in common. */
export interface Run {
  readonly ports: PullPorts;
  readonly forge: Forge;
  readonly proposals: Proposals;
  /** Of the branch's tip. */
  readonly snapshot: Snapshot;
  readonly subjects: readonly Subject[];
  /** Loads the manifests when it is first called. */
  readonly editor: () => ReturnType<typeof editorFor>;
}

/** Ends a job because somebody else has moved its row, its branch or the tip. The next one starts from what it finds. */
export class Overtaken extends Error {}

type Undelivered = Exclude<Delivery, { outcome: 'delivered' }>;

/** Ends a job because the Git host has not taken a write. */
export class NotDelivered extends Error {
  constructor(readonly delivery: Undelivered) {
    super(delivery.reason);
  }
}

export function delivered<T extends { readonly outcome: 'delivered' | 'moved' }>(result: T | Undelivered): T {
  if (result.outcome === 'moved') throw new Overtaken();
  if ('reason' in result) throw new NotDelivered(result);
  return result;
}

export type Job = ReturnType<typeof jobFor>;

/** The work on one resource's pull request. It can outlast the mutex, so it ends once anyone else has written its row. */
export function jobFor(run: Run, subject: Subject) {
  const table = run.ports.state.proposals;
  const { id, kind } = subject;
  let stored = subject.row;
  return {
    ...run,
    subject,
    row: (): ProposalRow => stored?.value ?? { id, kind },
    hasWritten: () => stored?.etag !== subject.row?.etag,
    async save(changes: Partial<ProposalRow>): Promise<void> {
      const value = { id, kind, ...stored?.value, ...changes };
      if (stored && sameJson(value, stored.value)) return;
      const saved = await table.put({ key: keyOf(id), value, etag: stored?.etag });
      if (!saved) throw new Overtaken();
      stored = saved;
    },
    async remove(): Promise<void> {
      if (stored && !(await table.remove(stored))) throw new Overtaken();
      stored = undefined;
    },
  };
}

/** Whether the records speak of the branch as it is now. */
export const isAtTip = async ({ source, deployment }: PullPorts, { commit }: Snapshot): Promise<boolean> =>
  (await source.tip(`refs/heads/${deployment.branch}`)) === commit;
