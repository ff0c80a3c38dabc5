import { describe, expect, it } from 'vitest';
import { checkChannels } from '../../src/app/doctor/channels.ts';
import { handle } from '../../src/reconcile/handle.ts';
import { HOUR, pass, stall } from '../reconcile/support.ts';
import { group, nsg } from '../support/manifests.ts';
import { memoryChannel, refuse, toldWorld } from '../support/notices.ts';
import { MINUTE } from '../support/world.ts';

const BROKEN = { 'manifests.yaml': '[' };
const ERRORS = expect.stringMatching(/^Apply failed: \d+ errors? in the manifests/);
const VALID = 'Cleared: the manifests have no errors now';
const GONE = { outcome: 'deferred', reason: 'Slack answered 410 channel_is_archived.' };
const SETTINGS = { TRUEUP_SLACK_WEBHOOK: 'https://hooks.slack.com/services/T1/B1/abc' };

async function breakAndMend(world) {
  await world.push(BROKEN);
  await world.converge([group()]);
}

describe('a notice', () => {
  it('links to the commit, or to its signed page where the app has a public address', async () => {
    const { world, channel } = await toldWorld();
    const { commit } = await world.push(BROKEN);
    world.context.deployment.publicUrl = 'https://app.example';
    const mended = await world.converge([group()]);
    expect(channel.messages.map(({ links }) => links)).toEqual([
      [{ label: 'Open the commit', url: world.host.forge.commitUrl(commit) }],
      [
        {
          label: 'Open the status page',
          url: expect.stringMatching(`^https://app.example/api/report/${mended.commit}/[\\da-f]{32}$`),
        },
      ],
    ]);
  });

  it('goes out without a Git host too', async () => {
    const { world, channel } = await toldWorld();
    world.context.forge = undefined;
    await world.push(BROKEN);
    expect(channel.messages).toMatchObject([{ tone: 'bad', links: [] }]);
  });

  it('still arrives after the log of them has been lost', async () => {
    const { world, channel } = await toldWorld();
    await breakAndMend(world);
    const { notices } = world.context.state;
    await notices.remove(await notices.get('log'));
    await world.push(BROKEN);
    expect(channel.titles()).toEqual([ERRORS, VALID, ERRORS]);
  });

  it('is not replayed to a channel that is turned on later', async () => {
    const { world, channel } = await toldWorld();
    await breakAndMend(world);
    const teams = memoryChannel('teams');
    world.context.channels = [channel, teams];
    await world.ticks(2);
    expect(teams.take()).toEqual([]);
    await world.push(BROKEN);
    expect(teams.titles()).toEqual([ERRORS]);
  });
});

