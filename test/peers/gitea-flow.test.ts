import { afterAll, beforeAll, expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { eventually } from '../support/cli.ts';
import { database, filesOf, group, idOf, server, subnet, vnet } from '../support/manifests.ts';
import { startGitea } from './gitea-runner.ts';

const ORDERS = idOf('PostgreSQLFlexibleServerDatabase', 'sql/orders');
const base = [group(), vnet('net'), server('sql')];
const orders = database('sql/orders', {}, { lifecycle: { deletion: 'delete' } });
let gitea, app;

const statusOn = (commit, context, state) =>
  eventually(
    async () => {
      const last = (await gitea.statuses(commit)).findLast((status) => status.context === context);
      return last?.state === state && last;
    },
    async () => `${JSON.stringify(await gitea.statuses(commit))}\n${app.logs().slice(-2000)}`,
  );
const ourComments = async (number) => (await gitea.comments(number)).filter(({ author }) => author === 'bot');
const commentSaying = (number, text) =>
  eventually(async () => (await ourComments(number)).find(({ body }) => body.includes(text)));
const headOf = async (number) =>
  (await gitea.api('owner', 'GET', `/repos/owner/infra/pulls/${number}`)).head.sha;

beforeAll(async () => {
  gitea = await startGitea();
  const first = await gitea.commit(filesOf([...base, orders]));
  app = await startApp({
    env: { TRUEUP_REPO: gitea.repoUrl, TRUEUP_FORGE: 'gitea', TRUEUP_FORGE_TOKEN: gitea.token },
  });
  await gitea.setWebhook({ url: `${app.url}/api/webhook`, secret: app.settings.TRUEUP_WEBHOOK_SECRET });
  await statusOn(first, 'trueup/apply', 'success');
});
afterAll(() => Promise.all([app?.close(), gitea?.close()]));

test('a mistake is red at its line, its fix green in the same comment, and the merge applied', async () => {
  const files = filesOf([...base, orders, subnet('net/app', '10.9.0.0/24')]);
  const line = files['manifests.yaml'].split('\n').findIndex((text) => text.includes('10.9.0.0')) + 1;
  const number = await gitea.openPull({
    branch: 'subnet',
    files: { 'manifests.yaml': files['manifests.yaml'] },
  });
  expect((await statusOn(await headOf(number), 'trueup/plan', 'failure')).description).toContain(
    `manifests.yaml:${line} `,
  );
  const { id } = await commentSaying(number, `manifests.yaml#L${line})`);

  const fixed = await gitea.pushToPull(number, {
    'manifests.yaml': files['manifests.yaml'].replace('10.9.', '10.1.'),
  });
  await statusOn(fixed, 'trueup/plan', 'success');
  await commentSaying(number, 'Ready to merge');

  await statusOn(await gitea.merge(number), 'trueup/apply', 'success');
  await commentSaying(number, 'Applied and read back');
  expect(app.azure.get(idOf('Subnet', 'net/app')).properties.addressPrefix).toBe('10.1.0.0/24');
  expect(await ourComments(number)).toMatchObject([{ id }]);
});

test('removing a database is held, approved by comment, and then deleted', async () => {
  const { 'manifests.yaml': text } = filesOf([...base, subnet('net/app', '10.1.0.0/24')]);
  const number = await gitea.openPull({ branch: 'drop-orders', files: { 'manifests.yaml': text } });
  const head = await headOf(number);
  await statusOn(head, 'trueup/plan', 'failure');
  const [command] = /\/trueup approve \w+/.exec((await commentSaying(number, 'Waiting for 1 approval')).body);

  await gitea.comment(number, 'outsider', command);
  await commentSaying(number, 'it takes write access');
  await gitea.comment(number, 'maintainer', command);
  await statusOn(head, 'trueup/plan', 'success');
  expect(app.azure.get(ORDERS)).toBeDefined();

  const merged = await gitea.merge(number, { method: 'squash' });
  await statusOn(merged, 'trueup/apply', 'success');
  expect(app.azure.get(ORDERS)).toBeUndefined();
  expect((await gitea.statuses(merged)).map(({ state }) => state)).toEqual(['pending', 'success']);
});

test('a pinned folder moves with its pin, which a pull request cannot point at a commit of its own', async () => {
  const TEAM = idOf('Subnet', 'net/team');
  const shared = (range) => ({ 'shared/a.yaml': filesOf([subnet('net/team', range)])['manifests.yaml'] });
  const pinned = (commit) => ({
    'trueup.yaml': filesOf([], { include: [{ path: 'shared', commit }] })['trueup.yaml'],
  });
  const first = await gitea.commit(shared('10.1.1.0/24'));
  await statusOn(await gitea.commit(pinned(first)), 'trueup/apply', 'success');
  const second = await gitea.commit(shared('10.1.2.0/24'));
  await statusOn(await gitea.commit(shared('10.1.3.0/24')), 'trueup/apply', 'success');
  expect(app.azure.get(TEAM).properties.addressPrefix).toBe('10.1.1.0/24');

  const number = await gitea.openPull({ branch: 'promote', files: { 'notes.txt': 'Promote' } });
  const own = await gitea.pushToPull(number, pinned(await headOf(number)));
  expect((await statusOn(own, 'trueup/plan', 'failure')).description).toContain('not in the history of main');

  await statusOn(await gitea.pushToPull(number, pinned(second)), 'trueup/plan', 'success');
  await commentSaying(number, `/src/commit/${second}/shared/a.yaml#L`);
  await statusOn(await gitea.merge(number, { method: 'squash' }), 'trueup/apply', 'success');
  expect(app.azure.get(TEAM).properties.addressPrefix).toBe('10.1.2.0/24');
});
