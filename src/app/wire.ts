import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import packageJson from '../../package.json' with { type: 'json' };
import { createVault, unavailableVault } from '../azure/vault.ts';
import { apiVersions } from '../catalog/index.ts';
import { createSource } from '../git/index.ts';
import type { Context, Deployment } from '../reconcile/context.ts';
import { digestOf } from '../reconcile/digest.ts';
import type { Queue } from '../reconcile/ports/queue.ts';
import { openState } from '../reconcile/store/tables.ts';
import { createStore } from '../state/store.ts';
import { connectToAzure } from './azure.ts';
import { connectToForge } from './forge.ts';
import type { Settings } from './settings.ts';
import { storageAccountOf, storageNameOf } from './storage.ts';

const LONGEST_TAG_VALUE = 256;

/** The one place where adapters meet ports. Each invocation adds its own log. */
export function wire(settings: Settings, queue: Queue): Omit<Context, 'log'> {
  const { TRUEUP_REPO: repo, TRUEUP_KEY_VAULT_URL: vaultUrl } = settings;
  const bounds = { mayWrite: settings.TRUEUP_MODE === 'apply', ownGroup: settings.TRUEUP_OWN_GROUP };
  const { access, arm, availability } = connectToAzure(settings, bounds);
  const { forge, gitToken } = connectToForge(settings);
  return {
    deployment: deploymentOf(settings),
    arm,
    availability,
    vault:
      vaultUrl === undefined
        ? unavailableVault('It uses a secret, and TRUEUP_KEY_VAULT_URL is not set.')
        : createVault({ ...access, endpoint: vaultUrl }),
    source: createSource({
      repo,
      token: gitToken,
      cacheDirectory: scratchDirectory(),
    }),
    forge,
    state: openState(createStore(storageAccountOf(settings), storageNameOf(settings))),
    queue,
    now: Date.now,
    random: Math.random,
  };
}

function deploymentOf(settings: Settings): Deployment {
  const {
    TRUEUP_NAME: name,
    TRUEUP_REPO: repo,
    TRUEUP_PATH: path,
    AZURE_SUBSCRIPTION_ID: subscription,
  } = settings;
  // Spelt one way, so that adding ".git" to the setting does not disown everything.
  const repository = repo
    .replace(/^https?:\/\//i, '')
    .replace(/(\.git)?\/*$/i, '')
    .toLowerCase();
  return {
    name,
    owner: `${name.toLowerCase()}@${repository}`.slice(0, LONGEST_TAG_VALUE),
    mode: settings.TRUEUP_MODE,
    branch: settings.TRUEUP_BRANCH,
    path,
    subscription,
    publicUrl: settings.TRUEUP_PUBLIC_URL,
    historyDays: settings.TRUEUP_HISTORY_DAYS,
    basis: digestOf([packageJson.version, apiVersions(), path, subscription]),
  };
}

/** This process's own: another one may be fetching too, and no other user can have prepared it. */
function scratchDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'trueup-git-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
