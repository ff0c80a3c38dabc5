import { createAvailabilityCheck } from '../../src/azure/availability.ts';
import { createArm } from '../../src/azure/arm.ts';
import { guardArm } from '../../src/azure/guard.ts';
import { createVault } from '../../src/azure/vault.ts';
import { labelOf } from '../../src/core/id.ts';
import { loadDesiredState } from '../../src/manifest/index.ts';
import { approve } from '../../src/reconcile/controls/approvals.ts';
import { handle } from '../../src/reconcile/handle.ts';
import { openState } from '../../src/reconcile/store/tables.ts';
import { readStatus } from '../../src/reconcile/status/status.ts';
import { planAll } from '../../src/planning/index.ts';
import { createAzure } from '../../src/sandbox/azure/index.ts';
import { accessTo } from './in-process.ts';
import { filesOf, SUBSCRIPTION } from './manifests.ts';
import { createMemoryHost } from './memory-host.ts';
import { createMemoryQueue } from './memory-queue.ts';
import { createMemoryStore } from './memory-store.ts';
import { treeOf } from './tree.ts';

export const MINUTE = 60_000;
export const OWNER = 'trueup@example/infra#main:.';
const MOST_MESSAGES = 50_000;

export function seededRandom(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** The real engine and the real Azure adapters against the emulator, on a virtual clock and without sockets. */
export function createWorld({ azure: azureOptions, mode = 'apply', scopes, owner = OWNER, schedule } = {}) {
  let time = Date.UTC(2027, 0, 1);
  const now = () => time;
  const azure = createAzure({ now, ...azureOptions });
  const access = accessTo((request) => world.onRequest?.(request) ?? azure.handle(request));
  const store = createMemoryStore();
  const { messages, send } = createMemoryQueue(now);
  const host = createMemoryHost(now);
  const logs = [];

  const context = {
    deployment: {
      name: 'trueup',
      owner,
      releasedOwner: 'trueup@example/infra',
      mode,
      branch: 'main',
      path: '.',
      subscription: SUBSCRIPTION,
      loaderDigest: 'test',
      historyDays: 90,
      schedule,
    },
    arm: guardArm(
      createArm(access, now, async (milliseconds) => world.wait(milliseconds)),
      { scopes, mayWrite: mode === 'apply' },
    ),
    availability: createAvailabilityCheck(access, now),
    vault: createVault(access),
    source: host.source,
    forge: host.forge,
    proposals: host.proposals,
    channels: [],
    state: openState(store),
    queue: { send },
    log: (level, message) => logs.push(`${level} ${message}`),
    now,
    random: seededRandom(1),
  };

  /** Handles messages until none is due within `horizon`, or until `isEnough` says so. */
  async function run({ horizon = 4 * MINUTE, isEnough } = {}) {
    const end = time + horizon;
    for (let handled = 0; handled < MOST_MESSAGES; handled++) {
      messages.sort((a, b) => a.at - b.at);
      if (messages.length === 0 || messages[0].at > end || isEnough?.()) return;
      const { message, at } = messages.shift();
      time = Math.max(time, at) + 1;
      await handle(context, message);
    }
    throw new Error('The engine does not come to rest.');
  }

  /** Runs a sync to its end. Returns the status, with the writes that Azure got on the way. */
  async function request(message, options) {
    const before = azure.writes().length;
    await context.queue.send({ type: 'sync', ...message });
    await run(options);
    const requests = azure.writes().slice(before);
    const writes = requests.map(
      ({ method, path }) =>
        `${method} ${path.replace(/^.*\/providers\/[^/]+\/|^\/subscriptions\/[^/]+\//, '')}`,
    );
    return { ...(await world.status()), writes, requests };
  }

  const asFiles = (manifests, settings) =>
    Array.isArray(manifests) ? filesOf(manifests, settings) : manifests;

  const world = {
    azure,
    store,
    context,
    messages,
    host,
    logs,
    run,
    /** May answer a request in Azure's place, or just act before it. */
    onRequest: undefined,
    wait: (milliseconds) => void (time += milliseconds),
    commit: (manifests, settings) => host.commit('refs/heads/main', asFiles(manifests, settings)),
    push: (manifests, settings, options) => (
      world.commit(manifests, settings),
      request({ cause: 'webhook' }, options)
    ),
    resync: (body, options) => request({ cause: 'resync', ...body }, options),
    tick: (options) => (world.wait(5 * MINUTE), request({ cause: 'timer' }, options)),
    /** Lets the timer run so many times, and returns all the writes. */
    async ticks(count, before = () => {}) {
      const writes = [];
      for (let turn = 0; turn < count; turn++) writes.push(...(before(), await world.tick()).writes);
      return writes;
    },
    async approve(fingerprint) {
      if (!(await approve(context, fingerprint, 'a maintainer')))
        throw new Error(`Nothing is held as ${fingerprint}.`);
      return request({ cause: 'resync' });
    },
    async status() {
      const status = await readStatus(context);
      const byLabel = Object.fromEntries(status.resources.map((resource) => [labelOf(resource), resource]));
      const unsynced = Object.entries(byLabel).filter(([, { phase }]) => phase !== 'synced');
      return {
        ...status,
        of: byLabel,
        unsynced: Object.fromEntries(unsynced.map(([label, { phase }]) => [label, phase])),
      };
    },
    /** Pushes, and insists on green. */
    async converge(manifests, settings) {
      const result = await world.push(manifests, settings);
      if (result.state === 'success') return result;
      const problems = [...result.diagnostics, ...result.resources.filter(({ phase }) => phase !== 'synced')];
      throw new Error(`Not converged: ${JSON.stringify(problems, undefined, 2)}`);
    },
    /** What `trueup plan` would say, by label. */
    async plan(manifests, settings) {
      const desired = await loadDesiredState(treeOf(asFiles(manifests, settings)), { path: '.' });
      const errors = desired.diagnostics.filter(({ severity }) => severity === 'error');
      if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join('\n'));
      const deployment = desired.policy.rules && { policy: desired.policy };
      const inputs = { ...desired, deployment, lastApplied: new Map(), now: now() };
      const { changes: planned } = await planAll(context, inputs);
      return Object.fromEntries(
        planned.map(({ change, findings = [] }) => [labelOf(change), { ...change, findings }]),
      );
    },
    statusesOf: (commit, name = 'apply') =>
      host.statuses
        .filter((status) => status.commit === commit && status.context === `trueup/${name}`)
        .map(({ state }) => state),
  };
  return world;
}
