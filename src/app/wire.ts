import { tmpdir } from 'node:os';
import { createVault, unavailableVault } from '../azure/vault.ts';
import type { Setup } from '../forge/setup.ts';
import { createSource } from '../git/index.ts';
import type { Context } from '../reconcile/context.ts';
import type { Queue } from '../reconcile/ports/queue.ts';
import { openState } from '../reconcile/store/tables.ts';
import { createStore } from '../state/store.ts';
import { connectToAzure } from './azure.ts';
import { channelsOf } from './channels.ts';
import { deploymentOf } from './deployment.ts';
import { connectToForge } from './forge.ts';
import type { Settings } from './settings.ts';
import { storageAccountOf, storageNameOf } from './storage.ts';

/** `setup` is for `doctor` alone. */
export type Adapters = Omit<Context, 'log'> & { readonly setup?: Setup };

/** The one place where adapters meet ports. Each invocation adds its own log. */
export function wire(settings: Settings, queue: Queue): Adapters {
  const { TRUEUP_REPO: repo, TRUEUP_KEY_VAULT_URL: vaultUrl } = settings;
  const bounds = { mayWrite: settings.TRUEUP_MODE === 'apply', ownGroup: settings.TRUEUP_OWN_GROUP };
  const { access, arm, availability } = connectToAzure(settings, bounds);
  const { forge, proposals, setup, git } = connectToForge(settings);
  return {
    deployment: deploymentOf(settings),
    arm,
    availability,
    vault:
      vaultUrl === undefined
        ? unavailableVault('It uses a secret, and TRUEUP_KEY_VAULT_URL is not set.')
        : createVault({ ...access, endpoint: vaultUrl }),
    source: createSource({ ...git, repo, cacheDirectory: tmpdir() }),
    forge,
    proposals,
    channels: channelsOf(settings),
    setup,
    state: openState(createStore(storageAccountOf(settings), storageNameOf(settings))),
    queue,
    now: Date.now,
    random: Math.random,
  };
}
