import type { Request } from '../../core/plan/change.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { LiveResult, ReadFailure } from '../../core/live-result.ts';

/**
 * `absent`: the target or its container does not exist. `busy`: another operation is in the way.
 * `spreading`: what it names is new, and has not reached all of Azure. `in-use`: something still holds on to it.
 * `denied`: a role is missing, and may be on its way. `unregistered`: the subscription has not registered a provider.
 * `final`: the same request will fail again.
 */
export type FailureClass =
  | 'absent'
  | 'busy'
  | 'denied'
  | 'in-use'
  | 'spreading'
  | 'throttled'
  | 'transient'
  | 'unregistered'
  | 'final';

export interface Failure {
  /** The one command that ends it, for every resource that it befalls. */
  readonly cure?: string;
  readonly class: FailureClass;
  readonly message: string;
  readonly retryAfterSeconds?: number;
}

/** Enough to follow a long operation from any process. The URL is signed: keep it out of logs. */
export interface Operation {
  readonly url: string;
  readonly style: 'status' | 'location';
}

export type Progress =
  | { readonly status: 'done' }
  | { readonly status: 'running'; readonly operation: Operation; readonly retryAfterSeconds?: number }
  | { readonly status: 'failed'; readonly failure: Failure }
  /** No answer that says what became of the write. Only reading the resource can tell. */
  | { readonly status: 'uncertain'; readonly failure: Failure; readonly isAccepted?: boolean };

export const isAccepted = (progress: Progress): boolean =>
  progress.status !== 'uncertain' || progress.isAccepted === true;

export type Listing =
  | { readonly status: 'listed'; readonly items: readonly JsonObject[] }
  | { readonly status: 'absent' }
  | { readonly status: 'too-long' }
  | ReadFailure;

/** Azure Resource Manager. Every outcome is returned, and only a throttled list waits, to go on from its page. */
export interface ArmReader {
  readonly get: (id: string, apiVersion: string) => Promise<LiveResult>;
  readonly list: (
    collection: string,
    apiVersion: string,
    maxPages?: number,
    filter?: string,
  ) => Promise<Listing>;
  /** What Azure Policy would make of a write in this subscription or group. It is a POST, and changes nothing. */
  readonly checkPolicy: (scope: string, resourceDetails: JsonObject) => Promise<LiveResult>;
}

export type Turn = { readonly retryAfterSeconds: number } | { readonly end: () => void };

export interface Arm extends ArmReader {
  /** Whether Azure's limits have room for a step that makes such a request, and a few reads. It asks nobody. */
  takeTurn(id: string, kind: 'reads' | 'writes' | 'deletes'): Turn;
  send(id: string, apiVersion: string, request: Request): Promise<Progress>;
  restart(id: string, apiVersion: string): Promise<Progress>;
  poll(operation: Operation): Promise<Progress>;
}
