import { createDice } from '../support/dice.ts';
import { idOf } from '../support/manifests.ts';
import { SECOND } from './clock.ts';
import { brokenFiles, filesFor, NETWORK, parts, PASSWORD, redesign } from './designs.ts';
import { judge } from './invariants.ts';
import { createSimulation } from './simulation.ts';
import { someFaults } from './weather.ts';

const MAIN = 'refs/heads/main';

/** Few parts a run, so that runs are short and the parts get in each other's way. */
const CASTS = [
  ['net', 'app', 'data'],
  ['wall', 'rule', 'net', 'app'],
  ['wall', 'gateway', 'address'],
  ['wall', 'rule', 'gateway'],
  ['sql'],
  ['sql', 'orders'],
  ['sql', 'setting'],
  ['sql', 'orders', 'setting'],
  ['aks', 'gateway'],
];

const STRANGERS = [
  [idOf('ResourceGroup', 'rg'), idOf('RouteTable', 'theirs'), { location: 'uksouth' }],
  [NETWORK, `${NETWORK}/subnets/theirs`, { properties: { addressPrefix: '10.1.99.0/24' } }],
];

function announce(sim, design) {
  const commit = sim.host.tip(MAIN);
  sim.note(() => `Git: ${commit.slice(0, 7)} is ${JSON.stringify(design) ?? 'broken'}`);
  if (design) sim.designs.push({ design, commit, at: sim.clock.now() });
  return sim.sync('webhook');
}

export function push(sim, design) {
  sim.host.commit(MAIN, filesFor(design));
  return announce(sim, design);
}

const nextDesign = ({ dice, designs }, cast) => redesign(dice, designs.at(-1)?.design ?? {}, cast);

/** What people do, whether or not the engine has finished with what they did before. */
const ACTS = {
  push: (sim, cast) => push(sim, nextDesign(sim, cast)),

  forcePush(sim) {
    const { design, commit } = sim.dice.pick(sim.designs);
    // What the story's network holds of other people's would rightly block its delete for good.
    if (design.net === undefined && sim.designs.at(-1).design.net !== undefined) return undefined;
    sim.host.reset(MAIN, commit);
    return announce(sim, design);
  },

  async breakAndMend(sim, cast) {
    sim.host.commit(MAIN, brokenFiles());
    await announce(sim, undefined);
    await pause(sim);
    await ACTS.push(sim, cast);
  },

  async mergePull(sim, cast) {
    const design = nextDesign(sim, cast);
    const pull = sim.host.open(filesFor(design));
    await sim.queue.send({ type: 'preview', pull });
    await pause(sim);
    sim.host.merge(pull);
    await sim.queue.send({ type: 'preview', pull });
    await announce(sim, design);
  },

  rotatePassword({ cloud: { azure }, clock, note, sync }) {
    if (!azure.secrets.get(PASSWORD)) return undefined;
    note(() => 'A person rotates the password');
    azure.secrets.set(PASSWORD, `Rotated-at-${clock.elapsed()}`);
    return sync('timer');
  },

  meddle({ cloud: { azure, isBusy }, dice, strangers, note, sync }) {
    const isQuiet = (id) => azure.get(id) && !isBusy(id);
    for (const [container, id, body] of STRANGERS)
      if (isQuiet(container) && !strangers.has(id)) strangers.set(id, azure.put(id, body));
    const target = dice.pick(parts.filter(({ id }) => isQuiet(id) && azure.get(id).tags?.variant));
    note(() => `An outsider adds resources, and changes ${target?.name ?? 'nothing'}`);
    if (target) azure.tamper(target.id, ({ tags }) => (tags.variant = 'by-hand'));
    return sync('timer');
  },
};

const LIKELY = ['push', 'push', 'push', 'push', 'forcePush', ...Object.keys(ACTS)];

/** From no time at all to the end of all work. */
async function pause({ dice, clock, rest, approveHolds }) {
  await (dice.chance(0.4) ? rest() : clock.pass(dice.between(0, dice.pick([1, 5, 60]) * SECOND)));
  if (dice.chance(0.8) && (await approveHolds())) await clock.pass(dice.between(0, 30 * SECOND));
}

/** Plays one seed: people act in bad weather, the weather clears, and the outcome is judged. */
export async function play(seed, { cast: chosen, ...options } = {}) {
  const dice = createDice(-seed);
  const cast = chosen ?? dice.pick(CASTS);
  const sim = createSimulation({ seed, faults: someFaults(dice), workers: dice.between(1, 3), ...options });
  await ACTS.push(sim, cast);
  for (let acts = dice.between(1, 3); acts > 0; acts--) {
    await pause(sim);
    await ACTS[dice.pick(LIKELY)](sim, cast);
  }
  await sim.rest();
  return { sim, violations: await judge(sim) };
}
