import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import git from 'isomorphic-git';
import { onTestFinished } from 'vitest';
import { startAzurite } from '../../src/sandbox/azurite.ts';
import { eventually, folderWith, packagePath } from '../support/cli.ts';
import { GROUP_API, openGroup, patiently, TIMEOUT_MS } from './target.ts';

// Each of these cleans up when the test ends, the last made first.

export async function createGroup(target) {
  const name = `trueup-live-${randomBytes(6).toString('hex')}`;
  const id = `/subscriptions/${target.settings.AZURE_SUBSCRIPTION_ID}/resourceGroups/${name}`;
  const azure = openGroup(target, id);
  // A bad login fails here, before there is anything to remove.
  if (await azure.read(id, GROUP_API)) throw new Error(`${name} exists already.`);

  const janitor = spawn(process.execPath, ['--import', 'tsx', join(import.meta.dirname, 'janitor.ts')], {
    detached: true,
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  const ended = once(janitor, 'exit');
  janitor.stdin.write(id);
  onTestFinished(async () => {
    janitor.stdin.end();
    const [exitCode] = await ended;
    if (exitCode !== 0) throw new Error(`The group may still exist. Run: az group delete --name ${name}`);
  }, 2 * TIMEOUT_MS);

  console.log(`Working in the resource group ${name}.`);
  await azure.write(id, GROUP_API, { method: 'PUT', body: { location: target.location } });
  return { id, name, ...azure };
}

export async function createRepository() {
  const dir = folderWith({});
  await git.init({ fs, dir, defaultBranch: 'main' });
  return {
    path: dir,
    async commit(files) {
      for (const [path, content] of Object.entries(files)) fs.writeFileSync(join(dir, path), content);
      await git.add({ fs, dir, filepath: Object.keys(files) });
      return git.commit({
        fs,
        dir,
        message: 'Change the manifests',
        author: { name: 'trueup', email: 'live@example.com' },
      });
    },
  };
}

/** The built `trueup serve`. It inherits the user's login, but no setting of a deployment of theirs. */
export async function serve(settings) {
  const storage = await startAzurite();
  onTestFinished(() => storage.close());
  const key = randomBytes(18).toString('hex');
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TRUEUP_|AzureWebJobs)/i.test(name));
  const app = spawn(process.execPath, [packagePath('dist/cli/trueup.js'), 'serve', '--port', '0'], {
    env: {
      ...Object.fromEntries(inherited),
      ...settings,
      TRUEUP_FUNCTION_KEY: key,
      AzureWebJobsStorage: storage.connectionString,
      TMPDIR: folderWith({}),
    },
  });
  const ended = once(app, 'close');
  onTestFinished(() => (app.kill('SIGKILL'), ended));
  let log = '';
  for (const stream of [app.stdout, app.stderr]) stream.on('data', (text) => (log += text));
  const [, url] = await eventually(
    () => /^Listening on (\S+)\n/m.exec(log),
    () => log,
  );

  async function call(route, method = 'GET') {
    return (await fetch(`${url}/api/${route}`, { method, headers: { 'x-functions-key': key } })).json();
  }

  return {
    /** Resolves once a fresh sync has found Azure to match the commit, and throws if it ends otherwise. */
    async converge(commit) {
      const { requestedAt } = await call('resync', 'POST');
      const status = await patiently(
        async () => {
          const answer = await call('status');
          return (
            answer.commit === commit && answer.syncedAt >= requestedAt && answer.state !== 'pending' && answer
          );
        },
        () => log,
      );
      if (status.state !== 'success') throw new Error(`${JSON.stringify(status, null, 2)}\n${log}`);
    },
    events: async () => (await call('history')).events,
  };
}
