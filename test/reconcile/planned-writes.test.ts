import { describe, expect, it } from 'vitest';
import { pause, resume } from '../../src/reconcile/controls/pauses.ts';
import { group, idOf, nsg, publicIp } from '../support/manifests.ts';
import { pullWorld } from '../support/pulls.ts';
import { worldWith } from './support.ts';

const IP = idOf('PublicIPAddress', 'front');
const ignoring = (...ignore) => ({ lifecycle: { ignore } });

describe('a write holds no more than its plan showed', () => {
  const before = (ignored) =>
    publicIp('front', { tags: { team: 'red', cost: '42' }, idleTimeoutInMinutes: 10 }, ignoring(...ignored));
  const withoutCost = (rest) => publicIp('front', { tags: { team: 'blue' }, idleTimeoutInMinutes: 10 }, rest);
  const valuesIn = (world) => {
    const { tags, properties } = world.azure.get(IP);
    return [tags.team, tags.cost, properties.idleTimeoutInMinutes];
  };

  it.each([
    ['a tag', ['tags.cost'], withoutCost(), 'tags.cost'],
    [
      'one of two ignored tags',
      ['tags.cost', 'tags.other'],
      withoutCost(ignoring('tags.other')),
      'tags.cost',
    ],
    [
      'a property',
      ['properties.idleTimeoutInMinutes'],
      publicIp('front', { tags: { team: 'blue', cost: '42' } }),
      'idleTimeoutInMinutes',
    ],
  ])('when %s leaves Git together with its lifecycle.ignore', async (_what, ignored, after, path) => {
    const { open, world } = await pullWorld([before(ignored)]);
    const pull = await open([after]);
    expect(pull.text()).toContain('tags.team');
    expect(pull.text()).not.toContain(path);

    expect((await pull.merge()).state).toBe('success');
    await world.ticks(2);
    expect(valuesIn(world)).toEqual(['blue', '42', 10]);
  });

  it('when that write has to be tried again', async () => {
    const world = await worldWith([before(['tags.cost'])]);
    world.azure.inject({ method: 'PATCH', reply: { status: 403 } });
    await world.push([group(), withoutCost()]);
    await world.resync({ force: true });
    expect(valuesIn(world)).toEqual(['blue', '42', 10]);
  });

  it('when that write waits out a pause', async () => {
    const world = await worldWith([before(['tags.cost'])]);
    await pause(world.context, { reason: 'An incident' });
    await world.push([group(), withoutCost()]);
    await resume(world.context, {});
    await world.ticks(2);
    expect(valuesIn(world)).toEqual(['blue', '42', 10]);
  });

  it('and no less: a tag that was not ignored is shown and removed', async () => {
    const { open, world } = await pullWorld([before(['tags.other'])]);
    const pull = await open([withoutCost()]);
    expect(pull.text()).toContain('tags.cost');
    await pull.merge();
    expect(valuesIn(world)).toEqual(['blue', undefined, 10]);
  });

  it('and no less: a tag that is no longer ignored is ours, and goes when it leaves Git later', async () => {
    const world = await worldWith([before(['tags.cost'])]);
    await world.converge([group(), before([])]);
    await world.converge([group(), withoutCost()]);
    expect(valuesIn(world)).toEqual(['blue', undefined, 10]);
  });
});

describe('under drift: report, a write to one field says nothing about another', () => {
  const wall = (tags) => nsg('wall', { tags }, { lifecycle: { drift: 'report' } });

  it.each([
    ['a', 'ab'],
    ['cost', 'cost-centre'],
    ['ab', 'a'],
    ['a', 'b'],
  ])('when the tag %s is written, the tag %s has still only drifted', async (written, drifted) => {
    const world = await worldWith([wall({ [written]: '1', [drifted]: '1' })]);
    world.azure.tamper(idOf('NetworkSecurityGroup', 'wall'), ({ tags }) => (tags[drifted] = 'by hand'));
    expect(await world.push([group(), wall({ [written]: '2', [drifted]: '1' })])).toMatchObject({
      state: 'success',
      unsynced: { 'NetworkSecurityGroup/wall': 'drifted' },
    });
  });
});
