import { readClientSettings } from '../app/settings.ts';
import { textAt, type Json } from '../core/json.ts';
import type { Status } from '../reconcile/summary.ts';

const TIMEOUT_MS = 60_000;

/** Calls a running app. */
export function createClient(environment: NodeJS.ProcessEnv) {
  const {
    TRUEUP_URL: url,
    TRUEUP_FUNCTION_KEY: key,
    TRUEUP_APPROVAL_KEY: approvalKey = '',
  } = readClientSettings(environment);

  async function call(route: string, body?: object, headers: Record<string, string> = {}): Promise<unknown> {
    const response = await fetch(`${url.replace(/\/api$/, '')}/api/${route}`, {
      method: body ? 'POST' : 'GET',
      body: body && JSON.stringify(body),
      headers: { 'x-functions-key': key, 'content-type': 'application/json', ...headers },
      redirect: 'error',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => Promise.reject(new Error(`Nothing answers at ${url}. Check TRUEUP_URL.`)));

    const answer = (await response.json().catch(() => undefined)) as Json | undefined;
    if (response.ok && answer !== undefined) return answer;
    if (response.status === 401) throw new Error('The app refused TRUEUP_FUNCTION_KEY.');
    throw new Error(textAt(answer, 'error') || `The app answered ${response.status}.`);
  }

  return {
    status: () => call('status') as Promise<Status>,
    resync: (body: { resources?: readonly string[]; force?: boolean }) => call('resync', body),
    approve: (fingerprint: string, by: string) =>
      call('approve', { fingerprint, by }, { 'x-trueup-approval-key': approvalKey }),
  };
}

export type Client = ReturnType<typeof createClient>;