describe('a channel', () => {
  it('that hangs delays no apply, no commit status and no other channel', async () => {
    const { world, channel } = await toldWorld();
    const teams = memoryChannel('teams');
    world.context.channels = [channel, teams];
    world.commit(BROKEN);
    const isForSlack = ({ message }) => message.channel === 'slack';
    await world.resync({}, { isEnough: () => world.messages.some(isForSlack) });
    const [{ message }] = world.messages.splice(world.messages.findIndex(isForSlack), 1);
    const release = await stall(channel, 'post', () => handle(world.context, message));

    const { commit } = await world.push([group(), nsg('wall')], {}, { horizon: 9000 });
    expect(world.statusesOf(commit)).toEqual(['pending', 'success']);
    expect([teams.titles(), channel.titles()]).toEqual([[ERRORS, VALID], []]);
    await release();
    await world.run();
    expect(channel.titles()).toEqual([ERRORS, VALID]);
  });

  it('that is down gets everything in order when it is back, with its time and a second apart', async () => {
    const { world, channel } = await toldWorld();
    channel.answer = () => GONE;
    await breakAndMend(world);
    await pass(world, 24 * HOUR);
    const times = [];
    channel.answer = () => void times.push(world.context.now());
    await pass(world, 15 * MINUTE);
    expect(channel.messages[0].lines[0]).toBe(
      'This is from 2027-01-01 00:00 UTC, and could not be sent sooner.',
    );
    expect(channel.titles()).toEqual([ERRORS, VALID]);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
  });

  it('that is gone is reported by doctor, and a new address gets what waits at the next sync', async () => {
    const { world, channel } = await toldWorld();
    channel.answer = () => GONE;
    await breakAndMend(world);
    await pass(world, 2 * HOUR);
    const check = async () => (await checkChannels(SETTINGS, world.context, true))[0];
    expect(await check()).toMatchObject({
      subject: 'Slack',
      outcome: 'failed',
      message: `Notices have not arrived since 2027-01-01T00:00:00Z, and 2 wait. ${GONE.reason}`,
      fix: expect.stringContaining('set TRUEUP_SLACK_WEBHOOK'),
    });

    Object.assign(channel, { addressTag: 'b', answer: undefined });
    await world.resync({}, { horizon: 5000 });
    expect(channel.titles()).toEqual([ERRORS, VALID]);
    expect(await check()).toMatchObject({ outcome: 'ok', message: expect.stringContaining('took the last') });
  });

  it('is left alone for as long as it asks', async () => {
    const { world, channel } = await toldWorld();
    const times = [];
    const limited = { outcome: 'deferred', reason: 'Slow down.', retryAfterSeconds: 120 };
    channel.answer = () => (times.push(world.context.now()) === 1 ? limited : undefined);
    await world.push(BROKEN, {}, { horizon: 1000 });
    await world.resync({});
    expect(channel.titles()).toEqual([ERRORS]);
    expect(Math.round((times[1] - times[0]) / 1000)).toBe(120);
  });

  async function awayFor(turns) {
    const { world, channel } = await toldWorld();
    channel.answer = () => GONE;
    refuse(world, 'networkSecurityGroups/wall');
    const manifests = [group(), nsg('wall')];
    await world.push(manifests);
    for (let turn = 0; turn < turns; turn++) {
      await world.push(BROKEN, {}, { horizon: 2000 });
      await world.push(manifests, {}, { horizon: 2000 });
    }
    Object.assign(channel, { addressTag: 'b', answer: undefined });
    await world.tick({ horizon: 60 * MINUTE });
    return { world, channel };
  }

  it('that was away for long gets every notice, and those are then dropped', async () => {
    const { world, channel } = await awayFor(15);
    expect(channel.take()).toHaveLength(31);
    await world.push(BROKEN);
    expect((await world.context.state.notices.get('log')).value.notices).toHaveLength(1);
  });

  it(
    'that has missed over 500 first gets one message that says what else still stands',
    { timeout: 120_000 },
    async () => {
      const { channel } = await awayFor(255);
      const [first, ...rest] = channel.take();
      expect(first).toMatchInlineSnapshot(`
      "[trueup] 11 older notices could not be sent in time
      From that time or earlier, this still stands:
      Failed. Reported at 2027-01-01 00:00 UTC for NetworkSecurityGroup/wall.
      For what happened, run trueup history"
    `);
      expect(rest).toHaveLength(500);
    },
  );

  it.each([
    ['refuses', { outcome: 'refused', reason: 'Slack answered 400 invalid_blocks.' }, MINUTE],
    ['always fails on', { outcome: 'deferred', reason: 'Slack answered 500.' }, 20 * MINUTE],
  ])('that %s one message gets its title, and then the later ones whole', async (_, outcome, span) => {
    const { world, channel } = await toldWorld();
    channel.answer = ({ lines }) => (lines.some((line) => line.includes('yaml:')) ? outcome : undefined);
    await breakAndMend(world);
    await pass(world, span);
    expect(channel.messages.map(({ lines }) => lines.at(-1))).toEqual([
      'The channel did not take the details. For them, run trueup status',
      expect.stringMatching(/^Reported at/),
    ]);
  });

  it('that refuses everything for a while, as a workflow that is off does, loses nothing', async () => {
    const { world, channel } = await toldWorld();
    channel.answer = () => ({
      outcome: 'refused',
      reason: 'Teams answered 400 WorkflowTriggerIsNotEnabled.',
    });
    await breakAndMend(world);
    await pass(world, HOUR);
    channel.answer = undefined;
    await pass(world, 15 * MINUTE);
    expect(channel.take()).toEqual([
      expect.stringContaining('manifests.yaml:1'),
      expect.stringContaining(VALID),
    ]);
  });
});

it.each([
  ['slack', 'https://hooks.slack.com/services/T1/B1/s3cret', 'ok'],
  ['slack', 'https://hooks.slack.com/triggers/T1/1/s3cret', 'warning'],
  [
    'teams',
    'https://x.api.powerplatform.com:443/a/workflows/1f/triggers/manual/paths/invoke?sv=1&sig=s3cret',
    'ok',
  ],
  [
    'teams',
    'https://x.api.powerplatform.com/a/workflows/s3cret/triggers/manual/paths/invoke?api-version=1',
    'warning',
  ],
  ['teams', 'https://x.webhook.office.com/webhookb2/s3cret', 'warning'],
])('doctor judges the %s address %s by its form, and does not show it', async (name, url, outcome) => {
  const channel = memoryChannel(name);
  const settings = { [`TRUEUP_${name.toUpperCase()}_WEBHOOK`]: url };
  const checks = await checkChannels(settings, { channels: [channel] }, false);
  expect(checks).toMatchObject([{ outcome }]);
  expect(JSON.stringify(checks)).not.toContain('s3cret');
  expect(channel.messages).toEqual([]);
});
