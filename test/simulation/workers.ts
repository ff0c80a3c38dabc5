import { createAvailabilityCheck } from '../../src/azure/availability.ts';
import { createArm } from '../../src/azure/arm.ts';
import { createVault } from '../../src/azure/vault.ts';
import { openState } from '../../src/reconcile/store/tables.ts';
import { SUBSCRIPTION } from '../support/manifests.ts';
import { MINUTE, SECOND } from './clock.ts';

export const deployment = {
  name: 'trueup',
  owner: 'trueup@example/infra#main:.',
  mode: 'apply',
  branch: 'main',
  path: '.',
  subscription: SUBSCRIPTION,
  loaderDigest: 'test',
  historyDays: 90,
};

const WRITES = new Set(['send', 'restart', 'set']);
const KEPT = new Set(['put', 'putAll', 'send', 'setStatus', 'writeComment']);

/** A failure that the simulation caused. Any other error is the engine's own. */
class Injected extends Error {}

/**
 * Processes that share the store, the queue, Azure and Git, and nothing else. Every port call is an event of
 * its own, so others can get in between any two, and a process can die or stall just before and just after each.
 */
export function createWorkers(sim, { count, sabotage = (ports) => ports }) {
  const { dice, clock, faults, note } = sim;
  const tasks = new Set();
  const workers = [];
  let moments = 0;
  let crashes = 0;
  let fatalMoment;
  let caller;

  /** An orderly error unwinds through `finally`. A crash does not: its calls are simply never answered. */
  function crash(worker) {
    note(() => `worker ${worker.number} dies`);
    crashes++;
    workers[worker.number] = undefined;
    for (const task of tasks) if (task.worker === worker && tasks.delete(task)) task.onCrash?.();
  }

  function stall(worker) {
    worker.wakesAt = clock.now() + dice.between(31 * SECOND, dice.pick([MINUTE, 5 * MINUTE]));
    for (const task of tasks) if (task.worker === worker) task.isLate = true;
  }

  /** A moment at which a process can die or stall. Goes on with `act` if and when it is able to. */
  function survive(task, stallKind, act) {
    const { worker } = task;
    if (workers[worker.number] !== worker) return undefined;
    if (worker.wakesAt <= clock.now()) {
      if (moments++ === fatalMoment || faults.strikes('crash')) return crash(worker);
      if (task.isLate || !faults.strikes(stallKind)) return act();
      stall(worker);
    }
    return clock.after(worker.wakesAt - clock.now(), () => survive(task, stallKind, act));
  }

  async function perform(task, port, call) {
    if (++task.calls === task.failsAtCall) throw new Injected('The message is poisoned.');
    const isStorage = port === 'store' || port === 'queue';
    if (isStorage && faults.isDown('storage down')) throw new Injected('Storage is down.');
    if (port === 'source' && faults.isDown('git down')) throw new Injected('Git is down.');
    if (port === 'forge') sim.host.isApiDown = faults.isDown('git host down');
    caller = task;
    const answer = await call();
    if (isStorage && faults.strikes('storage error')) throw new Injected('The answer of storage was lost.');
    return answer;
  }

  function callPort(task, port, name, method, values, call) {
    const isAzure = port === 'arm' || port === 'vault';
    const stallKind = isAzure && WRITES.has(method) ? 'stall before a write' : 'stall';
    task.waitsFor++;
    return new Promise((resolve) => {
      function arrive() {
        note(() => `${task.name}: ${name}.${method} ${isAzure ? '' : JSON.stringify(values)}`);
        if (!isAzure && KEPT.has(method)) sim.searchForPassword(name, values);
        const answer = perform(task, port, call);
        const reply = () => survive(task, 'stall', () => (task.waitsFor--, resolve(answer)));
        return answer.then(reply, reply);
      }
      clock.after(dice.between(1, dice.chance(0.05) ? 300 : 15), () => survive(task, stallKind, arrive));
    });
  }

  /** The same port, with each call made on behalf of `taskOf()`. */
  function interleaved(taskOf, port, target, name = port) {
    const wrap = (method) =>
      method.endsWith('Url') || method === 'takeTurn' || typeof target[method] !== 'function'
        ? target[method]
        : (...values) => callPort(taskOf(), port, name, method, values, () => target[method](...values));
    return Object.fromEntries(Object.keys(target).map((method) => [method, wrap(method)]));
  }

  function boot(number) {
    const { access } = sim.cloud;
    const { store, queue, host } = sim;
    const adapters = {
      arm: createArm(access, clock.now, async () => {}),
      availability: createAvailabilityCheck(access),
    };
    const shared = {
      vault: (sim.vault ??= createVault(access)),
      source: host.source,
      forge: host.forge,
      proposals: host.proposals,
      channels: sim.channels ?? [],
    };
    const ports = sabotage({ ...adapters, ...shared, store, queue });
    const worker = { number, ports, wakesAt: 0, freeSlots: [] };
    // The cache of snapshots is the process's, so a read that fills it is made for whichever task asked last.
    const archive = (name) => interleaved(() => worker.asker, 'store', ports.store.archive(name), name);
    worker.snapshots = openState({ table: ports.store.table, archive }).snapshots;
    return worker;
  }

  /** A context for one task at a time. Making one for every message would take a tenth of the run. */
  function createSlot(worker) {
    const slot = {};
    const { store, channels, ...ports } = worker.ports;
    const port = (...values) => interleaved(() => slot.task, ...values);
    const state = openState({
      table: (name, format) => port('store', store.table(name, format), name),
      archive: (name) => port('store', store.archive(name), name),
    });
    const throughCache =
      (method) =>
      (...values) => {
        const { task } = slot;
        worker.asker = task;
        task.waitsFor++;
        return worker.snapshots[method](...values).finally(() => task.waitsFor--);
      };
    const snapshots = Object.fromEntries(
      Object.keys(worker.snapshots).map((key) => [key, throughCache(key)]),
    );
    slot.context = {
      ...Object.fromEntries(
        Object.entries(ports).map(([name, target]) => [name, target && port(name, target)]),
      ),
      channels: channels.map((channel) => port('channel', channel)),
      deployment,
      state: { ...state, snapshots },
      log: (...line) => (
        note(() => `${slot.task.name}: log ${line[1]}`),
        sim.searchForPassword('the log', line)
      ),
      now: clock.now,
      random: dice.random,
    };
    return slot;
  }

  /** Gives work to a process that is awake. If none is, the platform starts another. */
  function start({ name, work, ...rest }) {
    let number = dice.between(0, count - 1);
    while (workers[number]?.wakesAt > clock.now()) number++;
    const worker = (workers[number] ??= boot(number));
    const task = { ...rest, name: `worker ${number} ${name}`, worker, calls: 0, waitsFor: 0, isLate: false };
    tasks.add(task);
    const slot = Object.assign(worker.freeSlots.pop() ?? createSlot(worker), { task });
    void work(slot.context)
      .then(() => worker.freeSlots.push(slot))
      .catch((error) => {
        note(() => `${task.name}: throws ${error.message}`);
        if (error instanceof Injected) task.onError?.();
        else sim.errors.push(error);
      })
      .finally(() => tasks.delete(task));
  }

  return {
    start,
    isIdle: () => tasks.size === 0,
    isBusy() {
      for (const { waitsFor } of tasks) if (waitsFor === 0) return true;
      return false;
    },
    /** Whether the call in hand comes from a task that has been stalled past its write lock. */
    isCallerLate: () => caller.isLate,
    /** How often a crash could have struck so far: before and after each port call. */
    moments: () => moments,
    crashAt: (moment) => void (fatalMoment = moment),
    crashes: () => crashes,
  };
}
