import { expect, onTestFinished, test } from 'vitest';
import { startAzureDevOps } from '../../src/sandbox/azure-devops/index.ts';
import { startGitea } from '../../src/sandbox/gitea/index.ts';
import { startGitHub } from '../../src/sandbox/github/index.ts';
import { startGitLab } from '../../src/sandbox/gitlab/index.ts';
import { lab } from '../e2e/manifests.ts';
import { scratchDirectory, token } from '../sandbox/github/support.ts';
import { startApp } from '../support/app.ts';
import { eventually } from '../support/cli.ts';

const wall = (name) => ({
  [`${name}.yaml`]: `apiVersion: trueup/v1\nkind: NetworkSecurityGroup\nmetadata: { name: ${name} }\n`,
});

test.each([
  ['github', startGitHub],
  ['gitlab', startGitLab],
  ['azure-devops', startAzureDevOps],
  ['gitea', startGitea],
])(
  'on %s the history names who merged, squashed, rebased or pushed',
  { timeout: 180_000 },
  async (forge, start) => {
    const host = await start({ directory: await scratchDirectory(), token });
    onTestFinished(() => host.close());
    await host.commit(lab);
    const app = await startApp({
      env: { TRUEUP_FORGE: forge, TRUEUP_REPO: host.repoUrl, TRUEUP_FORGE_TOKEN: token },
    });
    onTestFinished(() => app.close());
    host.setWebhook({ url: `${app.url}/api/webhook`, secret: app.settings.TRUEUP_WEBHOOK_SECRET });
    host.setPermission('mia', 'write');

    async function lastWriteTo(name) {
      const newest = async () =>
        (await app.call(`history?resource=NetworkSecurityGroup/${name}`)).body.events[0];
      await eventually(newest, app.logs);
      await app.resync();
      const { event, pull, by, role } = await newest();
      return { event, pull, role, by: by?.replace(/@.*/, '') };
    }

    await app.resync();
    for (const method of ['merge', 'squash', 'rebase']) {
      const pull = await host.openPull({ branch: method, files: wall(method) });
      await host.pushToPull(pull, { 'README.md': method });
      await host.merge(pull, { method, by: 'mia' });
      expect
        .soft(await lastWriteTo(method), method)
        .toEqual({ event: 'create', pull, role: 'merged', by: 'mia' });
    }
    await host.commit({ 'merge.yaml': null });
    await app.resync();
    expect(await lastWriteTo('merge')).toEqual({
      event: 'delete',
      pull: null,
      role: 'pushed',
      by: 'maintainer',
    });
  },
);
