// Runs the Function App in the working directory, as a child of package.test.ts.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { startHost } from '../../src/sandbox/host/index.ts';

process.once('disconnect', () => process.exit());

const { url } = await startHost({
  bundle: resolve(JSON.parse(readFileSync('package.json', 'utf8')).main),
  hostJson: resolve('host.json'),
  port: 0,
  functionKey: process.env.TRUEUP_FUNCTION_KEY,
  log: ({ level, message }) => level === 'error' && console.error(message),
});

process.send({ url, node: process.version, hasGit: spawnSync('git', ['--version']).error === undefined });
