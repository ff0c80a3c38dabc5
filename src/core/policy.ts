import { RISKS, type Difference, type Risk } from './plan/change.ts';
import { sameJson, sameText } from './json/value.ts';

export interface Policy {
  readonly drift: 'correct' | 'report';
  readonly maxDeletes: number;
  /** Risks held for approval, beside the changes that always are. */
  readonly approve: readonly Risk[];
  /** Anyone with write access, unless given. */
  readonly approvers?: readonly string[];
  readonly allowAuthor: boolean;
  /** When a change may restart something. At any time, unless given. */
  readonly windows?: readonly Window[];
}

export type Window = { readonly cron: string; readonly minutes: number; readonly timeZone: string };

export const DEFAULT_POLICY: Policy = { drift: 'correct', maxDeletes: 10, approve: [], allowAuthor: true };

/** Each way in which `next` lets through something that `current` would hold. */
export function loosenings(current: Policy, next: Policy): Difference[] {
  const mayApprove = (login: string) => current.approvers?.some((other) => sameText(other, login));
  const isKnownWindow = (window: Window) => current.windows?.some((other) => sameJson(other, window));
  const loosened = {
    maxDeletes: next.maxDeletes > current.maxDeletes,
    approve: current.approve.some((risk) => !next.approve.includes(risk)),
    approvers: current.approvers !== undefined && !next.approvers?.every(mayApprove),
    allowAuthor: next.allowAuthor && !current.allowAuthor,
    windows: current.windows !== undefined && !next.windows?.every(isKnownWindow),
  };
  return (['maxDeletes', 'approve', 'approvers', 'allowAuthor', 'windows'] as const)
    .filter((field) => loosened[field])
    .map((field) => ({ path: `policy.${field}`, from: current[field], to: next[field], risk: 'safe' }));
}

/** `next`, less whatever it would loosen. */
export function withoutLoosening(current: Policy, next: Policy): Policy {
  const loosened = new Set(loosenings(current, next).map(({ path }) => path));
  return {
    ...next,
    maxDeletes: Math.min(current.maxDeletes, next.maxDeletes),
    approve: RISKS.filter((risk) => current.approve.includes(risk) || next.approve.includes(risk)),
    approvers: loosened.has('policy.approvers') ? current.approvers : next.approvers,
    windows: loosened.has('policy.windows') ? current.windows : next.windows,
    allowAuthor: current.allowAuthor && next.allowAuthor,
  };
}
