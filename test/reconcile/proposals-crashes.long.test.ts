import { describe, expect, it } from 'vitest';
import { handle } from '../../src/reconcile/handle.ts';
import { proposingWorld } from '../support/proposals.ts';
import { MINUTE } from '../support/world.ts';
import { stall } from './support.ts';

const PROPOSE = { type: 'propose' };

/** Calls `before` ahead of each call that the engine makes for a proposal, and `after` behind it. */
function intercept({ context }, before, after = () => {}) {
  const { proposals, forge, source, queue, state, arm } = context;
  const originals = [
    ...['tip', 'prepare', 'removeBranch', 'find', 'open', 'edit', 'close'].map((name) => [proposals, name]),
    ...['tip', 'fetch', 'history'].map((name) => [source, name]),
    ...['proposals', 'resources', 'recheck', 'timestamps'].flatMap((table) =>
      ['put', 'remove'].map((name) => [state[table], name]),
    ),
    [forge, 'pull'],
    [queue, 'send'],
    [arm, 'get'],
  ].map(([port, name]) => [port, name, port[name]]);
  const watched =
    (call) =>
    async (...values) => {
      await before();
      const result = await call(...values);
      await after();
      return result?.push instanceof Function && result.id
        ? { ...result, push: watched(result.push) }
        : result;
    };
  for (const [port, name, call] of originals) port[name] = watched(call.bind(port));
  return () => originals.forEach(([port, name, call]) => (port[name] = call));
}

const blue = ({ tag }) => tag({ team: 'blue' });
const close = ({ host }) => ((host.pull(1).state = 'closed'), host.onPull(1));

/** What has happened before, what happens now, and how that must end. */
const STORIES = [
  ['opened', undefined, blue, { states: ['open'], team: 'blue', offers: 'blue', writes: 0 }],
  [
    'updated',
    blue,
    ({ tag }) => tag({ team: 'green' }),
    { states: ['open'], team: 'green', offers: 'green', writes: 0 },
  ],
  ['withdrawn', blue, ({ tag }) => tag({ team: 'red' }), { states: ['closed'], team: 'red', writes: 0 }],
  ['declined', blue, close, { states: ['closed'], team: 'red', writes: 1 }],
  [
    'merged',
    blue,
    ({ host }) => (host.merge(1), host.onPull(1)),
    { states: ['merged'], team: 'blue', writes: 0 },
  ],
];

/** Plays a story up to the message that deals with its pull request. */
async function upToProposing(before, act) {
  const scene = await proposingWorld();
  const { world } = scene;
  if (before) await scene.found(() => before(scene));
  const earlier = world.azure.writes().length;
  act(scene);
  await world.tick({ isEnough: () => world.messages[0].message.type === PROPOSE.type });
  world.messages.splice(0);

  async function end() {
    await world.ticks(2);
    const [branch] = scene.host.ourBranches();
    const offers = branch && /team: (\w+)/.exec(scene.host.filesAt(branch)['manifests.yaml'])[1];
    if (offers) expect(scene.host.proposed().at(-1).body).toContain(`"${offers}"`);
    return {
      states: scene.states(),
      team: scene.tags().team,
      offers,
      writes: world.azure.writes().length - earlier,
    };
  }
  return { ...scene, end };
}

describe.each(STORIES)('a pull request that is %s comes to the same end', (name, before, act, expected) => {
  it('after a crash before or after any one call', async () => {
    let moment = 0;
    for (let isDead = true; isDead; moment++) {
      const { world, end, found, tag, tags } = await upToProposing(before, act);
      let moments = 0;
      isDead = false;
      function chance() {
        isDead ||= moments++ === moment;
        if (isDead) throw new Error('crash');
      }
      const restore = intercept(world, chance, chance);
      await handle(world.context, PROPOSE).catch((error) => expect(error.message).toBe('crash'));
      restore();
      expect(await end(), `at ${moment}`).toEqual(expected);
      if (name !== 'withdrawn') continue;
      await found(() => tag({ team: 'blue' }));
      expect(tags().team, `our own close is no "no", at ${moment}`).toBe('blue');
    }
    expect(moment).toBeGreaterThan(12);
  });

  it('when a worker stalls at any one call, and another takes over', async () => {
    let moment = 0;
    for (let hasStalled = true; hasStalled; moment++) {
      const { world, end } = await upToProposing(before, act);
      let moments = 0;
      hasStalled = false;
      const restore = intercept(world, async () => {
        if (moments++ !== moment) return;
        hasStalled = true;
        world.wait(MINUTE);
        await world.tick();
      });
      await handle(world.context, PROPOSE);
      restore();
      expect(await end(), `at ${moment}`).toEqual(expected);
    }
    expect(moment).toBeGreaterThan(6);
  });
});

it('a close of ours that lands after the change has come back is not taken for a "no"', async () => {
  const { world, host, tag, end } = await upToProposing(blue, ({ tag }) => tag({ team: 'red' }));
  const resume = await stall(host.proposals, 'close', () => handle(world.context, PROPOSE));
  tag({ team: 'blue' });
  await world.tick();
  await resume();
  expect(await end()).toEqual({ states: ['closed', 'open'], team: 'blue', offers: 'blue', writes: 0 });
});

it('a stale description that lands on a newer one is put right', async () => {
  const { world, host, tag, end } = await upToProposing(blue, ({ tag }) => tag({ team: 'green' }));
  const resume = await stall(host.proposals, 'edit', () => handle(world.context, PROPOSE));
  tag({ team: 'black' });
  await world.tick();
  await resume();
  expect(await end()).toEqual({ states: ['open'], team: 'black', offers: 'black', writes: 0 });
});
