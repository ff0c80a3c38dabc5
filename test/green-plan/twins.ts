import { labelOf } from '../../src/core/id.ts';
import { approve } from '../../src/reconcile/controls/approvals.ts';
import { resume } from '../../src/reconcile/controls/pauses.ts';
import { createDice } from '../support/dice.ts';
import { createWorld, MINUTE } from '../support/world.ts';
import { copyOf, filesFor, SPARE_SECRET } from './estate.ts';
import { GOVERNANCE } from './governance/index.ts';
import { tagAll } from './governance/policies.ts';
import { estateOf, make, movesOf } from './play.ts';
import { differences, linesOf } from './story.ts';
import { createWitness, shortId } from './witness.ts';

const LATER_COMMITS = 3;

function alwaysPlanAll({ context: { queue } }) {
  const { send } = queue;
  const isPartial = ({ type, cause }) => type === 'sync' && cause !== 'timer';
  queue.send = (message, ...rest) =>
    send(isPartial(message) ? { ...message, cause: 'resync' } : message, ...rest);
}

/** An orphan's reason is worded anew by whichever sync plans it next. */
const describe = ({ phase, fingerprint, reason, ...resource }) =>
  [
    labelOf(resource),
    phase,
    fingerprint,
    phase === 'orphaned' ? '' : reason?.replace(/\d{4}-\S+Z/g, ''),
  ].join(' ');

/** Pushes the moves of a seed, and then a few edits. Tells what was written, and how things stood, after each. */
export async function outcomesOf(seed, { isFull }) {
  const [estate, moves] = [await estateOf(seed), movesOf(seed)];
  if (moves.some(({ type }) => type in GOVERNANCE)) tagAll(estate);
  const world = createWorld();
  const { azure, context } = world;
  await world.converge(filesFor({ ...estate, settings: {} }));
  if (estate.settings.policy) await world.converge(filesFor(estate));
  if (isFull) alwaysPlanAll(world);
  azure.secrets.set(SPARE_SECRET, 'A-spare-password-1');
  const push = () => world.push(filesFor(estate));
  const [original, { refuse }] = [copyOf(estate), createWitness(world)];
  const tools = { due: [], paused: [], rules: [], locks: [], world, azure, original, push, refuse };

  const outcomes = [];
  async function watch(story, act) {
    const before = azure.writes().length;
    await act();
    await world.run({ horizon: 30 * MINUTE });
    const { state, resources } = await world.status();
    const sent = azure.writes().slice(before);
    const writes = [...new Set(sent.map(({ method, path }) => `${method} ${shortId(path)}`))].sort();
    const open = resources.filter(({ phase }) => phase !== 'synced');
    outcomes.push({ story, state, writes, open: open.map(describe).sort() });
    return open;
  }

  let base;
  const edits = Array.from({ length: LATER_COMMITS }, (_, at) => [
    { type: 'edit', seed: seed * 100 + 51 + at },
  ]);
  for (const commit of [moves, ...edits]) {
    const story = [];
    for (const move of commit) {
      const before = linesOf(estate);
      if (move.type === 'answer' || move.type === 'edit') base ??= copyOf(estate);
      const [pushBase, tell] = [() => world.push(filesFor(base)), (line) => story.push(line)];
      const name = await make(move, estate, { ...tools, base, pushBase, tell });
      story.push(`${move.type}: ${name}`, ...differences(before, linesOf(estate)));
    }
    // What was changed in Azure without an event is the timer's to find.
    if (commit === moves) await world.tick();
    const held = (await watch(story, push)).find(({ phase }) => phase === 'held');
    if (held && createDice(commit[0].seed).chance(0.7))
      await watch(['an approval'], () => approve(context, held.fingerprint, 'a maintainer'));
  }
  await watch(['every pause is lifted'], () => resume(context, {}));
  return outcomes;
}
