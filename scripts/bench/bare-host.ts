// What Azure's worker does for a first request: load the bundle, then invoke. It listens to no queue.
import { randomUUID } from 'node:crypto';
import { loadApp } from '../../src/sandbox/host/app.ts';
import { hostFunction } from '../../src/sandbox/host/function.ts';
import { listenForHttp } from '../../src/sandbox/host/http-trigger.ts';

const began = performance.now();
const { functions } = await loadApp(process.argv[2] ?? '', console.error);
const loadMs = performance.now() - began;

const triggers = functions
  .map((each) => hostFunction(each, 60_000, console.error))
  .filter(({ trigger }) => trigger.type === 'httpTrigger');
const { url } = await listenForHttp(triggers, { port: 0, routePrefix: 'api', functionKey: randomUUID() });
console.log(`Loaded in ${loadMs} ms, at ${url}`);
