import { isError } from '../../core/diagnostic.ts';
import { idKey } from '../../core/id.ts';
import { own } from '../../core/json/value.ts';
import { plural } from '../../report/describe.ts';
import type { Words } from '../../report/notices/model.ts';
import * as words from '../../report/notices/words.ts';
import { describePeople } from '../../report/status/events.ts';
import { describeCommit } from '../../report/status/words.ts';
import type { Ports } from '../context.ts';
import { readPauses } from '../controls/pauses.ts';
import { commitReader } from '../status/commits.ts';
import { factsOf } from '../status/facts.ts';
import { peopleReader } from '../status/people.ts';
import type { Summary } from '../status/summary.ts';
import type { Incident } from './rows.ts';

const MOST_COMMITS = 3;

/** The message of a new incident, and what later ones call it. */
export async function compose(
  ports: Ports<'forge'>,
  summary: Summary,
  { topic, members }: Pick<Incident, 'topic' | 'members'>,
): Promise<Words & { readonly subject: string }> {
  const { branch, snapshot } = summary;
  const readCommit = commitReader(ports);
  const people = peopleReader(ports);
  async function withCommits(
    { lines, ...rest }: Words,
    lead: string,
    ids: readonly string[],
  ): Promise<Words> {
    const origins = ids.slice(0, MOST_COMMITS).map(async (id) => {
      const [commit, by] = [await readCommit(id), describePeople(await people.ofWrite([id], ports.now()))];
      return `${lead} commit ${[describeCommit({ ...commit, author: undefined }), by].filter(Boolean).join(', ')}.`;
    });
    return { ...rest, lines: [...lines, ...(await Promise.all(origins))] };
  }

  if (topic === 'source' && branch.unreachable)
    return { ...words.ofSource(branch.unreachable), subject: `the branch ${ports.deployment.branch}` };
  if (topic === 'errors') {
    const errors = branch.diagnostics.filter(isError);
    const subject = `${plural(errors.length, 'error')} in ${words.filesOf(errors)}`;
    return { ...(await withCommits(words.ofErrors(errors), 'At', [branch.commit ?? ''])), subject };
  }

  const all = await factsOf(ports, summary, { pauses: await readPauses(ports), readCommit });
  const resources = all.filter(({ id }) => own(members, idKey(id)));
  const subject = words.namesOf(resources);
  if (topic === 'drift') return { ...words.ofDrift(resources), subject };
  const told = topic === 'held' ? words.ofHolds(resources, ports.deployment) : words.ofFailures(resources);
  // A change made in Azure is no commit's doing, and neither is an outage there.
  const fromGit = resources.filter(({ drift, phase }) => drift === undefined && phase !== 'unknown');
  // The active commit may be a later one, by someone else.
  const commits = new Set(fromGit.flatMap(({ id }) => own(snapshot?.places ?? {}, idKey(id))?.since ?? []));
  return { ...(await withCommits(told, 'Last changed in', [...commits])), subject };
}
