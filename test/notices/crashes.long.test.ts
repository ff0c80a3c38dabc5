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

const LEAVES_A_TRACE = /: \S+\.(put|putAll|remove|send|post) /;

/** The titles that arrive if the only worker dies at a moment. With none, also the moments that follow a write. */
async function tell(start, acts, moment) {
  const moments = [];
  const trace = (line) => LEAVES_A_TRACE.test(line) && moments.push(sim.workers.moments());
  const sim = createSimulation({ seed: 1, workers: 1, trace: moment === undefined ? trace : undefined });
  const channel = memoryChannel();
  sim.channels = [channel];
  const runTimer = () => sim.sync('timer').then(sim.rest);
  commit(start)(sim);
  await runTimer();
  moments.length = 0;
  sim.workers.crashAt(moment);
  for (const act of acts) {
    const crashes = sim.workers.crashes();
    act(sim);
    await runTimer();
    // The next run finds what the crash has lost.
    if (sim.workers.crashes() > crashes) await runTimer();
  }
  expect(sim.errors).toEqual([]);
  return { titles: channel.titles(), moments, crashes: sim.workers.crashes() };
}

describe('a crash after any one write, message or post loses no notice, and repeats at most one', () => {
  it.each(STORIES)('while %s', { timeout: 300_000 }, async (_what, start, acts, count) => {
    const { titles, moments } = await tell(start, acts);
    expect(titles).toHaveLength(count);

    let repeats = 0;
    for (const moment of moments) {
      const crashed = await tell(start, acts, moment);
      const outcome = { titles: [...new Set(crashed.titles)], crashes: crashed.crashes };
      expect(outcome, `moment ${moment}`).toEqual({ titles, crashes: 1 });
      expect(crashed.titles.length, `moment ${moment}`).toBeLessThanOrEqual(count + 1);
      repeats += crashed.titles.length - count;
    }
    // One that strikes just after a post must repeat it, which shows that the crashes come where they are meant to.
    expect(repeats).toBeGreaterThanOrEqual(count);
  });
});
