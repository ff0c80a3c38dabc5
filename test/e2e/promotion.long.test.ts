import { expect, onTestFinished, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { eventually, filesIn, packagePath } from '../support/cli.ts';

const EXAMPLE = filesIn(packagePath('examples', 'environments'));
const pinned = (name, commit) => {
  const file = `${name}/trueup.yaml`;
  return { [file]: EXAMPLE[file].replace('# commit:', `commit: ${commit}`) };
};

/** A deployment for each environment, each with an Azure of its own, all of one repository. */
async function deploy() {
  const apps = {};
  for (const name of ['dev', 'staging', 'prod']) {
    const { TRUEUP_REPO, TRUEUP_FORGE_TOKEN, TRUEUP_WEBHOOK_SECRET } = apps.dev?.settings ?? {};
    const shared = apps.dev && { TRUEUP_REPO, TRUEUP_FORGE_TOKEN, TRUEUP_WEBHOOK_SECRET };
    apps[name] = await startApp({
      files: apps.dev ? undefined : EXAMPLE,
      env: { TRUEUP_NAME: name, TRUEUP_PATH: name, PATH: '', ...shared },
    });
    onTestFinished(() => apps[name].close());
  }
  return apps;
}

test('a new team and a changed module go through dev, staging and prod', { timeout: 300_000 }, async () => {
  const apps = await deploy();
  const { github, settings, firstCommit } = apps.dev;
  const written = new Map();

  /** Lets all three catch up, and resolves to what each has written since it was last asked. */
  async function sync() {
    const results = Object.entries(apps).map(async ([name, app]) => {
      expect(await app.resync()).toMatchObject({ state: 'success' });
      const paths = app.writes().azure.slice(written.get(name));
      written.set(name, app.writes().azure.length);
      return [name, paths.map((path) => path.split('/').slice(-2).join('/')).sort()];
    });
    return Object.fromEntries(await Promise.all(results));
  }

  /** Resolves to the comment of one environment on the pull request, and to the commit that merges it. */
  async function propose(name, files) {
    github.setWebhook({ url: `${apps[name].url}/api/webhook`, secret: settings.TRUEUP_WEBHOOK_SECRET });
    const number = await github.openPull({ branch: `to-${name}`, files });
    const plan = () =>
      github.statuses(github.pull(number).head).findLast(({ context }) => context === `${name}/plan`);
    await eventually(
      () => plan()?.state === 'success',
      () => JSON.stringify(plan()),
    );
    const { body } = await eventually(() =>
      github.comments(number).find((each) => each.body.includes(`trueup:${name}`)),
    );
    return { body, commit: await github.merge(number) };
  }

  const built = await sync();
  for (const paths of Object.values(built))
    expect(new Set(paths.filter((path) => path.startsWith('networkSecurityGroups/'))).size).toBe(10);
  await github.commit({ ...pinned('staging', firstCommit), ...pinned('prod', firstCommit) });
  const NOTHING = { dev: [], staging: [], prod: [] };
  expect(await sync()).toEqual(NOTHING);

  const change = await propose('dev', {
    'base/trueup.yaml': EXAMPLE['base/trueup.yaml'].replace(
      '  teams:\n',
      '$&    - { name: returns, slot: 11 }\n',
    ),
    'base/modules/team.yaml': EXAMPLE['base/modules/team.yaml'].replace('tags:\n', '$&          tier: app\n'),
  });
  const groups = [
    ...built.dev.filter((path) => path.startsWith('networkSecurityGroups/')),
    'networkSecurityGroups/returns',
  ];
  const WRITES = ['databases/returns', ...groups.sort(), 'subnets/returns'];
  expect(await sync()).toEqual({ ...NOTHING, dev: WRITES });

  for (const name of ['staging', 'prod']) {
    const { body } = await propose(name, pinned(name, change.commit));
    expect(body).toContain('**3 to create, 10 to update**');
    expect(body).toContain('the same change in 10 network security groups');
    expect(body).toContain(`/blob/${change.commit}/base/modules/team.yaml`);
    expect(await sync()).toEqual({ ...NOTHING, [name]: WRITES });
  }

  const sizeIn = (name) =>
    apps[name].azure.writes().find(({ path }) => /flexibleServers\/[^/]+$/.test(path)).body.sku.name;
  expect(['dev', 'prod'].map(sizeIn)).toEqual(['Standard_D2ds_v5', 'Standard_D8ds_v5']);
});
