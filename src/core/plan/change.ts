import type { Json, JsonObject } from '../json/value.ts';

/** In rising order. `safe` is a claim that a rule makes, and `unrated` says that no rule knows the field. */
export const RISKS = ['safe', 'unrated', 'disruptive', 'restart', 'irreversible', 'destructive'] as const;
export type Risk = (typeof RISKS)[number];

export const highestRisk = (risks: readonly Risk[]): Risk =>
  RISKS.findLast((risk) => risks.includes(risk)) ?? 'safe';

export const isAtLeast = (risk: Risk, threshold: Risk): boolean =>
  RISKS.indexOf(risk) >= RISKS.indexOf(threshold);

/**
 * A way in which a difference may be only Azure's account of what it was sent. `hidden`: it shows no value.
 * `respelt`: in a common other spelling. `rewritten`: as something else, which only a read-back can vouch for.
 */
export interface Quirk {
  readonly is: 'hidden' | 'respelt' | 'rewritten';
  /** What was sent and what is shown, by which it is known again. */
  readonly signature: Json;
}

export interface Difference {
  readonly path: string;
  /** Absent when Azure has no value. */
  readonly from?: Json;
  /** Absent when the value is to be removed. */
  readonly to?: Json;
  readonly risk: Risk;
  /** It restarts something, besides a risk that is graver. */
  readonly restarts?: boolean;
  /** Git asks for what was last applied, so it is Azure that moved. */
  readonly drift?: boolean;
  /** Why Azure cannot make this change, and what to do instead. */
  readonly refusal?: string;
  /** Why Azure may refuse it, where that is not certain. */
  readonly warning?: string;
  /** In a create: one of the few values that tell what is being made. */
  readonly isNotable?: boolean;
  readonly quirk?: Quirk;
}

/**
 * A difference that is shown but not written: Azure would not keep the value (`ignored`), something keeps
 * changing it back (`contested`), Git asks that drift be left alone (`reported`) or be offered to it
 * (`proposed`), or it is an entry that someone has added (`undeclared`).
 */
export interface Unapplied extends Difference {
  readonly why: 'ignored' | 'contested' | 'reported' | 'proposed' | 'undeclared';
  /** The id of what was added, if that is a resource of its own. */
  readonly child?: string;
}

/** The difference that a child makes by being there although Git does not declare it. */
export const REAPPEARED: Difference = { path: '', from: '(exists)', risk: 'destructive', drift: true };

/** The difference that a resource makes by having been deleted in Azure. */
export const VANISHED: Difference = { path: '', to: '(exists)', risk: 'safe', drift: true };

/** What a write corrects that changes no field. */
export const FAILED_AGAIN: Difference = {
  path: 'properties.provisioningState',
  from: 'Failed',
  to: 'Succeeded',
  risk: 'safe',
  drift: true,
};

/** Stands among a change's fields for people to read, and is no part of any body. */
export const CONNECTION_SECRET = 'connectionSecret';

export interface Request {
  /** Where it goes, if not to the resource itself. */
  readonly id?: string;
  readonly method: 'PUT' | 'PATCH' | 'DELETE';
  readonly query?: Readonly<Record<string, string>>;
  /** Holds references in place of secrets. */
  readonly body?: JsonObject;
  readonly ifMatch?: string;
  /** Must not land on a resource that has appeared since it was read. */
  readonly createOnly?: boolean;
}

export type Action =
  'none' | 'adopt' | 'create' | 'update' | 'replace' | 'delete' | 'orphan' | 'blocked' | 'unknown';

export interface Change {
  readonly id: string;
  /** Its id in Azure, where that is another. */
  readonly address?: string;
  readonly kind: string;
  readonly action: Action;
  readonly risk: Risk;
  readonly reason?: string;
  readonly fields: readonly Difference[];
  readonly unapplied: readonly Unapplied[];
  /** Differences that are taken for Azure's quirks, and so for none. */
  readonly accepted?: readonly Difference[];
  /** Why it must wait for a person, whatever the policy. Completes "It needs approval because…". */
  readonly approvalNeeded?: string;
  /** Worth knowing, but no cause for a write. */
  readonly notes: readonly string[];
  /** The next thing to send. Absent while a value in it is not yet known. */
  readonly request?: Request;
  /** What happens in which order, if one request of its own does not do it. `request` is the first. */
  readonly steps?: readonly string[];
  /** One of those steps is a delete. */
  readonly deletesOnTheWay?: boolean;
  /** Present if `request` only leads up to the change, or tidies up after it: the fields that it writes. */
  readonly interim?: readonly Difference[];
  /** The body that Azure would have afterwards, less what it sets itself. */
  readonly result?: JsonObject;
}

export const restartsSomething = ({ risk, fields }: Change): boolean =>
  risk === 'restart' || fields.some((field) => field.risk === 'restart' || field.restarts);

/** It cannot be told, or cannot be done, so there is nothing to approve or to send. */
export const isUndecided = ({ action }: Change): boolean => action === 'unknown' || action === 'blocked';

export const isWrite = ({ action }: Pick<Change, 'action'>): boolean =>
  action === 'create' || action === 'update' || action === 'replace' || action === 'delete';
