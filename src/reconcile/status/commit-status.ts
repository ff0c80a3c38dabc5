import { shortCommit } from '../../core/commit.ts';
import { describeLine, isError } from '../../core/diagnostic.ts';
import { describeUnapplied, plural, sentences } from '../../report/describe.ts';
import { publicId } from '../../report/public.ts';
import { describeUnsettled } from '../../report/status/line.ts';
import { withShortIds } from '../../report/status/refusal.ts';
import type { Ports } from '../context.ts';
import { APPLYING, enqueueStatus, statusIn } from '../outbox/enqueue.ts';
import { gitOf } from '../outbox/audience.ts';
import { readProposals } from '../proposals/status.ts';
import { workOf } from '../record/phase.ts';
import type { Announcement } from '../store/rows.ts';
import type { Entry, Summary } from './summary.ts';

type Status = Pick<Announcement, 'state' | 'description' | 'inPublic'>;

const ASK = 'For why, run trueup status';

/** Puts the tip's statuses in the outbox, and ends those of commits that it has overtaken. */
export async function updateCommitStatus(ports: Ports<'forge'>, summary: Summary): Promise<void> {
  const { state, queue, deployment } = ports;
  const { commit } = summary.branch;
  if (commit === undefined) return;
  const [apply, drift] = [`${deployment.name}/apply`, `${deployment.name}/drift`];
  const isObserved = deployment.mode === 'observe';
  const status = {
    context: apply,
    ...applyStatus(summary),
    ...(isObserved && summary.state === 'failure' && { isObserved }),
  };
  const drifted = summary.entries.flatMap(driftIn);
  const proposal = drifted[0] && (await readProposals(ports, summary))(drifted[0].id);
  const link = proposal?.state === 'open' ? proposal.url : undefined;

  const items = await state.outbox.list();
  const latest = await enqueueStatus(ports, commit, (wanted) => {
    // Correcting drift would otherwise flip a finished commit back and forth, towards the host's limit.
    const last = statusIn(wanted, apply);
    if (status.state === 'pending') return last && (isObserved || !last.isObserved) ? [] : [status];
    return drifted.length > 0 || statusIn(wanted, drift)
      ? [status, { context: drift, ...driftStatus(drifted, summary), link }]
      : [status];
  });
  // Open pull requests have a new base, or merged ones an outcome.
  if (latest?.etag !== items.find(({ key }) => key === commit)?.etag)
    await queue.send({ type: 'scan-pulls' });

  const description = `Superseded by ${shortCommit(commit)} before it was fully applied`;
  for (const { key, value } of items) {
    if (key !== commit && statusIn(value.wanted, apply)?.state === 'pending')
      await enqueueStatus(ports, key, () => [{ context: apply, state: 'failure', description }]);
  }
}

function applyStatus(summary: Summary): Status {
  const { state, branch, entries } = summary;
  if (state === 'pending') return APPLYING;
  if (state === 'success') {
    const declared = summary.snapshot?.resources.length ?? 0;
    return { state, description: `${plural(declared, 'resource')} applied and read back` };
  }
  const errors = branch.diagnostics.filter(isError);
  const [error] = errors;
  if (error)
    return {
      state,
      description: `${plural(errors.length, 'error')}, nothing applied. ${describeLine(error)} ${withShortIds(error.message)}`,
    };
  if (branch.loaderDigest === undefined)
    return {
      state,
      description: `The commit could not be fetched: ${branch.unreachable?.reason ?? ''}`,
      inPublic: { description: `The commit could not be fetched. ${ASK}` },
    };
  return failureOf(
    entries.filter(({ outlook }) => outlook === 'stuck'),
    summary,
  );
}

/** An addition stands whatever else is the matter with its parent. */
function driftIn(entry: Entry): Entry[] {
  const reason = sentences(entry.row?.value.additions?.map(describeUnapplied) ?? []);
  if (entry.phase === 'drifted') return [entry];
  return reason === undefined ? [] : [{ ...entry, phase: 'drifted', reason, fingerprint: undefined }];
}

function driftStatus(drifted: readonly Entry[], summary: Summary): Status {
  return drifted.length === 0
    ? { state: 'success', description: 'No change made in Azure stands' }
    : failureOf(drifted, summary);
}

function failureOf([first, ...rest]: readonly Entry[], summary: Summary): Status {
  if (!first) return { state: 'failure', description: 'Not everything was applied' };
  const { id, kind, phase, fingerprint } = first;
  const verb = first.row && workOf(first.row.value.state)?.do;
  const action = verb === 'delete' || verb === 'replace' ? verb : undefined;
  const forPublic = { id: publicId(id, gitOf(summary)), kind, phase, fingerprint, action, reason: ASK };
  return {
    state: 'failure',
    description: describeUnsettled({ ...first, action }, rest.length),
    inPublic: { description: describeUnsettled(forPublic, rest.length) },
  };
}
