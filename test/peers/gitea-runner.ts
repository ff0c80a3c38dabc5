import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { vi } from 'vitest';

const program = fileURLToPath(new URL('../../.tools/gitea/bin/gitea', import.meta.url));
const people = ['owner', 'bot', 'maintainer', 'outsider'];
const repository = '/repos/owner/infra';
const fork = '/repos/outsider/infra';

/**
 * A real Gitea on loopback with the private repository owner/infra, whose main holds a README. `bot` is
 * its administrator, `maintainer` may write, and `outsider` may read. The acts are named as the GitHub
 * stand-in's are, but all are asynchronous, and Gitea sends their webhooks a moment later.
 */
export async function startGitea() {
  const { origin, home, tokens, newToken, close } = await startServer();
  const apiUrl = `${origin}/api/v1`;

  async function api(login, method, path, body) {
    const response = await fetch(apiUrl + path, {
      method,
      headers: { authorization: `token ${tokens[login]}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }
  const asOwner = (method, path, body) => api('owner', method, repository + path, body);
  const pull = (number) => asOwner('GET', `/pulls/${number}`);
  const setPermission = (login, permission) => asOwner('PUT', `/collaborators/${login}`, { permission });

  async function commitTo(path, login, files, { branch = 'main', message = 'Change the manifests' } = {}) {
    const tip = await api(login, 'GET', `${path}/branches/${branch}`).catch(() => undefined);
    const from = tip ? branch : 'main';
    const { tree } = await api(login, 'GET', `${path}/git/trees/${tip?.commit.id ?? from}?recursive=true`);
    const changes = Object.entries(files).map(([file, content]) => {
      const sha = tree.find((entry) => entry.path === file)?.sha;
      if (content === null) return { operation: 'delete', path: file, sha };
      const operation = sha ? 'update' : 'create';
      return { operation, path: file, sha, content: Buffer.from(content).toString('base64') };
    });
    const body = { branch: from, new_branch: branch, message, files: changes };
    return (await api(login, 'POST', `${path}/contents`, body)).commit.sha;
  }

  /** Gitea moves a pull request's ref in the background. */
  const headArrives = (number, sha) =>
    eventually(async () => {
      const [{ object }] = await asOwner('GET', `/git/refs/pull/${number}/head`);
      if (object.sha !== sha) throw new Error(`Pull request ${number} is not at ${sha} yet.`);
      return sha;
    });

  try {
    await api('owner', 'POST', '/user/repos', { name: 'infra', private: true, auto_init: true });
    // This hook starts Gitea once more for each push, only to refuse one to refs/pull, which no test makes.
    await rm(join(home, 'data/gitea-repositories/owner/infra.git/hooks/update'));
    await setPermission('bot', 'admin');
    await setPermission('maintainer', 'write');
    await setPermission('outsider', 'read');
    await api('outsider', 'POST', `${repository}/forks`, {});
  } catch (error) {
    await close();
    throw error;
  }

  return {
    repoUrl: `${origin}/owner/infra.git`,
    apiUrl,
    /** The bot's, with only the scopes that docs/hosts/gitea.md asks for. */
    token: tokens.bot,
    tokenOf: (login) => tokens[login],
    newToken,
    api,
    close,
    setPermission,
    setVisibility: (visibility) => asOwner('PATCH', '', { private: visibility === 'private' }),

    async setWebhook(webhook) {
      for (const { id } of await asOwner('GET', '/hooks')) await asOwner('DELETE', `/hooks/${id}`);
      if (!webhook) return;
      const { url, secret, contentType = 'json' } = webhook;
      await asOwner('POST', '/hooks', {
        type: 'gitea',
        active: true,
        events: ['push', 'pull_request_only', 'pull_request_sync', 'pull_request_comment'],
        config: { url, secret, content_type: contentType },
      });
    },

    commit: (files, options) => commitTo(repository, 'maintainer', files, options),

    deleteBranch: (branch) => asOwner('DELETE', `/branches/${branch}`),
    protectBranch: (branch) => asOwner('POST', '/branch_protections', { rule_name: branch }),
    pull,

    /** There is one fork, the outsider's. It was made when main held only the README. */
    async openPull({ branch, base = 'main', fork: isFork = false, author, files }) {
      const login = author ?? (isFork ? 'outsider' : 'maintainer');
      if (files) await commitTo(isFork ? fork : repository, login, files, { branch });
      const body = { title: branch, base, head: isFork ? `outsider:${branch}` : branch };
      return (await api(login, 'POST', `${repository}/pulls`, body)).number;
    },

    async pushToPull(number, files) {
      const { head, user } = await pull(number);
      const sha = await commitTo(`/repos/${head.repo.full_name}`, user.login, files, { branch: head.ref });
      return headArrives(number, sha);
    },

    /** Merges the base into the head. */
    async updatePull(number) {
      await asOwner('POST', `/pulls/${number}/update`);
      const { head } = await pull(number);
      return headArrives(number, (await asOwner('GET', `/branches/${head.ref}`)).commit.id);
    },

    async merge(number, { method = 'merge' } = {}) {
      // It refuses while a check for conflicts is due, and may start that only once someone looks.
      await eventually(async () => {
        await pull(number);
        await api('maintainer', 'POST', `${repository}/pulls/${number}/merge`, { Do: method });
      });
      return (await pull(number)).merge_commit_sha;
    },

    closePull: (number) => asOwner('PATCH', `/pulls/${number}`, { state: 'closed' }),
    reopenPull: (number) => asOwner('PATCH', `/pulls/${number}`, { state: 'open' }),
    retarget: (number, base) => asOwner('PATCH', `/pulls/${number}`, { base }),

    comment: async (number, author, body) =>
      (await api(author, 'POST', `${repository}/issues/${number}/comments`, { body })).id,
    editComment: (id, body) => asOwner('PATCH', `/issues/comments/${id}`, { body }),
    deleteComment: (id) => asOwner('DELETE', `/issues/comments/${id}`),
    comments: async (number) =>
      (await asOwner('GET', `/issues/${number}/comments`)).map(({ id, user, body }) => ({
        id,
        author: user.login,
        body,
      })),

    /** Oldest first. */
    async requiredStatus(number, context) {
      const { head } = await asOwner('GET', `/pulls/${number}`);
      const { statuses } = await asOwner('GET', `/commits/${head.sha}/status`);
      return statuses?.find((status) => status.context === context)?.status;
    },
    async statuses(sha) {
      const all = [];
      for (let page = 1; ; page++) {
        const some = await asOwner('GET', `/statuses/${sha}?sort=highestindex&page=${page}`);
        if (some.length === 0) return all.sort((a, b) => a.id - b.id);
        all.push(...some.map((status) => ({ ...status, state: status.status })));
      }
    },
  };
}

async function startServer() {
  if (!existsSync(program)) throw new Error('gitea is not in .tools/. Run scripts/install-peers.sh.');
  const home = await mkdtemp(join(tmpdir(), 'trueup-gitea-'));
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const config = join(home, 'app.ini');
  await writeFile(config, settings(home, port));

  // Gitea refuses to run as root.
  const idOfNobody = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
  if (user) for (const path of [home, config]) await chown(path, user.uid, user.gid);

  // Each push starts Gitea again for every hook, and much of a start is garbage collection.
  const env = { PATH: process.env.PATH, HOME: home, GITEA_WORK_DIR: home, GOGC: '800' };
  const options = { cwd: home, env, ...user };
  const run = async (...args) =>
    (await promisify(execFile)(program, [...args, '--config', config], options)).stdout;

  let server;
  async function close() {
    if (server?.kill('SIGKILL')) await once(server, 'exit');
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    await run('migrate');
    const tokens = {};
    for (const login of people) {
      const scopes = login === 'bot' ? 'write:repository,write:issue,read:user' : 'all';
      const output = await run(
        ...['admin', 'user', 'create', '--username', login, '--email', `${login}@example.invalid`],
        ...['--password', randomUUID(), '--must-change-password=false', '--admin=false'],
        ...['--access-token', '--access-token-scopes', scopes],
      );
      tokens[login] = /\b[\da-f]{40}\b/.exec(output)[0];
    }
    server = spawn(program, ['web', '--config', config], { ...options, stdio: 'ignore' });
    await eventually(async () => (await fetch(`${origin}/api/v1/version`)).json());
    async function newToken(login, scopes) {
      const flags = ['--username', login, '--token-name', randomUUID(), '--scopes', scopes];
      return /\b[\da-f]{40}\b/.exec(await run('admin', 'user', 'generate-access-token', ...flags))[0];
    }
    return { origin, home, tokens, newToken, close };
  } catch (error) {
    await close();
    throw error;
  }
}

const settings = (home, port) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${home}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[repository]
DEFAULT_BRANCH = main
[repository.pull-request]
; Or every push to main tries the merge of each pull request that an earlier test left open.
DELAY_CHECK_FOR_INACTIVE_DAYS = 0
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Error
`;

const eventually = (attempt) => vi.waitFor(attempt, { timeout: 60_000, interval: 200 });

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
