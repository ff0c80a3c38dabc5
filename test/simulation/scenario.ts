import { createDice } from '../support/dice.ts';
import { idOf } from '../support/manifests.ts';
import { SECOND } from './clock.ts';
import {
  brokenFiles,
  filesFor,
  MANY_PARTS,
  NETWORK,
  parts,
  PASSWORD,
  redesign,
  withoutSome,
} from './designs.ts';
import { someFaults } from './faults.ts';
import { judge } from './invariants.ts';
import { createSimulation, MAIN } from './simulation.ts';

/** Most runs have few parts, so that they are short and the parts get in each other's way. */
const PART_SETS = [
  ['net', 'app', 'data'],
  ['wall', 'rule', 'net', 'app'],
  ['wall', 'gateway', 'address'],
  ['wall', 'rule', 'gateway'],
  ['sql'],
  ['sql', 'orders'],
  ['sql', 'setting'],
  ['sql', 'orders', 'setting'],
  ['aks', 'gateway'],
  ['address', 'reader'],
  ['bus', 'queue'],
  ['pot'],
  ['wall', 'identity', 'role'],
  ['wall', 'rule', 'sticker', 'lock'],
];

/** The parts of one run, what its people do most, and its faults unless they are left to chance. */
function themeOf(dice) {
  if (dice.chance(0.08)) return { names: MANY_PARTS, usual: 'pushRemovals' };
  if (dice.chance(0.07))
    return { names: MANY_PARTS.filter((name) => name.startsWith('routes')), usual: 'mergePull' };
  // A crash or a lost message would cut a loop short, so these runs have no other fault.
  if (dice.chance(0.015)) return { names: ['address', 'reader'], usual: 'push', faults: ['reads Failed'] };
  return { names: dice.pick(PART_SETS), usual: 'push' };
}

const UNDECLARED = [
  [idOf('ResourceGroup', 'rg'), idOf('RouteTable', 'theirs'), { location: 'uksouth' }],
  [NETWORK, `${NETWORK}/subnets/theirs`, { properties: { addressPrefix: '10.1.99.0/24' } }],
];

/** `plan` is the comment on the commit's pull request, if that can be held against what follows. */
function notify(sim, design, plan) {
  const { host, clock, cloud, designs } = sim;
  const commit = host.tip(MAIN);
  sim.recordAction(() => `Git: ${commit.slice(0, 7)} is ${JSON.stringify(design) ?? 'broken'}`);
  const last = designs.at(-1)?.design ?? {};
  const isApplied = ({ name, id }) =>
    name in last && cloud.azure.get(id)?.tags?.variant === `v${last[name]}` && !cloud.isBusy(id);
  if (design) designs.push({ design, commit, plan, at: clock.now(), appliedBefore: parts.filter(isApplied) });
  return sim.sync('webhook');
}

export function push(sim, design) {
  sim.host.commit(MAIN, filesFor(design));
  return notify(sim, design);
}

const nextDesign = ({ dice, designs }, names, odds) =>
  redesign(dice, designs.at(-1)?.design ?? {}, names, odds);

/** What people do, whether or not the engine has finished with what they did before. */
const ACTIONS = {
  push: (sim, names) => push(sim, nextDesign(sim, names)),

  /** The timer comes by before anyone has approved, so what is held has to stay held. */
  async pushRemovals(sim) {
    if (sim.dice.chance(0.7)) await sim.rest();
    await push(sim, withoutSome(sim.dice, sim.designs.at(-1).design));
    await sim.clock.pass(sim.dice.between(0, 20 * SECOND));
    await sim.sync('timer');
  },

  forcePush(sim) {
    const { design, commit } = sim.dice.pick(sim.designs);
    // What the network holds of other people's would rightly block its delete for good.
    if (design.net === undefined && sim.designs.at(-1).design.net !== undefined) return undefined;
    sim.host.reset(MAIN, commit);
    return notify(sim, design);
  },

  async breakAndMend(sim, names) {
    sim.host.commit(MAIN, brokenFiles());
    await notify(sim, undefined);
    await pause(sim);
    await ACTIONS.push(sim, names);
  },

  /** A plan says what a merge will do only if all before it has been applied, and careful people wait for that. */
  async mergePull(sim, names) {
    const isCareful = sim.dice.chance(0.7);
    if (isCareful) await sim.rest();
    const isApplied = sim.workers.isIdle() && (await sim.isGreen());
    const design = nextDesign(sim, names, { changes: 0.6, removals: 0.2 });
    const pull = sim.host.open(filesFor(design));
    await sim.queue.send({ type: 'preview', pull });
    await (isCareful ? sim.rest() : pause(sim));
    const [plan] = isApplied ? sim.host.ourComments(pull) : [];
    sim.host.merge(pull);
    await sim.queue.send({ type: 'preview', pull });
    await notify(sim, design, plan);
  },

  /** No event tells of it. */
  rotatePassword({ cloud: { azure }, clock, recordAction, sync, hasTimer }) {
    if (!hasTimer || !azure.secrets.get(PASSWORD)) return undefined;
    recordAction(() => 'A person rotates the password');
    azure.secrets.set(PASSWORD, `Rotated-at-${clock.elapsed()}`);
    return sync('timer');
  },

  /** The event may be lost, and then it is for the timer. */
  async editByHand({
    cloud: { azure, isBusy },
    dice,
    undeclared,
    editedByHand,
    recordAction,
    sync,
    tellOfChange,
  }) {
    const isQuiet = (id) => azure.get(id) && !isBusy(id);
    for (const [container, id, body] of UNDECLARED)
      if (isQuiet(container) && !undeclared.has(id)) undeclared.set(id, azure.put(id, body));
    const target = dice.pick(parts.filter(({ id }) => isQuiet(id) && azure.get(id).tags?.variant));
    recordAction(() => `An outsider adds resources, and changes ${target?.name ?? 'nothing'}`);
    if (target) azure.tamper(target.id, ({ tags }) => (tags.variant = 'by-hand'));
    editedByHand.add(target);
    if (target && dice.chance(0.7)) await tellOfChange(target.id);
    return sync('timer');
  },
};

/** From no time at all to the end of all work. */
async function pause({ dice, clock, rest, approveHolds }) {
  await (dice.chance(0.4) ? rest() : clock.pass(dice.between(0, dice.pick([1, 5, 60]) * SECOND)));
  if (dice.chance(0.8) && (await approveHolds())) await clock.pass(dice.between(0, 30 * SECOND));
}

/** Plays one seed: people act while faults strike, the faults stop, and the outcome is judged. */
export async function play(seed, { theme, ...options } = {}) {
  const dice = createDice(-seed);
  const { names, usual, faults = someFaults(dice) } = theme ?? themeOf(dice);
  const sim = createSimulation({
    seed,
    faults,
    workers: dice.between(1, 3),
    hasTimer: seed % 3 > 0,
    ...options,
  });
  await ACTIONS.push(sim, names);
  for (let left = dice.between(1, 3); left > 0; left--) {
    await pause(sim);
    await ACTIONS[dice.chance(0.45) ? usual : dice.pick(Object.keys(ACTIONS))](sim, names);
  }
  await sim.rest();
  return { sim, violations: await judge(sim) };
}
