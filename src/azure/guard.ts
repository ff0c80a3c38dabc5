import { isAtOrBelow } from '../core/id.ts';
import type { ReadFailure } from '../core/live-result.ts';
import type { Arm, Progress } from '../reconcile/ports/arm.ts';

export interface Bounds {
  /** Subscription or group ids. Anything, if absent. */
  readonly scopes: readonly string[] | undefined;
  readonly mayWrite: boolean;
  /** The group that the app itself runs in. */
  readonly ownGroup?: string;
}

/** Keeps every request within bounds, whatever the code above asks for. */
export function guardArm(arm: Arm, { scopes, mayWrite, ownGroup }: Bounds): Arm {
  function whyOutOfBounds(path: string): string | undefined {
    if (path.split('/').some((segment) => segment === '.' || segment === '..'))
      return 'It is not a valid id.';
    if (ownGroup !== undefined && isAtOrBelow(path, ownGroup)) {
      return 'It is in the resource group of trueup itself, which trueup never manages. Use another group.';
    }
    if (scopes?.some((scope) => isAtOrBelow(path, scope)) ?? true) return undefined;
    return 'It lies outside TRUEUP_SCOPES. Add its subscription or group there, or correct the manifest.';
  }

  async function reading<T>(path: string, read: () => Promise<T>): Promise<T | ReadFailure> {
    const reason = whyOutOfBounds(path);
    return reason === undefined ? read() : { status: 'unknown', reason, transient: false };
  }

  async function writing(path: string, write: () => Promise<Progress>): Promise<Progress> {
    const message = mayWrite ? whyOutOfBounds(path) : 'Writes to Azure are switched off.';
    return message === undefined ? write() : { status: 'failed', failure: { class: 'final', message } };
  }

  return {
    get: (id, ...rest) => reading(id, () => arm.get(id, ...rest)),
    list: (collection, ...rest) => reading(collection, () => arm.list(collection, ...rest)),
    send: (id, ...rest) => writing(id, () => arm.send(id, ...rest)),
    restart: (id, ...rest) => writing(id, () => arm.restart(id, ...rest)),
    poll: (operation) => arm.poll(operation),
  };
}
