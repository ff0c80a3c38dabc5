import type { Correction, Notice, Topic } from '../../report/notices/model.ts';
import type { Store } from '../ports/store.ts';
import type { Deferred } from '../store/rows.ts';
import { FORMATS } from '../store/upgrade.ts';

// Everything in this file is stored.

/** One resource of an incident, or the manifests or the branch as a whole. */
export interface Member {
  /** Digests of what has been told of it. */
  readonly causes: readonly string[];
  /** Since when it has been well. */
  readonly wellSince?: number;
}

/** What one message has told of. */
export interface Incident {
  readonly topic: Topic;
  readonly commit?: string;
  readonly toldAt: number;
  /** Its members in a few words. */
  readonly subject: string;
  /** By case-folded id. */
  readonly members: Readonly<Record<string, Member>>;
  /** It was told while work went on, so the same may yet befall others. */
  readonly isEarly?: boolean;
  /** It came back soon after it had cleared. */
  readonly isFlapping?: boolean;
  readonly clearedAt?: number;
}

/** News that is kept back, in case there is more of it. */
export interface Gathering {
  readonly count: number;
  readonly first: number;
  readonly last: number;
}

/** One row, so that an incident and its message are stored together or not at all. */
export interface NoticeLog {
  readonly incidents: readonly Incident[];
  readonly gathering: Readonly<Partial<Record<Topic, Gathering>>>;
  /** The newest notices, oldest first. They are numbered, and `next` is the number that follows the last. */
  readonly notices: readonly Notice[];
  readonly next: number;
  /** By channel: the first number that is meant for it. */
  readonly starts: Readonly<Record<string, number>>;
}

/** Stored under a channel's name. */
export interface ChannelState {
  /** The number of the notice that it gets next. */
  readonly next: number;
  /** Of the address at which the rest was seen. */
  readonly addressTag: string;
  readonly deliveredAt?: number;
  readonly failure?: Required<Deferred> & {
    readonly reason: string;
    /** The next try leaves out all but the title and the link. */
    readonly isBriefNext?: boolean;
  };
}

export const noticeTables = (store: Store) => ({
  notices: store.table<NoticeLog>('notices', FORMATS.reports),
  channels: store.table<ChannelState>('channels'),
  /** Those that have yet to be told. A record that is synced again no longer shows them. */
  corrections: store.table<Correction & { readonly at: number }>('corrections'),
});
