import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { instance, moduleOf, patch, x } from '../manifest/expand/support.ts';
import { filesOf, group, manifest, nsg, publicIp, subnet, vnet } from '../support/manifests.ts';
import { pullWorld } from '../support/pulls.ts';
import { createWorld } from '../support/world.ts';

const names = (count) => Array.from({ length: count }, (_, at) => `team-${at}`);
const TEAM = moduleOf('team', { name: { type: 'string' } }, [nsg(x('inputs.name'))]);
const teams = (label = 'team') =>
  instance('team', `${label}-${x('each.value')}`, { name: x('each.value') }, { forEach: x('vars.teams') });
const phasesOf = ({ unsynced }) => [...new Set(Object.values(unsynced))];

test('moving resources into a module, renaming its instances and reordering them writes nothing', async () => {
  const world = createWorld();
  await world.converge([group(), ...names(3).map((name) => nsg(name))]);
  for (const [written, order] of [
    [teams(), names(3)],
    [teams('squad'), names(3)],
    [teams('squad'), names(3).toReversed()],
  ])
    expect((await world.converge([group(), TEAM, written], { variables: { teams: order } })).writes).toEqual(
      [],
    );
});

describe('what a loop or a condition stops making meets the guards of a removed file', () => {
  const kept = [group(), ...names(30).map((name) => nsg(`kept-${name}`))];
  async function looping(count) {
    const world = createWorld();
    const push = (left) => world.push([...kept, TEAM, teams()], { variables: { teams: left } });
    expect((await push(names(count))).state).toBe('success');
    return { world, push };
  }

  test('one item that goes is deleted', async () => {
    const { push } = await looping(3);
    expect((await push(names(2))).writes).toEqual(['DELETE networkSecurityGroups/team-2']);
  });

  test('a loop that comes out empty waits for approval', async () => {
    const result = await (await looping(11)).push([]);
    expect([result.writes, phasesOf(result)]).toEqual([[], ['held']]);
  });

  test('a list that is left blank is an error', async () => {
    const { writes, diagnostics } = await (await looping(3)).push(null);
    expect([writes, diagnostics.map(({ code }) => code)]).toEqual([[], ['unset-variable']]);
  });

  test('what holds data is orphaned when its condition flips', async () => {
    const world = createWorld();
    const written = [...kept, publicIp('web', {}, { when: x('vars.ON') })];
    await world.converge(written, { variables: { ON: true } });
    const result = await world.push(written, { variables: { ON: false } });
    expect([result.writes, phasesOf(result)]).toEqual([[], ['orphaned']]);
  });

  test('an instance whose file is newly excluded waits for approval', async () => {
    const world = createWorld();
    const files = (more) => ({
      ...filesOf([...kept, TEAM], { variables: { teams: names(2) }, ...more }),
      'teams.yaml': stringify(teams()),
    });
    await world.converge(files());
    const result = await world.push(files({ exclude: ['teams.yaml'] }));
    expect([result.writes, phasesOf(result)]).toEqual([[], ['held']]);
  });

  test('a patch that says orphan counts once the resource and the patch have gone', async () => {
    const world = createWorld();
    const orphaning = patch('NetworkSecurityGroup/web', undefined, { lifecycle: { deletion: 'orphan' } });
    await world.converge([...kept, nsg('web')]);
    world.commit([...kept, nsg('web'), orphaning]);
    const result = await world.push(kept);
    expect([result.writes, phasesOf(result)]).toEqual([[], ['orphaned']]);
  });
});

describe('a pull request that edits one line of a loop', () => {
  const subnets = (properties) => [
    vnet('shop'),
    subnet(`shop/team-${x('each.value')}`, x('cidrSubnet("10.1.0.0/16", 8, each.value)'), properties, {
      forEach: x('range(40)'),
    }),
  ];

  test('shows the change once', async () => {
    const { open } = await pullWorld(subnets());
    const text = (await open(subnets({ privateEndpointNetworkPolicies: 'Enabled' }))).text();
    expect(text).toContain('the same change in 40 subnets');
    expect(text.match(/privateEndpointNetworkPolicies/g)).toHaveLength(1);
  });

  test('shows an edit that Azure forbids once', async () => {
    const inRegion = (location) => [
      manifest('RouteTable', `team-${x('each.value')}`, { location }, { forEach: x('range(40)') }),
    ];
    const pull = await (await pullWorld(inRegion('uksouth'))).open(inRegion('ukwest'));
    expect(pull.status().state).toBe('failure');
    expect(pull.text().match(/A resource cannot move/g)).toHaveLength(1);
  });
});
