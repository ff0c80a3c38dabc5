import { group, manifest, nsg } from '../support/manifests.ts';
import { createWorld, MINUTE } from '../support/world.ts';

export const HOUR = 60 * MINUTE;
export const DELETABLE = { lifecycle: { deletion: 'delete' } };
export const REPLACEABLE = { lifecycle: { replace: true } };

export const firewalls = (count, prefix = 'n') => Array.from({ length: count }, (_, n) => nsg(prefix + n));

/** Another zone takes a replacement. */
export const gateway = (name, zone, tags) =>
  manifest('NatGateway', name, { sku: { name: 'Standard' }, zones: [zone], tags }, REPLACEABLE);

export const deletesIn = (writes) => writes.filter((write) => write.startsWith('DELETE')).toSorted();

/** A converged world: the group `rg`, and these in it. */
export async function worldWith(manifests, settings) {
  const world = createWorld();
  await world.converge([group(), ...manifests], settings);
  return world;
}

export const isRequest = (method, pathEnds) => (request) =>
  request.method === method && new URL(request.url).pathname.endsWith(pathEnds);

/** Lets time pass with no gap: every message is handled when it is due, and the timer runs every five minutes. */
export async function pass(world, span) {
  const { now } = world.context;
  for (const end = now() + span; now() < end;) {
    const next = Math.min(now() + 5 * MINUTE, end);
    await world.resync({ cause: 'timer' }, { horizon: next - now() });
    world.wait(Math.max(next - now(), 0));
  }
  return world.status();
}

/**
 * Starts `work`, and holds back its first call of `port[method]` for which `isIt` holds. Returns when that call
 * is made, with a function that lets it through and waits for the work to end.
 */
export async function stall(port, method, work, isIt = () => true) {
  const original = port[method];
  let reach, release;
  const reached = new Promise((resolve) => (reach = resolve));
  const released = new Promise((resolve) => (release = resolve));
  port[method] = (...values) => {
    if (!isIt(...values)) return original(...values);
    port[method] = original;
    reach(true);
    return released.then(() => original(...values));
  };
  const ended = work();
  if (!(await Promise.race([reached, ended.then(() => false)]))) throw new Error(`${method} was not called.`);
  return () => (release(), ended);
}

/** The same for a request on its way to Azure. */
export function stallRequest(world, work, isIt) {
  world.onRequest = (request) => world.azure.handle(request);
  return stall(world, 'onRequest', work, isIt);
}
