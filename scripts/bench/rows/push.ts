import { LINE_EDITS, lineEditor, membersOf, seed } from '../resources.ts';
import { apart, atMost, GROUPS, median, repeat, type Bench, type Row } from '../figure.ts';
import { startStage } from '../stage.ts';

const MOST_READS = 15;

/** What one changed line, one pull request and one event from Azure cost among so many groups. */
async function oneChange(bench: Bench, groups: number) {
  const stage = await startStage(bench, groups);
  const { azure, github } = stage;
  seed(azure, groups);
  await stage.startWorker();
  await stage.green(stage.firstCommit);
  const edit = lineEditor();

  /** From before the Git host has the commit, so the delivery of its webhook counts too. Reads count until all is quiet. */
  async function costOf<T>(
    act: () => Promise<T>,
    isSeen: (result: T) => boolean = () => azure.writes().length > 0,
  ) {
    await stage.quiet();
    azure.requests.length = 0;
    const began = performance.now();
    const result = await act();
    await stage.whileWorking('a reaction', () => isSeen(result));
    const seconds = (performance.now() - began) / 1000;
    await stage.quiet();
    return { result, seconds, reads: azure.requests.length - azure.writes().length };
  }

  const commits = await repeat(bench.runs * LINE_EDITS.length, async (turn) => {
    const cost = await costOf(() => github.commit(edit(LINE_EDITS[turn % LINE_EDITS.length] ?? 'a tag')));
    await stage.green(cost.result);
    return cost;
  });
  const { id = '' } = membersOf('group-1').find(({ kind }) => kind === 'SecurityRule') ?? {};
  const drift = await costOf(() => {
    azure.tamper(id, (body) => Object.assign(body.properties ?? {}, { access: 'Deny' }));
    return stage.queue.send({ type: 'changed', id, by: 'someone' });
  });
  const comments = await repeat(bench.runs, async (turn) => {
    const open = () => github.openPull({ branch: `change-${turn}`, files: edit('a tag') });
    return (await costOf(open, (pull) => github.comments(pull).length > 0)).seconds;
  });
  return {
    toWrite: median(commits.map(({ seconds }) => seconds)),
    toComment: median(comments),
    commitReads: Math.max(...commits.map(({ reads }) => reads)),
    driftReads: drift.reads,
  };
}

export const push: Row = async (bench) => {
  const small = await apart(bench, (own) => oneChange(own, GROUPS));
  const large = await oneChange(bench, GROUPS * 10);
  const among = 'One change in 11,000 resources';
  return [
    atMost('One change in 1,100 resources: push to first ARM write', small.toWrite, 3, 's'),
    atMost('One change in 1,100 resources: pull request to comment', small.toComment, 5, 's'),
    { what: `${among}: push to first ARM write`, unit: 's', trueup: large.toWrite },
    atMost(`${among}: that as a multiple of the time at 1,100`, large.toWrite / small.toWrite, 1.5),
    { what: `${among}: pull request to comment`, unit: 's', trueup: large.toComment },
    atMost(`${among}: ARM reads for a commit`, large.commitReads, MOST_READS),
    atMost(`${among}: ARM reads for an event from Azure`, large.driftReads, MOST_READS),
  ];
};
