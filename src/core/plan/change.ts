import type { Json, JsonObject } from '../json/value.ts';

/** In rising order. */
export const RISKS = ['safe', 'restart', 'irreversible', 'destructive'] as const;
export type Risk = (typeof RISKS)[number];

export const highestRisk = (risks: readonly Risk[]): Risk =>
  RISKS.findLast((risk) => risks.includes(risk)) ?? 'safe';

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
}

/**
 * A difference that is shown but not written: Azure would not keep the value (`ignored`), something keeps
 * changing it back (`contested`), or Git asks that drift be left alone (`reported`).
 */
export interface Unapplied extends Difference {
  readonly why: 'ignored' | 'contested' | 'reported';
}

/** The difference that a child makes by being there although Git does not declare it. */
export const REAPPEARED: Difference = { path: '', from: '(exists)', risk: 'destructive', drift: true };

/** What a write corrects that changes no field. */
export const FAILED_AGAIN: Difference = {
  path: 'properties.provisioningState',
  from: 'Failed',
  to: 'Succeeded',
  risk: 'safe',
  drift: true,
};

export interface Request {
  readonly method: 'PUT' | 'PATCH' | 'DELETE';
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
  readonly kind: string;
  readonly action: Action;
  readonly risk: Risk;
  readonly reason?: string;
  readonly fields: readonly Difference[];
  readonly unapplied: readonly Unapplied[];
  /** Worth knowing, but no cause for a write. */
  readonly notes: readonly string[];
  /** The next thing to send. Absent while a value in it is not yet known. */
  readonly request?: Request;
}

export const restartsSomething = ({ risk, fields }: Change): boolean =>
  risk === 'restart' || fields.some((field) => field.risk === 'restart' || field.restarts);

/** It cannot be told, or cannot be done, so there is nothing to approve or to send. */
export const isUndecided = ({ action }: Change): boolean => action === 'unknown' || action === 'blocked';

export const isWrite = ({ action }: Pick<Change, 'action'>): boolean =>
  action === 'create' || action === 'update' || action === 'replace' || action === 'delete';
