import { setImmediate as everythingReady } from 'node:timers/promises';
import { createArm } from '../../src/azure/arm.ts';
import { handle } from '../../src/reconcile/handle.ts';
import { accessTo } from '../support/in-process.ts';

const LATENCY_MS = 50;
/** `batchSize` and `newBatchThreshold` of host.json together. */
const AT_ONCE = 24;
const MOST_TICKS = 20_000;

/** Works off a world's messages as several instances would, each with its own adapter, on the virtual clock. */
export async function runWorkers(world, count) {
  const { azure, context, messages } = world;
  const onTheWire = [];
  const access = accessTo(
    (request) => new Promise((reply) => onTheWire.push(() => reply(azure.handle(request)))),
  );
  async function wait(milliseconds) {
    for (const end = context.now() + milliseconds; context.now() < end;)
      await new Promise((next) => onTheWire.push(next));
  }
  const workers = Array.from({ length: count }, () => ({
    context: { ...context, arm: createArm(access, context.now, wait) },
    running: 0,
  }));

  for (let tick = 0; tick < MOST_TICKS; tick++) {
    messages.sort((a, b) => a.at - b.at);
    while (messages[0]?.at <= context.now()) {
      const [worker] = workers.toSorted((a, b) => a.running - b.running);
      if (worker.running === AT_ONCE) break;
      worker.running++;
      void handle(worker.context, messages.shift().message).finally(() => worker.running--);
    }
    await everythingReady();
    if (messages.length === 0 && workers.every(({ running }) => running === 0)) return;
    world.wait(LATENCY_MS);
    for (const arrive of onTheWire.splice(0)) arrive();
    await everythingReady();
  }
  throw new Error('The workers do not come to rest.');
}
