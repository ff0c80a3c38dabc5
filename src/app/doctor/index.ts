import { firstLineOf } from '../../core/error.ts';
import { catalog } from '../../catalog/index.ts';
import type { Context } from '../../reconcile/context.ts';
import { readStatus } from '../../reconcile/status/status.ts';
import { openDeliveries } from '../deliveries.ts';
import type { Settings } from '../settings.ts';
import type { Adapters } from '../wire.ts';
import { checkChannels } from './channels.ts';
import { attempt, failed, fine, inTime, TRY_AGAIN, warning, type Check, type Findings } from './check.ts';
import { checkPastDeliveries, checkSentDelivery, hasDeliveries, type Seen } from './delivery.ts';
import { checkApprovers, checkGitHost, checkProposals } from './git-host.ts';
import { checkHook, checkSecret } from './hook.ts';
import { checkProviders } from './providers.ts';
import { checkRepository } from './repository.ts';
import { checkRights } from './rights.ts';
import { checkStorage } from './storage.ts';
import { checkSyncs } from './syncs.ts';
import { checkVault } from './vault.ts';
import { openWorkers } from './workers.ts';

/** What `start` has set going. The caller carries it, so that any instance can follow it up. */
interface Run {
  readonly since: number;
  readonly delivery?: 'sent' | 'unsent';
}

const NEEDS_STORAGE = 'Mend what is said of storage first. The identity must be able to write there too.';

/** The checks that need no running app. Outside the app they only read. */
export async function checkAccess(settings: Settings, adapters: Adapters, isInApp = false): Promise<Check[]> {
  const { arm, vault, forge } = adapters;
  const [{ checks, resources, policy }, gitHost, storage, channels] = await Promise.all([
    checkRepository(adapters),
    attempt('Git host', checkGitHost(settings, adapters, isInApp)),
    checkStorage(settings),
    attempt('notices', checkChannels(settings, adapters, isInApp), NEEDS_STORAGE),
  ]);
  const forResources = await Promise.all([
    attempt('proposals', checkProposals(adapters, resources ?? [])),
    attempt('vault', checkVault(settings, vault, resources ?? [], isInApp)),
    // All kinds: a scope without manifests is checked for what any of them would need.
    attempt('Azure', checkRights(catalog, settings, arm, resources ?? [])),
    resources
      ? attempt('providers', checkProviders(settings, arm, resources))
      : [
          warning(
            'providers',
            'Which are needed is not known.',
            'Mend the repository or the manifests first.',
          ),
        ],
  ]);
  return [
    fine('settings', `All are valid, in ${settings.TRUEUP_MODE} mode.`),
    ...checks,
    ...gitHost,
    ...checkApprovers(forge, policy),
    ...storage,
    ...forResources.flat(),
    ...(forge ? checkSecret(settings) : []),
    ...channels,
  ];
}

/** The checks as the running app makes them. Neither call waits for a worker or a webhook: the caller asks again. */
export function createDoctor(settings: Settings, adapters: Adapters & Context) {
  const { setup } = adapters;
  const [workers, deliveries] = [openWorkers(settings, adapters), openDeliveries(settings)];
  const seen = async (): Promise<Seen> => ({
    accepted: await deliveries.last('accepted'),
    refused: await deliveries.last('refused'),
  });

  async function askForDelivery(appUrl: string): ReturnType<typeof checkHook> {
    if (!setup || settings.TRUEUP_WEBHOOK_SECRET === undefined) return { checks: [] };
    try {
      const ask = async () => checkHook(settings, setup, appUrl, hasDeliveries(await seen(), adapters.now()));
      return await inTime(ask());
    } catch (error) {
      const message = `It could not be checked: ${firstLineOf(error)}`;
      const fix = `Mend what is said of the Git host or storage, if anything. ${TRY_AGAIN}`;
      return { checks: [warning('webhook', message, fix)], delivery: 'unsent' };
    }
  }

  async function checkDelivery({ since, delivery }: Run): Promise<Check[]> {
    if (!setup || !delivery) return [];
    const check = delivery === 'sent' ? checkSentDelivery : checkPastDeliveries;
    return [check(await seen(), since, setup.guide)];
  }

  const queryOf = ({ since, delivery = '' }: { since: number; delivery?: string }) =>
    `since=${since}&delivery=${delivery}`;

  return {
    async start(appUrl: string): Promise<Findings> {
      const since = adapters.now();
      const [access, syncs, hook, unsent] = await Promise.all([
        checkAccess(settings, adapters, true),
        attempt(
          'syncs',
          readStatus(adapters).then((status) => checkSyncs(settings, status)),
          NEEDS_STORAGE,
        ),
        askForDelivery(appUrl),
        inTime(workers.sendProbes(since)).then(
          () => undefined,
          (error: unknown) =>
            failed('workers', `Nothing can be queued: ${firstLineOf(error)}`, NEEDS_STORAGE),
        ),
      ]);
      const checks = [...access, ...syncs, ...hook.checks];
      return unsent ? { checks: [...checks, unsent] } : { checks, next: queryOf({ ...hook, since }) };
    },

    async followUp(run: Run): Promise<Findings> {
      const found = await Promise.all([
        attempt('delivery', checkDelivery(run), NEEDS_STORAGE),
        attempt('workers', workers.checkProbes(run.since), NEEDS_STORAGE),
        attempt('messages', workers.checkPoison(), NEEDS_STORAGE),
        attempt('timer', workers.checkTimer(), NEEDS_STORAGE),
      ]);
      const checks = found.flat();
      return { checks, ...(checks.some(({ isAwaited }) => isAwaited) && { next: queryOf(run) }) };
    },
  };
}
