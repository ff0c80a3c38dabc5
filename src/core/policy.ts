import { isAtLeast, RISKS, type Difference, type Risk } from './plan/change.ts';
import { formatPath } from './json/path.ts';
import { sameJson, sameText, type JsonObject } from './json/value.ts';
import type { Lifecycle } from './resource.ts';

export interface Policy {
  /** `force` also undoes a change made in Azure when that takes a restart, which `correct` holds. */
  readonly drift: Lifecycle['drift'] | 'force';
  readonly maxDeletes: number;
  /** How many pull requests for drift may be open. `DEFAULT_MAX_PROPOSALS`, unless given. */
  readonly maxProposals?: number;
  /** The lowest of these risks, and all above it, are held for approval. */
  readonly approve: readonly Risk[];
  /** Anyone with write access, unless given. */
  readonly approvers?: readonly string[];
  readonly allowAuthor: boolean;
  /** When a change may restart something. At any time, unless given. */
  readonly windows?: readonly Window[];
  readonly rules?: readonly Rule[];
}

/** In rising order. */
export const RULE_EFFECTS = ['warn', 'hold', 'deny'] as const;

export type Rule = {
  readonly name: string;
  /** In CEL. */
  readonly when: string;
  readonly then: (typeof RULE_EFFECTS)[number];
  readonly message: string;
  /** The variables that it reads. They are part of it, so that editing one is editing the rule. */
  readonly vars: JsonObject;
  /** The active policy does not have it. */
  readonly isNew?: boolean;
  /** It would take the place of a rule, and that is not approved yet. Taking it back loosens nothing. */
  readonly isProposed?: boolean;
};

export type Window = { readonly cron: string; readonly minutes: number; readonly timeZone: string };

export const DEFAULT_POLICY: Policy = { drift: 'correct', maxDeletes: 10, approve: [], allowAuthor: true };
export const DEFAULT_MAX_PROPOSALS = 10;

/** The lowest risk that is held, if any is. */
export const thresholdOf = ({ approve }: Policy): Risk | undefined =>
  RISKS.find((risk) => approve.includes(risk));

const settledRulesOf = ({ rules = [] }: Policy) => rules.filter(({ isProposed }) => !isProposed);

/** Nobody can tell which of two conditions is the stricter, so only the same one counts as kept. */
const keeps = (next: Rule, rule: Rule) =>
  sameJson([next.when, next.vars], [rule.when, rule.vars]) &&
  RULE_EFFECTS.indexOf(next.then) >= RULE_EFFECTS.indexOf(rule.then);

const weakenedRules = (current: Policy, { rules = [] }: Policy) =>
  settledRulesOf(current).filter((rule) => !rules.some((next) => keeps(next, rule)));

const addedRules = (current: Policy, { rules = [] }: Policy) =>
  rules.filter((next) => !settledRulesOf(current).some((rule) => keeps(next, rule)));

/** The new rule of its name. One that is gone may have been renamed to any. */
function successorsOf(rule: Rule, added: readonly Rule[]): readonly Rule[] {
  const namesakes = added.filter(({ name }) => name === rule.name);
  return namesakes.length > 0 ? namesakes : added;
}

/** An approval shows and covers what comes instead. */
function ruleEdits(rule: Rule, successors: readonly Rule[]): Difference[] {
  const at = ['policy', 'rules', { entry: rule.name }];
  const next = successors.find(({ name }) => name === rule.name);
  const instead = successors.length > 0 ? successors.map(({ message, ...rest }) => rest) : undefined;
  if (!next) return [{ path: formatPath(at), from: rule.when, to: instead, risk: 'disruptive' }];
  return (['when', 'vars', 'then'] as const)
    .filter((key) => !sameJson(rule[key], next[key]))
    .map((key) => ({ path: formatPath([...at, key]), from: rule[key], to: next[key], risk: 'disruptive' }));
}

/** Each way in which `next` lets through something that `current` would hold. */
export function loosenings(current: Policy, next: Policy): Difference[] {
  const mayApprove = (login: string) => current.approvers?.some((other) => sameText(other, login));
  const isKnownWindow = (window: Window) => current.windows?.some((other) => sameJson(other, window));
  const loosened = {
    maxDeletes: next.maxDeletes > current.maxDeletes,
    drift: next.drift === 'force' && current.drift !== 'force',
    approve: current.approve.some(
      (risk) => !isAtLeast(risk, thresholdOf(next) ?? 'destructive') || next.approve.length === 0,
    ),
    approvers: current.approvers !== undefined && !next.approvers?.every(mayApprove),
    allowAuthor: next.allowAuthor && !current.allowAuthor,
    windows: current.windows !== undefined && !next.windows?.every(isKnownWindow),
  };
  const settings = (['drift', 'maxDeletes', 'approve', 'approvers', 'allowAuthor', 'windows'] as const)
    .filter((field) => loosened[field])
    .map((key): Difference => ({
      path: `policy.${key}`,
      from: current[key],
      to: next[key],
      risk: 'disruptive',
    }));
  const added = addedRules(current, next);
  return [
    ...settings,
    ...weakenedRules(current, next).flatMap((rule) => ruleEdits(rule, successorsOf(rule, added))),
  ];
}

/** `next`, less whatever it would loosen. */
export function withoutLoosening(current: Policy, next: Policy): Policy {
  const loosened = new Set(loosenings(current, next).map(({ path }) => path));
  const [added, weakened] = [addedRules(current, next), weakenedRules(current, next)];
  const replaces = (rule: Rule) => weakened.some((old) => successorsOf(old, added).includes(rule));
  const marked = (rule: Rule) =>
    added.includes(rule) ? { ...rule, isNew: true, isProposed: replaces(rule) } : rule;
  const rules = [...weakened, ...(next.rules ?? []).map(marked)];
  return {
    ...next,
    ...(rules.length > 0 && { rules }),
    drift: loosened.has('policy.drift') ? 'correct' : next.drift,
    maxDeletes: Math.min(current.maxDeletes, next.maxDeletes),
    approve: loosened.has('policy.approve') ? current.approve : next.approve,
    approvers: loosened.has('policy.approvers') ? current.approvers : next.approvers,
    windows: loosened.has('policy.windows') ? current.windows : next.windows,
    allowAuthor: current.allowAuthor && next.allowAuthor,
  };
}
