import { onTestFinished, test } from 'vitest';
import { startAzureDevOps } from '../../src/sandbox/azure-devops/index.ts';
import { startGitea } from '../../src/sandbox/gitea/index.ts';
import { startGitHub } from '../../src/sandbox/github/index.ts';
import { startGitLab } from '../../src/sandbox/gitlab/index.ts';
import { scratchDirectory, token } from '../sandbox/github/support.ts';
import { startApp } from '../support/app.ts';
import { proposalFlow, PROPOSING } from '../support/proposal-flow.ts';

test.each([
  ['github', startGitHub],
  ['gitlab', startGitLab],
  ['azure-devops', startAzureDevOps],
  ['gitea', startGitea],
])('on %s, with no git, a change made in Azure is merged, withdrawn or declined', async (forge, start) => {
  const host = await start({ directory: await scratchDirectory(), token });
  onTestFinished(() => host.close());
  await host.commit(PROPOSING);
  const env = { PATH: '', TRUEUP_FORGE: forge, TRUEUP_REPO: host.repoUrl, TRUEUP_FORGE_TOKEN: token };
  const app = await startApp({ env });
  onTestFinished(() => app.close());
  host.setWebhook({ url: `${app.url}/api/webhook`, secret: app.settings.TRUEUP_WEBHOOK_SECRET });
  await proposalFlow(app, host);
});
