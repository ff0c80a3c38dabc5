import { expect, onTestFinished, test } from 'vitest';
import { startSlack } from '../../src/sandbox/chat/slack.ts';
import { startTeams } from '../../src/sandbox/chat/teams.ts';
import { startApp } from '../support/app.ts';
import { eventually, runCli } from '../support/cli.ts';
import { lab } from './manifests.ts';

const PUBLIC_URL = 'https://trueup.example';
const WALL = 'apiVersion: trueup/v1\nkind: NetworkSecurityGroup\nmetadata: { name: wall }\n';

test('a failure and its end reach Slack and Teams, also one that was gone for a while', async () => {
  const [slack, teams, replacement] = await Promise.all([startSlack(), startTeams(), startSlack()]);
  const env = {
    TRUEUP_PUBLIC_URL: PUBLIC_URL,
    TRUEUP_SLACK_WEBHOOK: slack.url,
    TRUEUP_TEAMS_WEBHOOK: teams.url,
  };
  const app = await startApp({ files: lab, env });
  onTestFinished(() => Promise.all([app, slack, teams, replacement].map((each) => each.close())));
  const cli = async (...args) =>
    (await runCli(args, { env: { ...app.settings, TRUEUP_URL: app.url } })).stdout;
  const arrived = (channel, count) => eventually(() => channel.messages.length >= count, app.logs);
  await app.finalStatus();

  slack.channel.isArchived = true;
  const reply = { status: 403, code: 'RequestDisallowedByPolicy', message: 'Ask <!channel>.' };
  const cure = app.azure.inject({ method: 'PUT', pathEnds: '/wall', times: -1, reply });
  const commit = await app.github.commit({ 'wall.yaml': WALL }, { message: 'Add a wall' });
  await arrived(teams, 1);
  const [{ text, links, active }] = teams.messages;
  expect({ text, active }).toEqual({
    text: [
      '[trueup] Apply failed for 1 resource',
      'Could not create NetworkSecurityGroup/wall. An Azure policy forbids it.',
      'RequestDisallowedByPolicy: Ask <!channel>.',
      `Last changed in commit ${commit.slice(0, 7)} “Add a wall”, pushed by maintainer.`,
    ],
    active: [],
  });
  const page = await (await fetch(links[0].url.replace(PUBLIC_URL, app.url))).text();
  expect(page).toContain('An Azure policy forbids it.');

  cure();
  await app.call('resync', { body: { force: true } });
  await arrived(teams, 2);
  const doctor = await cli('doctor');
  expect(doctor).toMatch(/Slack answered 410\s+channel_is_archived/);

  await app.kill();
  await app.start({ TRUEUP_SLACK_WEBHOOK: replacement.url });
  await eventually(() => replacement.messages.length >= 2, app.logs);
  expect(replacement.messages).toMatchObject([
    { text: [':red_circle: *[trueup] Apply failed for 1 resource*', ...text.slice(1)], links, active: [] },
    {
      text: [
        ':large_green_circle: *[trueup] Cleared: the failure is over*',
        expect.stringContaining('/wall'),
      ],
    },
  ]);
  expect(teams.messages).toHaveLength(2);

  const history = await cli('history');
  expect(history).toMatch(/create +NetworkSecurityGroup\/wall +\w{7} pushed by maintainer/);
  const overview = (await app.call('report')).body;
  expect(overview).toContain('pushed by maintainer');
  const secrets = [slack.url.split('/').at(-1), new URL(teams.url).searchParams.get('sig')];
  for (const secret of secrets)
    expect([app.logs(), doctor, history, page, overview].join()).not.toContain(secret);
}, 180_000);
