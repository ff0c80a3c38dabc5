import { describe, expect, it } from 'vitest';
import { createArm } from '../../src/azure/arm.ts';
import { readRecording } from '../support/corpus.ts';
import { accessTo } from '../support/in-process.ts';

const ORIGIN = 'http://127.0.0.1:1';

/** The real adapter, answered with recorded replies in turn. Their URLs are moved to loopback. */
function armAnswering(replies) {
  const moved = (headers = {}) =>
    Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [
        name,
        String(value).replace(/^https:\/\/[^/]+/, ORIGIN),
      ]),
    );
  const asked = [];
  const arm = createArm(
    accessTo((request) => {
      const { status, headers, body } = replies[asked.push(request) - 1];
      return { status, headers: moved(headers), body };
    }),
  );
  return { arm, asked };
}

/** Model-labelled from each code's recorded message. */
const CLASSES = {
  absent: [
    'NotFound',
    'OperationIdNotFound',
    'ResourceGroupNotFound',
    'ResourceNotFound',
    'SubscriptionDoesNotHaveServer',
  ],
  busy: [
    'AnotherOperationInProgress',
    'Canceled',
    'EtagMismatch',
    'OperationNotAllowed',
    'PreconditionFailed',
    'ProvisioningServerBusy',
    'ReferencedResourceNotProvisioned',
    'RetryableError',
    'ServerBusy',
    'ServerIsBusy',
  ],
  'in-use': [
    'CannotDeleteResource',
    'InUseNetworkSecurityGroupCannotBeDeleted',
    'InUseSubnetCannotBeDeleted',
    'LoadBalancerInUseByVirtualMachineScaleSet',
    'NicInUse',
    'PublicIPAddressCannotBeDeleted',
    'ResourceGroupDeletionBlocked',
  ],
  transient: [
    'GatewayTimeout',
    'GetVnetError',
    'InternalServerError',
    'ResourceGroupBeingDeleted',
    'ServerTimeout',
    'ServicePrincipalNotFound',
  ],
};

function expectedClass(code, message) {
  if (!code) return /busy/.test(message) ? 'busy' : 'final';
  return Object.keys(CLASSES).find((name) => CLASSES[name].includes(code)) ?? 'final';
}

describe('a recorded operation', () => {
  it.each(
    readRecording('lro.jsonl').map((recorded) => [
      recorded.method,
      recorded.type,
      recorded.outcome,
      recorded,
    ]),
  )(
    '%s %s is followed to %s, and not a poll sooner',
    async (method, _type, outcome, { id, apiVersion, steps, errorCode }) => {
      const start = steps.find(({ role }) => role === 'start');
      const pathOf = (url) => decodeURIComponent(new URL(url).pathname);
      const followed = pathOf(start.headers['azure-asyncoperation'] ?? start.headers.location);
      const polls = steps.filter(({ role, url }) => role === 'poll' && pathOf(url) === followed);
      const { arm, asked } = armAnswering([start, ...polls]);

      let progress = await arm.send(id, apiVersion, { method, body: start.request });
      while (progress.status === 'running') progress = await arm.poll(progress.operation);

      expect(asked.slice(1).map(({ url }) => pathOf(url))).toEqual(polls.map(() => followed));
      const failure = { class: expectedClass(errorCode, JSON.stringify(polls.at(-1).body)) };
      expect(progress).toMatchObject(
        outcome === 'Succeeded' ? { status: 'done' } : { status: 'failed', failure },
      );
    },
  );
});

describe('a recorded error', () => {
  const errors = readRecording('errors.jsonl');
  const inPhase = (phase, test = () => true) =>
    errors
      .filter((error) => error.phase === phase && test(error))
      .map((error) => [error.status, error.code, error.method, error]);

  it.each(inPhase('request', ({ method }) => method === 'GET'))(
    '%s %s on a %s means absence only if it is a 404',
    async (status, _code, _method, error) => {
      const reading = await armAnswering([error]).arm.get(error.id, error.apiVersion);
      expect(reading).toMatchObject(
        status === 404 ? { status: 'absent' } : { status: 'unknown', transient: true },
      );
    },
  );

  it.each(inPhase('request', ({ method }) => method !== 'GET'))(
    '%s %s on a %s is classed by what can be done',
    async (status, code, method, error) => {
      const progress = await armAnswering([error]).arm.send(error.id, error.apiVersion, { method });
      if (method === 'DELETE' && status === 404) return expect(progress).toEqual({ status: 'done' });
      expect(progress.status).toBe(/Timeout/.test(code) ? 'uncertain' : 'failed');
      expect(progress.failure.class).toBe(expectedClass(code, error.message));
      expect(progress.failure.message).toContain(error.message.slice(0, 40));
    },
  );

  it.each(inPhase('operation'))(
    '%s %s ends a %s operation, and is classed',
    async (status, code, _method, error) => {
      const progress = await armAnswering([error]).arm.poll({
        url: `${ORIGIN}/operation`,
        style: status === 200 ? 'status' : 'location',
      });
      expect(progress).toMatchObject({
        status: 'failed',
        failure: { class: expectedClass(code, error.message) },
      });
    },
  );

  it.each(inPhase('poll'))(
    '%s %s from a poll leaves the %s running',
    async (_status, _code, _method, error) => {
      expect(
        (await armAnswering([error]).arm.poll({ url: `${ORIGIN}/operation`, style: 'status' })).status,
      ).toBe('running');
    },
  );
});
