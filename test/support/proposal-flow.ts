import { expect } from 'vitest';
import { lab, network, NETWORK } from '../e2e/manifests.ts';
import { eventually } from './cli.ts';

const HUB = `# The hub\n${network('red # who pays').replace('  properties:', '    tier: ${{ vars.tier }}\n  properties:')}`;

export const PROPOSING = {
  ...lab,
  'trueup.yaml': `${lab['trueup.yaml']}variables: { tier: gold }\npolicy: { drift: propose }\n`,
  'network.yaml': HUB,
};

/** Gitea gives a state, and a stand-in the time of the close. */
const isOpen = ({ state = 'open', closedAt }) => state === 'open' && closedAt === undefined;

/** Changes made in Azure, through a running app and a Git host that holds `PROPOSING` and sends it webhooks. */
export async function proposalFlow(app, host) {
  const hub = async () => (await app.status()).resources.find(({ name }) => name === 'hub');
  const situation = async () => `${JSON.stringify(await hub())}\n${app.logs().slice(-3000)}`;
  const until = (check) => eventually(check, situation);
  const tags = () => app.azure.get(NETWORK).tags;
  const isSynced = () => until(async () => (await hub())?.phase === 'synced');
  const isClosed = async (number) => !isOpen(await host.pull(number));

  async function drift(changed) {
    const [value] = Object.values(changed);
    app.azure.tamper(NETWORK, (body) => Object.assign(body.tags, changed));
    await app.resync();
    return until(async () => {
      const { proposal } = await hub();
      // The status learns a moment after the host that a pull request has been closed.
      const pull = proposal?.state === 'open' ? await host.pull(proposal.number) : undefined;
      const isShown = pull !== undefined && isOpen(pull) && pull.body.includes(value);
      return (
        isShown &&
        (await host.requiredStatus(proposal.number, 'trueup/plan')) === 'success' &&
        proposal.number
      );
    });
  }

  await isSynced();
  const writes = app.azure.writes().length;

  // Opened, updated and merged.
  const first = await drift({ team: 'blue' });
  app.azure.put(`${NETWORK}/subnets/extra`, { properties: { addressPrefix: '10.0.9.0/24' } });
  expect(await drift({ team: 'green' })).toBe(first);
  await host.merge(first, { method: 'squash' });
  await isSynced();
  expect([tags().team, app.azure.writes().length]).toEqual(['green', writes]);
  expect((await app.status()).resources).toContainEqual(
    expect.objectContaining({ name: 'extra', phase: 'synced' }),
  );

  // Withdrawn, which declines nothing.
  const second = await drift({ tier: 'silver' });
  app.azure.tamper(NETWORK, (body) => (body.tags.tier = 'gold'));
  await app.resync();
  await until(() => isClosed(second));

  // Only described, in an empty commit, and declined by webhook alone.
  const third = await drift({ tier: 'silver' });
  expect((await host.pull(third)).body).toMatch(/`tags.tier`, at \[`\w+.yaml:\d+`\].*changes no file/s);
  expect([new Set([first, second, third]).size, app.azure.writes().length]).toEqual([3, writes]);
  await host.closePull(third);
  await until(() => tags().tier === 'gold');
  await isSynced();
  expect([tags().team, app.azure.writes().length]).toEqual(['green', writes + 1]);
  expect(app.logs()).not.toContain('could not be proposed');
}
