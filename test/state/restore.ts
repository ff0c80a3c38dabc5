import { openState } from '../../src/reconcile/store/tables.ts';
import { createStore } from '../../src/state/store.ts';
import { createWorld } from '../support/world.ts';
import { restoreStorage } from './raw-storage.ts';
import { actionsOn, unpack } from './replay.ts';

/** Swaps strings anywhere in a value, and in what its functions take (`inward`) and return (`outward`). */
function translated(value, outward, inward) {
  const out = (part) => translated(part, outward, inward);
  if (typeof value === 'string') return outward.get(value) ?? value;
  if (typeof value === 'function') return (...values) => out(value(...translated(values, inward, outward)));
  if (value instanceof Promise) return value.then(out);
  if (value instanceof Map) return new Map(out([...value]));
  if (Array.isArray(value)) return value.map(out);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, out(part)]));
}

/** The code under test, on what the release stored and queued, with Azure and the Git host as it left them. */
export async function restore(storage, { past, messages = [], ...stored }) {
  const world = createWorld();
  const { context } = world;
  await restoreStorage(storage, stored);
  context.state = openState(createStore(storage, 'trueup'));
  world.messages.push(...structuredClone(messages));

  // The stored state names commits, so the engine must see the recorded ids, however the host computes its own.
  const [recordedIds, hostIds] = [new Map(), new Map()];
  context.source = translated(context.source, recordedIds, hostIds);
  context.forge = translated(context.forge, recordedIds, hostIds);

  const actions = actionsOn(world);
  async function replay(events) {
    for (const { at, action, values, status, commit } of unpack(events)) {
      actions.waitUntil(at);
      const result = await actions[action](...values);
      if (result?.status !== status)
        throw new Error(`Azure answers ${result.status} where it answered ${status}: ${values[0].url}`);
      if (!commit) continue;
      recordedIds.set(result.commit, commit);
      hostIds.set(commit, result.commit);
    }
  }
  await replay(past);
  return { world, replay, recordedId: (id) => recordedIds.get(id) };
}
