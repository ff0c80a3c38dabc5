import type { Core } from '../git-host/core.ts';
import type { MergeOptions } from '../git-host/pulls.ts';
import { repositoryJson, userJson } from './shapes.ts';
import type { WebhookEvent } from './webhooks.ts';

export interface MergeGroup {
  readonly ref: string;
  readonly sha: string;
  readonly baseSha: string;
  readonly head: string;
}

export function createMergeQueue(
  { origin, repository, pulls, change }: Core,
  send: (event: WebhookEvent) => void,
) {
  const groups = new Map<number, MergeGroup>();

  async function drop(number: number): Promise<void> {
    const group = groups.get(number);
    groups.delete(number);
    if (group) await repository.git(['update-ref', '-d', group.ref]);
  }

  async function enqueue(number: number): Promise<string> {
    const { ref, sha, baseSha, base, author } = await change(async () => {
      const pull = pulls.getOpen(number);
      const name = `refs/heads/gh-readonly-queue/${pull.base}/pr-${number}-${pull.baseSha}`;
      const group = { ...pull, ref: name, sha: await pulls.trialMerge(pull, 'merge') };
      await repository.git(['update-ref', name, group.sha]);
      groups.set(number, group);
      return group;
    });
    const payload = {
      action: 'checks_requested',
      repository: repositoryJson(origin),
      sender: userJson(origin, author),
      merge_group: { head_sha: sha, head_ref: ref, base_sha: baseSha, base_ref: `refs/heads/${base}` },
    };
    send({ name: 'merge_group', payload });
    return sha;
  }

  /** The queue lands the very commit that was checked, unless either side has moved since. */
  const merge = (number: number, how?: MergeOptions) =>
    change(async () => {
      const [{ baseSha, head }, group] = [pulls.get(number), groups.get(number)];
      const isChecked = group?.baseSha === baseSha && group.head === head;
      const sha = await pulls.merge(number, how, isChecked ? group.sha : undefined);
      await drop(number);
      return sha;
    });

  return {
    enqueue,
    merge,
    groupOf: (number: number) => groups.get(number),
    dequeue: (number: number) => change(() => drop(number)),
  };
}
