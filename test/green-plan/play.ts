import { resume } from '../../src/reconcile/controls/pauses.ts';
import { createDice } from '../support/dice.ts';
import { pullWorld } from '../support/pulls.ts';
import { isTakenByHand } from './by-hand.ts';
import { readComment } from './comment.ts';
import { ANSWERS, EDITS } from './edits.ts';
import { copyOf, createEstate, filesFor, idAtLine, labelOf, SPARE_SECRET } from './estate.ts';
import { drawGovernance, GOVERNANCE } from './governance/index.ts';
import { hide } from './governance/lies.ts';
import { getsRoundALock } from './governance/locks.ts';
import { tagAll } from './governance/policies.ts';
import { judge } from './oracle.ts';
import { aftermath, differences, linesOf } from './story.ts';
import { IN_THE_PORTAL, ON_THE_BRANCH, PAUSES } from './troubles.ts';
import { createWitness, shortId, snapshotOf } from './witness.ts';
import { attempt } from './workbench.ts';

export const MOVES = {
  branch: ON_THE_BRANCH,
  portal: IN_THE_PORTAL,
  pause: PAUSES,
  tick: { 'the timer runs': ({ world }) => world.tick() },
  answer: ANSWERS,
  edit: EDITS,
  ...GOVERNANCE,
};

/** Seeds take turns at the edits, so that any hundred in a row try them all. */
const mainEditOf = (seed) => Object.keys(EDITS)[seed % Object.keys(EDITS).length];

/** The moves of a seed. Each has dice of its own, so that one can be left out and the others stay as they are. */
export function movesOf(seed) {
  const dice = createDice(seed);
  const isTroubled = dice.chance(0.5);
  const some = (odds, type) => (isTroubled && dice.chance(odds) ? [{ type }] : []);
  const branch = some(0.45, 'branch');
  const moves = [
    ...branch,
    ...some(0.6, 'portal'),
    ...some(0.15, 'portal'),
    ...some(0.25, 'pause'),
    ...some(0.6, 'tick'),
    ...(branch.length > 0 ? some(0.4, 'answer') : []),
    { type: 'edit', name: mainEditOf(seed) },
    ...Array.from({ length: dice.pick([0, 0, 0, 1, 1, 2, 3]) }, () => ({ type: 'edit' })),
    ...drawGovernance(dice, mainEditOf(seed)),
  ];
  return moves.map((move, position) => ({ ...move, seed: seed * 100 + position + 1 }));
}

export async function estateOf(seed) {
  const dice = createDice(seed * 100);
  for (;;) {
    const estate = createEstate(dice);
    if (await attempt(EDITS[mainEditOf(seed)], copyOf(estate), dice)) return estate;
  }
}

/** Draws until something applies to the estate, and returns its name. */
export async function make(move, estate, tools) {
  const dice = createDice(move.seed);
  const draw = () => dice.pick(Object.keys(MOVES[move.type]));
  let name = move.name ?? draw();
  for (let draws = 0; draws < (move.type in GOVERNANCE ? 20 : 1000); draws++, name = draw())
    if (await attempt(MOVES[move.type][name], estate, dice, tools)) return name;
  return 'nothing is left to do it to';
}

/** What Azure enforces on a write. */
const ENFORCED = ['lock', 'denial', 'quota', 'size', 'right'];

/** Whether Azure takes every write of the same pull request, once the engine is told that nothing is in its way. */
async function isTakenUnasked(seed, options) {
  const { isGreen, facts, periods } = await play(seed, { ...options, hidden: ENFORCED });
  if (!isGreen) return undefined;
  if (getsRoundALock(facts.locks, periods.merge.before, periods.resume.after)) return false;
  return ![...periods.merge.writes, ...periods.resume.writes].some(({ error }) => error);
}

/**
 * One estate, its troubles, a pull request and its merge. `hidden` names the kinds of governance that the engine is
 * lied to about. `sabotage` may interfere just before the merge.
 */
