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
  const seen = { time: 0 };
  const access = accessTo(() => ({ status: 200, headers, body: {} }));
  return { seen, arm: createArm(access, () => seen.time) };
}

const hasRoom = (arm, kind, id = ID) => 'end' in arm.takeTurn(id, kind);

describe('pacing', () => {
  it('begins no write while few are left, and tells callers different times to return', async () => {
    const { arm, seen } = armWith({ writes: 10 });
    await arm.send(ID, 'v', PUT);
    const turns = Array.from({ length: 30 }, () => arm.takeTurn(ID, 'writes'));
    expect(new Set(turns.map(({ retryAfterSeconds }) => retryAfterSeconds))).toEqual(new Set([1, 2, 3]));

    seen.time += 10_000;
    expect(hasRoom(arm, 'writes')).toBe(true);
  });

  it('counts the steps that have begun until they end', async () => {
    const { arm } = armWith({ writes: 52 });
    await arm.send(ID, 'v', PUT);
    const { end } = arm.takeTurn(ID, 'writes');
    expect(hasRoom(arm, 'writes')).toBe(false);
    end();
    expect(hasRoom(arm, 'writes')).toBe(true);
  });

  it('counts each subscription and each kind of request apart', async () => {
    const { arm } = armWith({ writes: 0 });
    await arm.send(ID, 'v', PUT);
    expect(hasRoom(arm, 'writes', ID.replace(SUBSCRIPTION, 'another'))).toBe(true);
    expect(['writes', 'deletes', 'reads'].map((kind) => hasRoom(arm, kind))).toEqual([false, true, true]);
  });

  it('leaves the last reads to polls, and holds back no request of a plan', async () => {
    const { arm } = armWith({ reads: 30 });
    await arm.get(ID, 'v');
    expect(['writes', 'reads'].map((kind) => hasRoom(arm, kind))).toEqual([false, true]);
    expect(await arm.get(ID, 'v')).toMatchObject({ status: 'found' });
  });

  it.each([{}, { writes: 11_999 }, { writes: 'many' }])(
    'holds nothing back when Azure says %o',
    async (left) => {
      const { arm } = armWith(left);
      await arm.send(ID, 'v', PUT);
      expect(Array.from({ length: 300 }, () => hasRoom(arm, 'writes'))).not.toContain(false);
    },
  );
});
