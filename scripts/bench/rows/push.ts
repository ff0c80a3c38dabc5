import { manifestsOf, seed } from '../resources.ts';
import { atMost, GROUPS, median, repeat, type Row } from '../figure.ts';
import { startStage } from '../stage.ts';

const FILE = 'group-0.yaml';

export const push: Row = async (bench) => {
  const stage = await startStage(bench, GROUPS);
  const { azure, github } = stage;
  seed(azure, GROUPS);
  await stage.startWorker();
  await stage.green(stage.firstCommit);

  const original = manifestsOf(1)[FILE] ?? '';
  const withTeam = (team: string) => ({ [FILE]: original.replace('team: shop', `team: ${team}`) });

  /** From before the Git host has the commit, so the delivery of its webhook counts too. */
  async function secondsFrom<T>(act: () => Promise<T>, isSeen: (result: T) => boolean) {
    await stage.quiet();
    const began = performance.now();
    const result = await act();
    await stage.whileWorking('a reaction', () => isSeen(result));
    return { result, seconds: (performance.now() - began) / 1000 };
  }

  const writes = await repeat(bench.runs, async (turn) => {
    const commit = () => github.commit(withTeam(`push-${turn}`));
    const { result, seconds } = await secondsFrom(commit, () => azure.writes().length > turn);
    await stage.green(result);
    return seconds;
  });
  const comments = await repeat(bench.runs, async (turn) => {
    const open = () => github.openPull({ branch: `change-${turn}`, files: withTeam(`pull-${turn}`) });
    const showsChange = (pull: number) =>
      github.comments(pull).some(({ body }) => body.includes(`pull-${turn}`));
    return (await secondsFrom(open, showsChange)).seconds;
  });
  return [
    atMost('One change in 1,100 resources: push to first ARM write', median(writes), 3, 's'),
    atMost('One change in 1,100 resources: pull request to comment', median(comments), 5, 's'),
  ];
};
