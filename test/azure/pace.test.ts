import { describe, expect, it } from 'vitest';
import { createArm } from '../../src/azure/arm.ts';
import { accessTo } from '../support/in-process.ts';
import { idOf, SUBSCRIPTION } from '../support/manifests.ts';

const ID = idOf('VirtualNetwork', 'net');
const PUT = { method: 'PUT', body: {} };

/** An Azure that always reports so many requests left, or nothing of the kind. */
function armWith(left) {
  const headers = Object.fromEntries(
    Object.entries(left).map(([kind, count]) => [
      `x-ms-ratelimit-remaining-subscription-${kind}`,
      String(count),
    ]),
  );
  const seen = { time: 0, requests: 0 };
  const access = accessTo(() => (seen.requests++, { status: 200, headers, body: {} }));
  return { seen, arm: createArm(access, () => seen.time) };
}

describe('pacing', () => {
  it('sends no write while few are left, and tells callers different times to return', async () => {
    const { arm, seen } = armWith({ writes: 10 });
    await arm.send(ID, 'v', PUT);
    const answers = await Promise.all(Array.from({ length: 30 }, () => arm.send(ID, 'v', PUT)));
    expect(seen.requests).toBe(1);
    expect(answers[0]).toMatchObject({ status: 'failed', failure: { class: 'throttled' } });
    expect(new Set(answers.map(({ failure }) => failure.retryAfterSeconds))).toEqual(new Set([1, 2, 3]));

    seen.time += 10_000;
    expect(await arm.send(ID, 'v', PUT)).toEqual({ status: 'done' });
  });

  it('counts each subscription and each kind of request apart', async () => {
    const { arm } = armWith({ writes: 0 });
    await arm.send(ID, 'v', PUT);
    expect(await arm.send(ID.replace(SUBSCRIPTION, 'another'), 'v', PUT)).toEqual({ status: 'done' });
    expect(await arm.send(ID, 'v', { method: 'DELETE' })).toEqual({ status: 'done' });
    expect(await arm.get(ID, 'v')).toMatchObject({ status: 'found' });
  });

  it('holds back reads only in a process that writes', async () => {
    const { arm } = armWith({ reads: 1 });
    await arm.get(ID, 'v');
    expect(await arm.get(ID, 'v')).toMatchObject({ status: 'found' });
    await arm.send(ID, 'v', PUT);
    expect(await arm.get(ID, 'v')).toMatchObject({ status: 'unknown', transient: true });
  });

  it.each([{}, { writes: 11_999 }, { writes: 'many' }])(
    'holds nothing back when Azure says %o',
    async (left) => {
      const { arm, seen } = armWith(left);
      for (let turn = 0; turn < 300; turn++) await arm.send(ID, 'v', PUT);
      expect(seen.requests).toBe(300);
    },
  );
});
