import { isVaultPath } from '../../src/sandbox/azure/azure.ts';
import { createAzure } from '../../src/sandbox/azure/index.ts';
import { accessTo } from '../support/in-process.ts';
import { SECOND } from './clock.ts';
import { faultFor } from './weather.ts';

const rootOf = (path) => path.toLowerCase().split('/').slice(0, 9).join('/');

/** What Azure serialises around a write: worked out from the request, and not by the engine's rule. */
function lanesOf(path, body) {
  const wall = body?.properties?.networkSecurityGroup?.id;
  return wall ? [rootOf(path), rootOf(wall)] : [rootOf(path)];
}

/** The emulator in bad weather, and a record of every write that reaches it. */
export function createCloud(sim) {
  const { dice, clock, note } = sim;
  const writes = [];
  let duration;

  /** A server's operation outlasts a lease, and the wait for an answer. */
  function operationMs({ type }) {
    const longest = /(flexibleServers|managedClusters)$/.test(type) ? dice.pick(sim.slowSeconds) : 2;
    return (duration = dice.between(SECOND / 10, longest * SECOND));
  }
  const azure = createAzure({ now: clock.now, operationMs, retryAfterSeconds: sim.retryAfterSeconds });

  function handle(request) {
    const { method, url, body } = request;
    const path = new URL(url).pathname;
    const isVault = isVaultPath(path);
    const isWrite = method === 'POST' ? path.endsWith('/restart') : method !== 'GET';
    const existed =
      (method === 'DELETE' || isVault) && (isVault ? azure.secrets.get(path.split('/')[2]) : azure.get(path));
    sim.overhear('a URL', url);

    const fault = faultFor(sim, request, isVault);
    const disarm = fault && azure.inject(fault);
    duration = 0;
    const reply = azure.handle(request);
    disarm?.();
    note(() => `  Azure: ${method} ${path.replace(/.*\/providers\/[^/]+/, '')} ${reply.status}`);
    if (!isWrite) return reply;

    // PostgreSQL accepts a write while it is busy, and fails it at once.
    const isRefused = path.includes('/flexibleServers/') && isBusy(path);
    if (isRefused) duration = 0;
    const isTaken = duration > 0;
    writes.push({
      method,
      path,
      isVault,
      existed: Boolean(existed),
      lanes: lanesOf(path, body),
      at: clock.now(),
      until: clock.now() + duration,
      takesEffect: isTaken && !fault?.failOperation,
      isLate: sim.workers.isCallerLate(),
    });
    return reply;
  }

  const isBusy = (id) => writes.some(({ lanes, until }) => until > clock.now() && lanes.includes(rootOf(id)));
  return { azure, writes, isBusy, access: accessTo(handle) };
}
