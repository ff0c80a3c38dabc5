import { describe, expect, it } from 'vitest';
import { createSimulation, MAIN } from '../simulation/simulation.ts';
import { filesOf, group, idOf, nsg } from '../support/manifests.ts';
import { memoryChannel } from '../support/notices.ts';

const WALL = idOf('NetworkSecurityGroup', 'wall');
const wall = (team, drift = 'correct') =>
  filesOf([group(), nsg('wall', { tags: { team } }, { lifecycle: { drift } })]);
const commit = (files) => (sim) => sim.host.commit(MAIN, files);
const retag = (team) => (sim) => sim.cloud.azure.tamper(WALL, (body) => (body.tags.team = team));

function refuseWrites(sim) {
  sim.cure = sim.cloud.azure.inject({
    path: 'networkSecurityGroups/wall',
    method: 'PATCH',
    times: -1,
    reply: { status: 400, code: 'Denied' },
  });
  sim.host.commit(MAIN, wall('blue'));
}

const STORIES = [
  ['drift is corrected', wall('red'), [retag('blue')], 1],
  ['drift is found and goes', wall('red', 'report'), [retag('blue'), retag('red')], 2],
  [
    'an apply fails and is mended',
    wall('red'),
    [refuseWrites, (sim) => (sim.cure(), commit(wall('green'))(sim))],
    2,
  ],
  ['a commit has errors', wall('red'), [commit({ 'manifests.yaml': '[' }), commit(wall('red'))], 2],
];

/** The titles that arrive, if the only worker dies at the `moment`th of its chances. */
async function tell(start, acts, moment) {
  const sim = createSimulation({ seed: 1, workers: 1, slowSeconds: [3] });
  const channel = memoryChannel();
  sim.channels = [channel];
  async function play(act) {
    act(sim);
    // The second run is the timer's, which finds what a crash has lost.
    for (const _ of [1, 2]) await sim.sync('timer').then(sim.rest);
  }
  await play(commit(start));
  const before = sim.workers.moments();
  sim.workers.crashAt(before + moment);
  for (const act of acts) await play(act);
  expect(sim.errors).toEqual([]);
  return {
    titles: channel.titles(),
    moments: sim.workers.moments() - before,
    crashes: sim.workers.crashes(),
  };
}

describe('a crash before or after any one port call loses no notice, and repeats at most one', () => {
  it.each(STORIES)('while %s', { timeout: 400_000 }, async (_what, start, acts, count) => {
    const { titles, moments } = await tell(start, acts);
    expect(titles).toHaveLength(count);

    for (let moment = 0; moment < moments; moment++) {
      const crashed = await tell(start, acts, moment);
      const outcome = { titles: [...new Set(crashed.titles)], crashes: crashed.crashes };
      expect(outcome, `moment ${moment}`).toEqual({ titles, crashes: 1 });
      expect(crashed.titles.length, `moment ${moment}`).toBeLessThanOrEqual(count + 1);
    }
  });
});
