import { onTestFinished, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { proposalFlow, PROPOSING } from '../support/proposal-flow.ts';
import { startGitea } from './gitea-runner.ts';

test('on the real Gitea, a change made in Azure is merged, withdrawn or declined', async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.close());
  await gitea.commit(PROPOSING);
  const app = await startApp({
    env: { TRUEUP_REPO: gitea.repoUrl, TRUEUP_FORGE: 'gitea', TRUEUP_FORGE_TOKEN: gitea.token },
  });
  onTestFinished(() => app.close());
  await gitea.setWebhook({ url: `${app.url}/api/webhook`, secret: app.settings.TRUEUP_WEBHOOK_SECRET });
  await proposalFlow(app, gitea);
});