export async function play(seed, { moves = movesOf(seed), hidden = [], sabotage } = {}) {
  const estate = await estateOf(seed);
  if (moves.some(({ type }) => type in GOVERNANCE)) tagAll(estate);
  const original = copyOf(estate);
  const { world, open } = await pullWorld(filesFor({ ...estate, settings: {} }));
  // A policy would hold up the first peerings and links, so it comes after them.
  if (estate.settings.policy) await world.converge(filesFor(estate));
  const { azure } = world;
  azure.secrets.set(SPARE_SECRET, 'A-spare-password-1');
  const witness = createWitness(world);
  hide(world, hidden);
  const troubles = { due: [], paused: [], rules: [], locks: [], undrifted: undefined };
  const push = () => world.push(filesFor(estate));
  const tools = { ...troubles, world, azure, original, push, refuse: witness.refuse };

  const done = [];
  const story = [`estate${estate.isInline ? ', inline' : ''}: ${estate.manifests.map(labelOf).join(' ')}`];
  let base;
  for (const move of moves) {
    const [before, told] = [linesOf(estate), []];
    if (move.type === 'answer' || move.type === 'edit') base ??= copyOf(estate);
    const pushBase = () => world.push(filesFor(base));
    const tell = (line) => told.push(`    ${line}`);
    if (move.type === 'portal') troubles.undrifted ??= snapshotOf(azure);
    done.push(await make(move, estate, { ...tools, base, pushBase, tell }));
    story.push(`${move.type}: ${done.at(-1)}`, ...told, ...differences(before, linesOf(estate)));
  }
  // A pause asks for a sync, which must not correct drift between the comment and the merge.
  if (troubles.paused.length > 0) await world.run();
  story.push(...troubles.paused.map((id) => `paused: ${shortId(id)}`));

  const files = filesFor(estate);
  const pull = await open(files);
  const read = () => readComment(pull.text(), (line) => idAtLine(files, line));
  const { approvals } = read();
  if (approvals.length > 0) await pull.say('maintainer', approvals.join('\n'));
  const comment = pull.text();
  const { state, description } = pull.status();
  const facts = { ...read(), comment, approvals, ...troubles };
  story.push(`trueup/plan: ${state}, ${description}`);

  // A red one is merged too, to see whether it was red for a reason.
  sabotage?.(world);
  const periods = {
    merge: await witness.watch(() => pull.merge()),
    resume: await witness.watch(async () => {
      if (troubles.paused.length > 0) await resume(world.context, {});
      await world.run();
    }),
    later: await witness.watch(() => world.tick()),
  };
  const status = await world.status();
  story.push(...aftermath(periods, status));

  const isGreen = state === 'success';
  const isCalm = !moves.some(({ type }) => type === 'branch' || type === 'portal');
  const isStoppedBy = (...kinds) => !isGreen && kinds.some((kind) => facts.obstacles.includes(kind));
  // Whoever works by hand has every right and no rules, and sends neither joint writes nor steps.
  const isTaken =
    !isGreen && isCalm && !isStoppedBy('right', 'rule', 'denied detour')
      ? isTakenByHand(azure, original, estate)
      : undefined;
  const isNeedless =
    hidden.length === 0 && isStoppedBy(...ENFORCED)
      ? await isTakenUnasked(seed, { moves, sabotage })
      : undefined;
  // Azure refuses it in the order of the plan, but the rest of it may go ahead and free that quota.
  const isFreedLater = isStoppedBy('quota') && isNeedless === false;
  const unless = (holds, promise) => (holds ? [] : [{ promise, detail: description }]);
  // Which of a refused write's values Azure minded, nobody can tell. The comment must then quote the refusal.
  const isWarned =
    isGreen &&
    comment.includes('An earlier write has failed') &&
    [periods.merge, periods.resume].flatMap(({ writes }) => writes).some(({ isPoisoned }) => isPoisoned);
  const violations = isWarned
    ? []
    : isGreen
      ? [
          ...judge(periods, facts),
          ...unless(!isCalm || status.state === 'success', 'a green plan ends green'),
        ]
      : [
          ...unless(status.state !== 'success' || isFreedLater, 'a red plan does not apply'),
          ...unless(!isTaken, 'Azure refuses a red plan too'),
          ...unless(!isNeedless, 'Azure refuses what governance is said to stop'),
        ];
  return { isGreen, isWarned, isTaken, isNeedless, done, facts, approvals, periods, violations, story };
}

const kindOf = ({ promise, detail }) => `${promise} ${/"code":"(\w+)"/.exec(detail)?.[1]}`;

/** Leaves out every move without which the seed's first violation still happens. */
export async function shrink(seed) {
  let moves = movesOf(seed);
  let smallest = await play(seed);
  const kind = kindOf(smallest.violations[0]);
  for (const move of movesOf(seed)) {
    const fewer = moves.filter((each) => each.seed !== move.seed);
    if (!fewer.some(({ type }) => type === 'edit' || type === 'answer')) continue;
    const run = await play(seed, { moves: fewer });
    if (run.violations.map(kindOf).includes(kind)) [moves, smallest] = [fewer, run];
  }
  return smallest;
}
