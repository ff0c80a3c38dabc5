import { expect, onTestFinished, test } from 'vitest';
import { startOpenTofu } from '../../scripts/bench/opentofu.ts';
import { recreated, roundTrip } from '../cli/round-trip.ts';
import { createWorld } from '../support/world.ts';
import { attachments, configuration } from './opentofu-resources.ts';

test(
  'what OpenTofu built is imported whole, and taken over without a write',
  { timeout: 300_000 },
  async () => {
    const peer = await startOpenTofu(configuration() + attachments);
    onTestFinished(() => peer.close());
    const { code, output } = await peer.tofu('apply', '-auto-approve');
    expect(code, output).toBe(0);
    const writes = peer.azure.writes().length;

    const world = createWorld();
    world.onRequest = (request) => peer.azure.handle(request);
    const imported = await roundTrip(world.context);
    expect(imported.problems).toEqual([]);
    expect(imported.ids.toSorted()).toEqual(
      peer.azure
        .ids()
        .map((id) => id.toLowerCase())
        .toSorted(),
    );

    expect(await world.push(imported.files)).toMatchObject({ state: 'success' });
    expect(peer.azure.writes()).toHaveLength(writes);
    expect((await recreated(imported)).files).toEqual(imported.files);
  },
);
