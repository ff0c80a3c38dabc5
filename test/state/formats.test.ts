import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { readHistory } from '../../src/reconcile/status/history.ts';
import { comeToRest, statusOf, watch } from './replay.ts';
import { restore } from './restore.ts';
import { borrowStorage } from '../support/storage.ts';

const read = (name) => JSON.parse(readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8'));
const { 'format-1.json': formatOne, ...stories } = read('bf8d564.json');

/** That release named the author of the tip's pull request for each write, who need not have asked for it. */
const withoutAuthors = ({ history, ...seen }) => ({
  ...seen,
  history: history.map((event) => event.replace(/ by author$/, '')),
});

let storage;
beforeAll(async () => void (storage = await borrowStorage()));
afterAll(() => storage.close());

it('state stored in format 1 opens whole, and work goes on from it', async () => {
  const { world } = await restore(storage, { ...formatOne, ...read('format-1.json') });
  const unsynced = {
    'VirtualNetwork/net': 'ignored',
    'NetworkSecurityGroup/large': 'paused',
    'PublicIPAddress/front': 'orphaned',
    'PostgreSQLFlexibleServerDatabase/sql/orders': 'held',
  };
  expect((await world.status()).unsynced).toEqual(unsynced);
  expect((await readHistory(world.context, {})).events.map(({ event }) => event)).toEqual(
    expect.arrayContaining(['create', 'hold', 'pause']),
  );

  // What this release words differently is said once more, and then never again.
  const { writes, of, ...after } = await world.tick();
  expect([writes, after.unsynced]).toEqual([[], unsynced]);
  const told = [world.host.statuses.length, world.host.commentWrites];
  await world.tick();
  expect([world.host.statuses.length, world.host.commentWrites]).toEqual(told);
  expect(world.azure.secrets.versions('sql-connection')).toHaveLength(1);

  const { fingerprint } = of['PostgreSQLFlexibleServerDatabase/sql/orders'];
  expect((await world.approve(fingerprint)).writes).toEqual(['DELETE flexibleServers/sql/databases/orders']);
});

it('rows of format 1 are listed by a mark that they lack, until a sync has stored them anew', async () => {
  const { world } = await restore(storage, { ...formatOne, ...read('format-1.json') });
  const { resources } = world.context.state;
  const marked = async () => (await resources.list({ isMarked: true })).map(({ value }) => value.state.is);
  const outdated = async () => (await resources.list()).filter(({ isOutdated }) => isOutdated).length;
  expect(await marked()).toEqual(expect.arrayContaining(['orphaned', 'awaitingApproval']));
  expect(await outdated()).toBeGreaterThan((await marked()).length);
  await world.tick();
  expect(await marked()).toEqual(expect.arrayContaining(['orphaned', 'awaitingApproval']));
  expect(await outdated()).toBe(0);
});

it.each(Object.keys(stories))('work goes on as it would have under the first release: %s', async (name) => {
  const { status, then } = stories[name];
  const { world, replay, recordedId } = await restore(storage, stories[name]);
  expect(await statusOf(world), 'before any work is done').toEqual(status);

  const look = await watch(world, readHistory, recordedId);
  for (const { when, events, seen } of then) {
    await replay(events);
    await comeToRest(world);
    expect(withoutAuthors(await look()), `when ${when}`).toEqual(withoutAuthors(seen));
  }
  const lostPolls = world.azure.requests.filter(
    (each) => /operation/i.test(each.path) && each.status === 404,
  );
  expect(lostPolls).toEqual([]);
});

describe('the fixture of the first release holds', () => {
  const all = Object.values(stories);
  const rowsOf = (table) =>
    all
      .flatMap(({ rows }) => rows)
      .filter(({ partitionKey }) => partitionKey === `trueup.${table}`)
      .map(({ value }) => JSON.parse(value));

  const writing =
    (intent, stage) =>
    ({ write }) =>
      write?.intent === intent && write.stage === stage;
  const isShared = ({ fingerprint }) =>
    rowsOf('resources').filter((other) => other.fingerprint === fingerprint).length > 1;

  const states = {
    resources: {
      'an unconfirmed create': writing('create', 'unconfirmed'),
      'an unconfirmed update': writing('update', 'unconfirmed'),
      'a running create with its children': (r) => writing('create', 'running')(r) && r.write.carries[0],
      'a running update': writing('update', 'running'),
      'a running delete': (r) => writing('remove', 'running')(r) && r.action === 'delete',
      'a running restart': writing('restart', 'running'),
      'a write that succeeded and is not read back': writing('update', 'succeeded'),
      'a late write': (r) => r.write?.late,
      'a record that no sync has compared': (r) => r.digest === '' && !r.write,
      'a retry': (r) => r.phase === 'pending' && r.setback,
      'a failure': (r) => r.phase === 'failed' && r.setback,
      'a delete that awaits its turn, after one and with another': (r) =>
        r.parked && r.after?.[0] && r.takes?.[0],
      'a replacement that is deleting': (r) => r.write && r.action === 'replace',
      'a replacement that has yet to create': (r) => r.action === 'create' && r.takes && !r.applied,
      'a restart that awaits its turn': (r) => r.owesRestart && r.parked,
      'a restart that awaits a window': (r) => r.owesRestart && r.phase === 'waiting',
      'a held change': (r) => r.phase === 'held' && !isShared(r),
      'a held batch': (r) => r.phase === 'held' && isShared(r) && r.reason.includes('maxDeletes'),
      'an approved change': (r) => r.approved,
      'a pause with work': (r) => r.phase === 'paused' && r.action === 'update',
      'a pause without work': (r) => r.phase === 'paused' && r.action === 'none',
      'a read that failed for now': (r) => r.phase === 'unknown' && r.unreadSince,
      'a read that failed for good': (r) => r.phase === 'unknown' && !r.unreadSince,
      'a blocked change': (r) => r.phase === 'blocked',
      'an orphan': (r) => r.phase === 'orphaned',
      'an ignored value': (r) => r.phase === 'ignored',
      drift: (r) => r.phase === 'drifted',
      'an adopted resource': (r) => r.origin === 'adopted',
      'an undeclared child': (r) => r.origin === 'stray',
      'a published connection': (r) => r.connection,
      'a value that Azure has dropped once': (r) => r.futility?.unkept[0]?.sends === 1,
      'a value that has been corrected often': (r) => r.futility?.corrections[0]?.times.length === 5,
    },
    head: {
      'a held policy': (r) => r.policyHold,
      'the need for one more sync': (r) => r.needsAnotherLook,
    },
    lanes: { 'a write lock that another waits for': (r) => r.holder && r.waiting[0] },
    approvals: { 'an approval that no sync has taken up': (r) => r.by },
    pauses: { 'a pause that ends': (r) => r.until, 'a pause that does not': (r) => !r.until },
    announcements: {
      'a status that is not posted': (r) => r.wanted[0] && !r.posted[0] && !r.deferred,
      'a status that the Git host put off': (r) => r.deferred,
      'a status that was never answered': (r) => r.unanswered?.[0],
    },
    pulls: {
      'an open pull request that awaits approval': (r) => !r.merged && r.awaitsPerson,
      'an open pull request that is approved': (r) => !r.merged && r.approvals?.[0],
      'a merge that no sync has seen': (r) => r.merged && !r.merged.isInForce,
      'a merge whose outcome is reported': (r) => r.merged?.isReported,
    },
  };

  for (const [table, tests] of Object.entries(states)) {
    it.each(Object.keys(tests))('%s', (name) => expect(rowsOf(table).some(tests[name])).toBe(true));
  }

  it('a queued message of every type', () => {
    const types = all.flatMap(({ messages }) => messages).map(({ message }) => message.type);
    expect(new Set(types)).toEqual(
      new Set([
        'sync',
        'step',
        'review',
        'changed',
        'deliver',
        'scan-pulls',
        'preview',
        'preview-merge-group',
      ]),
    );
  });
});
