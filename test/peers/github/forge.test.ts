import { describe } from 'vitest';
import { app, checkedGitHub } from './checked.ts';
import { token } from '../../sandbox/github/support.ts';
import { forgeContract } from '../../forge/contract.ts';

const permissions = {
  checks: 'write',
  contents: 'write',
  metadata: 'read',
  pull_requests: 'write',
  statuses: 'write',
};

describe.each([
  ['with a token', { token }],
  ['as an App', { app }],
])('GitHub %s', (_, credential) => {
  forgeContract(async () => {
    const host = await checkedGitHub({ app: { ...app, permissions } });
    host.setPermission('outsider', 'triage');
    return { host, options: { type: 'github', repoUrl: host.repoUrl, ...credential } };
  });
});
