import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ZERO_SUBSCRIPTION, type DesiredState } from '../../manifest/index.ts';
import { TENANT } from '../../azure/guard.ts';
import { subscriptionOf } from '../../core/id.ts';
import { startAzure, type ServerOptions } from '../../sandbox/azure/index.ts';
import { startAzurite } from '../../sandbox/azurite.ts';
import { startSlack } from '../../sandbox/chat/slack.ts';
import { author } from '../../sandbox/git-host/repository.ts';
import type { GitHost } from '../../sandbox/git-host/types.ts';
import type { Log } from '../../sandbox/host/index.ts';
import { freePort, randomKey, startApp } from '../local-host.ts';
import { standIns, type HostName } from './hosts.ts';
import { seedAzure, seedRepository } from './seed.ts';

export interface StageOptions {
  readonly folder: string;
  readonly desired: DesiredState;
  readonly forge: HostName;
  readonly port: number;
  readonly schedule: string;
  readonly azure: ServerOptions;
  readonly faults: readonly unknown[];
  readonly log: Log;
  readonly say: (line: string) => void;
}

/** Takes something that was started, to stop it when the sandbox ends, last first. */
export type Keep = <T extends { close(): Promise<unknown> }>(started: T) => T;

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** Starts storage, Azure, the Git host and the app, all on loopback. */
export async function setStage(options: StageOptions, keep: Keep) {
  const directory = await mkdtemp(join(tmpdir(), 'trueup-sandbox-'));
  keep({ close: () => rm(directory, { recursive: true, force: true }) });

  const azure = keep(await startAzure(options.azure));
  for (const fault of options.faults) await injectFault(azure.url, fault);
  const startHost = await standIns[options.forge]();
  const host: GitHost = keep(await startHost({ directory, autoPull: true }));
  const onMessage = ({ text }: { text: readonly string[] }) =>
    options.say(`Slack: ${text.join(' ').replace(/^:\w+: /, '')}`);
  const slack = keep(await startSlack({ onMessage }));
  const storage = keep(await startAzurite());
  seedAzure(azure, options.desired, options.say);
  const path = await seedRepository(host, options.folder);
  const checkout = join(directory, 'infra');
  // So that committing works on a machine where Git was never set up, and asks for no signing key.
  const config = [`user.name=${author.name}`, `user.email=${author.email}`, 'commit.gpgSign=false'];
  const flags = config.map((setting) => `--config=${setting}`);
  await promisify(execFile)('git', ['clone', '--quiet', ...flags, '--', host.repoUrl, checkout]);

  const [functionKey, approvalKey, webhookSecret] = [randomKey(), randomKey(), randomKey()];
  const scopes = [
    `/subscriptions/${ZERO_SUBSCRIPTION}`,
    ...options.desired.resources.map(({ id }) => subscriptionOf(id) || TENANT),
  ];
  // The app reads its own address as it loads, which is before it listens.
  const port = options.port || (await freePort());
  useOnly({
    TRUEUP_FORGE: options.forge,
    TRUEUP_REPO: host.repoUrl,
    TRUEUP_PATH: path,
    // The stand-in demands no token, but tells the app's comments from a person's by it.
    TRUEUP_FORGE_TOKEN: randomKey(),
    TRUEUP_PUBLIC_URL: `http://127.0.0.1:${port}`,
    TRUEUP_SCHEDULE: options.schedule,
    TRUEUP_WEBHOOK_SECRET: webhookSecret,
    TRUEUP_APPROVAL_KEY: approvalKey,
    TRUEUP_SLACK_WEBHOOK: slack.url,
    TRUEUP_ARM_ENDPOINT: azure.url,
    TRUEUP_KEY_VAULT_URL: azure.vaultUrl,
    TRUEUP_SCOPES: [...new Set(scopes)].join(),
    AZURE_SUBSCRIPTION_ID: ZERO_SUBSCRIPTION,
    AzureWebJobsStorage: storage.connectionString,
    AzureFunctionsJobHost__extensions__queues__maxPollingInterval: '00:00:00.200',
  });
  const app = keep(await startApp(port, functionKey, options.log));
  host.setWebhook({ url: `${app.url}/api/webhook`, secret: webhookSecret });

  const environment = {
    TRUEUP_URL: app.url,
    TRUEUP_FUNCTION_KEY: functionKey,
    TRUEUP_APPROVAL_KEY: approvalKey,
    TRUEUP_ARM_ENDPOINT: azure.url,
    TRUEUP_KEY_VAULT_URL: azure.vaultUrl,
    AZURE_SUBSCRIPTION_ID: ZERO_SUBSCRIPTION,
  };
  return { azure, host, checkout, path, environment };
}

async function injectFault(url: string, fault: unknown): Promise<void> {
  const response = await fetch(`${url}/_emulator/faults`, { method: 'POST', body: JSON.stringify(fault) });
  if (!response.ok) throw new Error(`--fault was refused: ${await response.text()}`);
}

/** A setting from the user's shell must not point the sandbox at anything real. */
function useOnly(settings: Record<string, string>): void {
  const inherited = Object.keys(process.env).filter((name) =>
    /^(TRUEUP_|AZURE)|^(https?|all)_proxy$/i.test(name),
  );
  for (const name of inherited) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, settings);
}
