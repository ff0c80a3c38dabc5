import { groupOf, isAtOrBelow, scopeOf, subscriptionOf, topLevelOf } from '../core/id.ts';
import type { ReadFailure } from '../core/live-result.ts';
import type { Arm, Progress } from '../reconcile/ports/arm.ts';

export const TENANT = '/';

/** Writing this moves a subscription, and so changes what it inherits. */
const MEMBERSHIP = /^\/providers\/Microsoft\.Management\/managementGroups\/[^/]+(\/subscriptions\/[^/]+)/i;

const PROVIDER =
  /^\/subscriptions\/[^/]+\/providers\/\w[\w.]*(\/skus|\/locations\/\w+\/(usages|capabilities))?$/i;

/** By the id alone, so neither the tenant nor a management group brings a subscription in. */
export const isInScope = (id: string, scope: string): boolean =>
  scope === TENANT ? isAtOrBelow(id, '/providers') : isAtOrBelow(id, scope);

/** What to add to the scopes for an id that they do not cover. */
export function scopeLackedBy(id: string, scopes: readonly string[]): string | undefined {
  const isOutside = (each: string) => !scopes.some((scope) => isInScope(each, scope));
  if (isOutside(id)) return groupOf(id) || subscriptionOf(id) || (scopeOf(id) ?? topLevelOf(id));
  const [, member] = MEMBERSHIP.exec(id) ?? [];
  return member !== undefined && isOutside(member) ? member : undefined;
}

export interface Bounds {
  /** Ids, or `TENANT`. Anything, if absent. */
  readonly scopes: readonly string[] | undefined;
  readonly mayWrite: boolean;
  /** The group that the app itself runs in. */
  readonly ownGroup?: string;
}

/** Keeps every request within bounds, whatever the code above asks for. */
export function guardArm(arm: Arm, { scopes, mayWrite, ownGroup }: Bounds): Arm {
  function whyOutOfBounds(path: string): string | undefined {
    if (!path.startsWith('/') || /\/\.{0,2}(\/|$)/.test(path)) return 'It is not a valid id.';
    if (ownGroup !== undefined && isAtOrBelow(path, ownGroup)) {
      return 'It is in the resource group of trueup itself, which trueup never manages. Use another group.';
    }
    const lacked = scopes && scopeLackedBy(path, scopes);
    if (lacked === undefined) return undefined;
    return `It lies outside TRUEUP_SCOPES. Add ${lacked} there, or correct the manifest.`;
  }

  /** What a subscription says of a provider, its sizes and its quotas holds for every scope in it, and tells of no resource. */
  const isProviderOfScope = (path: string) =>
    PROVIDER.test(path) && scopes?.some((scope) => isAtOrBelow(scope, subscriptionOf(path)));

  async function reading<T>(path: string, read: () => Promise<T>): Promise<T | ReadFailure> {
    const reason = isProviderOfScope(path) ? undefined : whyOutOfBounds(path);
    return reason === undefined ? read() : { status: 'unknown', reason, transient: false };
  }

  async function writing(path: string, write: () => Promise<Progress>): Promise<Progress> {
    const message = mayWrite ? whyOutOfBounds(path) : 'Writes to Azure are switched off.';
    return message === undefined ? write() : { status: 'failed', failure: { class: 'final', message } };
  }

  return {
    get: (id, ...rest) => reading(id, () => arm.get(id, ...rest)),
    checkPolicy: (scope, ...rest) => reading(scope, () => arm.checkPolicy(scope, ...rest)),
    list: (collection, ...rest) => reading(collection, () => arm.list(collection, ...rest)),
    send: (id, ...rest) => writing(id, () => arm.send(id, ...rest)),
    restart: (id, ...rest) => writing(id, () => arm.restart(id, ...rest)),
    takeTurn: (...values) => arm.takeTurn(...values),
    poll: (operation) => arm.poll(operation),
  };
}
