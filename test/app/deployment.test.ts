import { expect, it } from 'vitest';
import { deploymentOf } from '../../src/app/deployment.ts';
import { readSettings } from '../../src/app/settings.ts';
import { SUBSCRIPTION } from '../support/manifests.ts';

const deployment = (settings) =>
  deploymentOf(
    readSettings({
      TRUEUP_REPO: 'https://github.com/Example/infra.git',
      TRUEUP_FORGE: 'none',
      AZURE_SUBSCRIPTION_ID: SUBSCRIPTION,
      AzureWebJobsStorage: 'UseDevelopmentStorage=true',
      ...settings,
    }),
  );

it('the owner tag names the deployment, its repository, its branch and its path', () => {
  expect(deployment({ TRUEUP_PATH: './envs/prod/' })).toMatchObject({
    owner: 'trueup@github.com/example/infra#main:envs/prod',
    releasedOwner: 'trueup@github.com/example/infra',
  });
});

it('environments of one repository get different tags, which Azure takes however long their paths are', () => {
  const deep = 'folder/'.repeat(50);
  const environments = [
    {},
    { TRUEUP_BRANCH: 'dev' },
    { TRUEUP_PATH: `${deep}dev` },
    { TRUEUP_PATH: `${deep}prod` },
  ];
  const owners = environments.map((settings) => deployment(settings).owner);
  expect(new Set(owners).size).toBe(environments.length);
  expect(Math.max(...owners.map(({ length }) => length))).toBe(256);
});
