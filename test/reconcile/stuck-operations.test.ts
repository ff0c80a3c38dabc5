import { describe, expect, it } from 'vitest';
import { group, parameter, server, subnet, vnet } from '../support/manifests.ts';
import { MINUTE } from '../support/world.ts';
import { HOUR, pass, worldWith } from './support.ts';

const app = (range) => subnet('net/app', `10.1.${range}.0/24`);
const network = { sibling: subnet('net/next', '10.1.9.0/24'), labels: ['Subnet/net/app', 'Subnet/net/next'] };
const A_REASON = expect.stringMatching(/\w/);

/** The next write is made, but its operation says for ever that it is in progress. */
function neverReportTheEnd(world) {
  let operation;
  world.onRequest = (request) => {
    if (request.url === operation) return { status: 200, body: { status: 'InProgress' } };
    const reply = world.azure.handle(request);
    operation ??= reply.headers['azure-asyncoperation'];
    return reply;
  };
}

describe.each([
  ['an update', { ...network, before: [vnet('net'), app(0)], after: [vnet('net'), app(1)] }],
  ['a delete', { ...network, before: [vnet('net'), app(0)], after: [vnet('net')] }],
  [
    "a change of a server's parameter",
    {
      before: [server('sql')],
      after: [server('sql'), parameter('sql/work_mem', '8192')],
      sibling: parameter('sql/log_connections', 'off'),
      labels: ['work_mem', 'log_connections'].map(
        (name) => `PostgreSQLFlexibleServerConfiguration/sql/${name}`,
      ),
    },
  ],
])('%s that stays in progress', (_what, { before, after, sibling, labels: [stuck, waiting] }) => {
  /** Starts the operation, and then asks for a change beside it in the same parent. */
  async function stuckWorld(minutes, stick = neverReportTheEnd) {
    const world = await worldWith(before);
    stick(world);
    await world.push([group(), ...after], {}, { horizon: 10_000 });
    world.commit([group(), ...after, sibling]);
    return { world, status: await pass(world, minutes * MINUTE) };
  }

  it('shows a reason after five minutes, for itself and for what waits for its parent', async () => {
    const { status } = await stuckWorld(7);
    expect(status.of[stuck]).toMatchObject({ phase: 'applying', reason: A_REASON });
    expect(status.of[waiting]).toMatchObject({ phase: 'pending', reason: A_REASON });
  });

  it('is then given up on by a forced resync, which frees the parent', async () => {
    const { world } = await stuckWorld(7);
    expect(await world.resync({ force: true })).toMatchObject({ state: 'success', unsynced: {} });
  });

  it('is given up on by a forced resync that names it', async () => {
    const { world } = await stuckWorld(7);
    expect((await world.resync({ force: true, resources: [stuck] })).state).toBe('success');
  });

  it.each([
    ['a resync that is not forced', 7, {}],
    ['a forced resync in its first minutes', 2, { force: true }],
    ['a forced resync of something else', 7, { force: true, resources: ['ResourceGroup/rg'] }],
  ])('keeps its parent through %s', async (_which, minutes, body) => {
    const { world } = await stuckWorld(minutes);
    expect(await world.resync(body, { horizon: MINUTE })).toMatchObject({
      writes: [],
      unsynced: { [stuck]: 'applying' },
    });
  });

  it('and is only slow is sent once, and ends green', async () => {
    const { world, status } = await stuckWorld(
      7,
      ({ azure }) => (azure.settings.operationMs = () => HOUR / 2),
    );
    world.azure.settings.operationMs = () => 200;
    const sent = world.azure.writes().length;
    expect((await pass(world, HOUR / 2)).state).toBe('success');
    expect(world.azure.writes()).toHaveLength(sent + 1);
    expect(world.statusesOf(status.commit)).toEqual(['pending', 'success']);
  });
});
