import { setTimeout as sleep } from 'node:timers/promises';
import { groupOf } from '../core/id.ts';
import { isList, isObject, textAt, valueAt, type JsonObject } from '../core/json/value.ts';
import { ABSENT } from '../core/live-result.ts';
import type { Arm, Failure, Operation, Progress } from '../reconcile/ports/arm.ts';
import type { Access } from './access.ts';
import { classify, provesAbsence, retryAfterOf, unread, type Reply } from './classify.ts';
import { createPacer } from './pace.ts';
import { createTransport, type Silence } from './transport.ts';

/** Far more than any real list has, so that one which never ends is given up on. */
const MOST_PAGES = 200;
/** For one page of a throttled list, and for all of them. An invocation has ten minutes. */
const LONGEST_WAIT_SECONDS = { page: 30, list: 120 };

const isSilence = (answer: Reply | Silence): answer is Silence => 'failure' in answer;
const isSuccess = ({ status }: Reply) => status >= 200 && status < 300;

export function createArm(
  access: Access,
  now: () => number = Date.now,
  wait: (ms: number) => Promise<unknown> = sleep,
): Arm {
  const pacer = createPacer(now);
  const call = createTransport(access, now, pacer);
  const urlOf = (path: string, apiVersion: string, query = {}) =>
    `${new URL(access.endpoint).origin}${path.split('/').map(encodeURIComponent).join('/').replaceAll('%40', '@')}?${new URLSearchParams({ 'api-version': apiVersion, ...query }).toString().replaceAll('+', '%20')}`;

  async function read(url: string, question?: JsonObject) {
    const answer = await call(question ? 'POST' : 'GET', url, { body: question });
    if (isSilence(answer)) return unread(answer.failure);
    if (provesAbsence(answer)) return ABSENT;
    if (!isSuccess(answer)) {
      const failure = classify(answer);
      const isRefused =
        failure.class === 'unregistered' ||
        (['final', 'absent'].includes(failure.class) && answer.status !== 403 && answer.status !== 409);
      return { ...unread(failure), ...(isRefused && { isRefused }) };
    }
    // Some services go on answering for what they have deleted.
    if (textAt(answer.body, 'properties.provisioningState') === 'Deleted') return ABSENT;
    return isObject(answer.body) ? ({ status: 'found', body: answer.body } as const) : unread(UNINTELLIGIBLE);
  }

  /** Asks again for a throttled page. To start again from the first would spend the limit before it got this far. */
  function pageReader() {
    let left = LONGEST_WAIT_SECONDS.list;
    return async (url: string) => {
      for (let waited = 0; ;) {
        const page = await read(url);
        const seconds = page.status === 'unknown' ? page.retryAfterSeconds : undefined;
        if (seconds === undefined) return page;
        waited += Math.max(seconds, 1);
        left -= Math.max(seconds, 1);
        if (waited > LONGEST_WAIT_SECONDS.page || left < 0) return page;
        await wait(seconds * 1000);
      }
    };
  }

  return {
    takeTurn: pacer.takeTurn,

    get: (id, apiVersion) => read(urlOf(id, apiVersion)),

    async list(collection, apiVersion, maxPages = MOST_PAGES, filter) {
      const items: JsonObject[] = [];
      const seen = new Set<string>();
      const readPatiently = pageReader();
      for (
        let url = urlOf(collection, apiVersion, filter === undefined ? {} : { $filter: filter });
        url !== '';
      ) {
        if (seen.size >= maxPages || seen.has(url)) return { status: 'too-long' };
        seen.add(url);
        // Nothing is lost by giving up at the start of a narrow one, and a step must not wait.
        const page = await (seen.size > 1 || groupOf(collection) === '' ? readPatiently : read)(url);
        if (page.status === 'absent' && seen.size > 1) return unread(UNINTELLIGIBLE);
        if (page.status === 'unknown' && seen.size > 1) return { ...page, isRefused: undefined };
        if (page.status !== 'found') return page;
        const value = valueAt(page.body, 'value');
        if (!isList(value)) return unread(UNINTELLIGIBLE);
        items.push(...value.filter(isObject));
        url = textAt(page.body, 'nextLink');
      }
      return { status: 'listed', items };
    },

    checkPolicy: (scope, resourceDetails) =>
      read(urlOf(`${scope}/providers/Microsoft.PolicyInsights/checkPolicyRestrictions`, '2024-10-01'), {
        resourceDetails,
      }),

    async send(id, apiVersion, { method, query, body, ifMatch, createOnly }) {
      const headers = {
        ...(ifMatch && { 'if-match': ifMatch }),
        ...(createOnly && { 'if-none-match': '*' }),
      };
      const answer = await call(method, urlOf(id, apiVersion, query), { body, headers });
      return method === 'DELETE' && !isSilence(answer) && provesAbsence(answer)
        ? { status: 'done' }
        : started(answer);
    },

    restart: async (id, apiVersion) => started(await call('POST', urlOf(`${id}/restart`, apiVersion))),

    poll: async (operation) => polled(operation, await call('GET', operation.url)),
  };
}

const UNINTELLIGIBLE: Failure = { class: 'transient', message: "Azure's answer could not be understood." };

function started(answer: Reply | Silence): Progress {
  if (isSilence(answer))
    return { status: answer.mayHaveArrived ? 'uncertain' : 'failed', failure: answer.failure };
  if (!isSuccess(answer)) {
    const failure = classify(answer);
    // A gateway that timed out knows nothing of what the provider did.
    const timedOut = answer.status === 502 || answer.status === 504 || /time(d )?out/i.test(failure.message);
    return { status: timedOut && answer.status >= 500 ? 'uncertain' : 'failed', failure };
  }

  // Even a 200 may be only the start of an operation.
  const status = answer.header('azure-asyncoperation');
  const location = answer.status === 202 ? answer.header('location') : undefined;
  const retryAfterSeconds = retryAfterOf(answer);
  if (status) return { status: 'running', operation: { url: status, style: 'status' }, retryAfterSeconds };
  if (location)
    return { status: 'running', operation: { url: location, style: 'location' }, retryAfterSeconds };
  return answer.status === 202
    ? { status: 'uncertain', failure: UNINTELLIGIBLE, isAccepted: true }
    : { status: 'done' };
}

/** A poll that fails says nothing about the operation. */
function polled(operation: Operation, answer: Reply | Silence): Progress {
  const running = (retryAfterSeconds: number | undefined): Progress => ({
    status: 'running',
    operation,
    retryAfterSeconds,
  });
  if (isSilence(answer)) {
    const { failure } = answer;
    return failure.class === 'final' ? { status: 'uncertain', failure } : running(failure.retryAfterSeconds);
  }
  if (answer.status >= 500 || answer.status === 429 || answer.status === 408)
    return running(retryAfterOf(answer));

  if (!isSuccess(answer)) {
    const isOutcome = operation.style === 'location' && ![401, 403, 404].includes(answer.status);
    return { status: isOutcome ? 'failed' : 'uncertain', failure: classify(answer) };
  }
  if (operation.style === 'location')
    return answer.status === 202 ? running(retryAfterOf(answer)) : { status: 'done' };

  switch (textAt(answer.body, 'status').toLowerCase()) {
    case 'succeeded':
    case 'completed':
      return { status: 'done' };
    case 'failed':
      return { status: 'failed', failure: classify(answer) };
    case 'canceled':
    case 'cancelled':
      return { status: 'failed', failure: { ...classify(answer), class: 'busy' } };
    default:
      return running(retryAfterOf(answer));
  }
}
