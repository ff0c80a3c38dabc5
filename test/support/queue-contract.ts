import { describe, expect, test } from 'vitest';

const step = { type: 'step', key: 'a' };

/**
 * What every Queue must do. `create` gives `{ queue, receive }`: an empty queue, and a function that takes
 * whatever is visible.
 */
export function describeQueue(name, create) {
  describe(name, () => {
    test('a message arrives as it was sent, less what JSON cannot hold', async () => {
      const { queue, receive } = create();
      const sync = { type: 'sync', cause: 'resync', resources: ['Subnet/<größe>'] };
      await queue.send({ ...sync, force: undefined });

      expect([await receive(), await receive()]).toStrictEqual([[sync], []]);
    });

    test('equal messages are not merged', async () => {
      const { queue, receive } = create();
      await Promise.all([queue.send(step), queue.send(step)]);

      expect(await receive()).toEqual([step, step]);
    });

    test('a delayed message is hidden until its delay has passed, and holds up no other', async () => {
      const { queue, receive } = create();
      await queue.send({ ...step, key: 'tomorrow' }, 24 * 3600);
      await queue.send(step, 1);

      await expect.poll(receive, { timeout: 30_000 }).toEqual([step]);
      expect(await receive()).toEqual([]);
    });

    test('a negative delay is refused', async () => {
      await expect(create().queue.send(step, -1)).rejects.toThrow();
    });
  });
}
