import { setTimeout as sleep } from 'node:timers/promises';
import { connectToAzure } from '../../src/app/azure.ts';
import { readAzureSettings } from '../../src/app/settings.ts';

export const GROUP_API = '2024-03-01';
export const TIMEOUT_MS = 10 * 60_000;

const CONSENT = 'create-and-delete';

/** Where the live test may run. Throws, with the way out, unless the user has said so. */
export function readTarget(environment) {
  const { AZURE_SUBSCRIPTION_ID, TRUEUP_CLOUD, TRUEUP_ARM_ENDPOINT, TRUEUP_LIVE_TEST } = environment;
  if (!AZURE_SUBSCRIPTION_ID?.trim() || TRUEUP_LIVE_TEST !== CONSENT) {
    throw new Error(
      'The live test creates a resource group in a real subscription, and then deletes it. ' +
        `To allow that, run "az login", and set AZURE_SUBSCRIPTION_ID and TRUEUP_LIVE_TEST=${CONSENT}.`,
    );
  }
  return {
    settings: { AZURE_SUBSCRIPTION_ID, TRUEUP_CLOUD, TRUEUP_ARM_ENDPOINT },
    location: environment.AZURE_LOCATION || 'westeurope',
  };
}

/** Resolves to the first truthy answer of `check`, at Azure's pace. */
export async function patiently(check, describe) {
  const start = Date.now();
  while (Date.now() - start < TIMEOUT_MS) {
    const answer = await check();
    if (answer) return answer;
    await sleep(Math.min(100 + (Date.now() - start) / 10, 5000));
  }
  throw new Error(`It never happened: ${await describe()}`);
}

/** Azure as someone other than the app uses it, and kept within one group. */
export function openGroup({ settings }, groupId) {
  const { arm } = connectToAzure(readAzureSettings({ ...settings, TRUEUP_SCOPES: groupId }), {
    mayWrite: true,
  });
  return {
    /** The body, or undefined if there is no such resource. */
    async read(id, apiVersion) {
      const reading = await arm.get(id, apiVersion);
      if (reading.status === 'unknown') throw new Error(`${id} cannot be read: ${reading.reason}`);
      return reading.body;
    },
    async write(id, apiVersion, request) {
      let progress = await arm.send(id, apiVersion, request);
      await patiently(
        async () =>
          progress.status !== 'running' ||
          (progress = await arm.poll(progress.operation)).status !== 'running',
        () => `the end of ${request.method} ${id}`,
      );
      if (progress.status !== 'done') throw new Error(`${request.method} ${id}: ${progress.failure.message}`);
    },
  };
}
