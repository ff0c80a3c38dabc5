import { isError } from '../../core/diagnostic.ts';
import { labelOf } from '../../core/id.ts';
import { plural } from '../../report/describe.ts';
import type { Ports } from '../context.ts';
import { APPLYING, enqueueStatus, statusIn } from '../outbox/enqueue.ts';
import type { CommitStatus } from '../ports/forge.ts';
import type { Entry, Summary } from './summary.ts';

type Status = Pick<CommitStatus, 'state' | 'description'>;

/** Puts the tip's statuses in the outbox, and ends those of commits that it has overtaken. */
export async function updateCommitStatus(ports: Ports, summary: Summary): Promise<void> {
  const { state, queue, deployment } = ports;
  const { commit } = summary.branch;
  if (commit === undefined) return;
  const [apply, drift] = [`${deployment.name}/apply`, `${deployment.name}/drift`];
  const status = { context: apply, ...applyStatus(summary) };
  const drifted = summary.entries.filter(({ phase }) => phase === 'drifted');

  const items = await state.outbox.list();
  const latest = await enqueueStatus(ports, commit, (wanted) => {
    // Correcting drift would otherwise flip a finished commit back and forth, towards the host's limit.
    if (status.state === 'pending') return statusIn(wanted, apply) ? [] : [status];
    return drifted.length > 0 || statusIn(wanted, drift)
      ? [status, { context: drift, ...driftStatus(drifted) }]
      : [status];
  });
  // Open pull requests have a new base, or merged ones an outcome.
  if (latest?.etag !== items.find(({ key }) => key === commit)?.etag)
    await queue.send({ type: 'scan-pulls' });

  const description = `Superseded by ${commit.slice(0, 7)} before it was fully applied`;
  for (const { key, value } of items) {
    if (key !== commit && statusIn(value.wanted, apply)?.state === 'pending')
      await enqueueStatus(ports, key, () => [{ context: apply, state: 'failure', description }]);
  }
}

function applyStatus({ state, branch, entries }: Summary): Status {
  if (state === 'pending') return APPLYING;
  if (state === 'success') {
    const declared = entries.filter(({ isDeclared }) => isDeclared).length;
    return { state, description: `${plural(declared, 'resource')} applied and read back` };
  }
  const errors = branch.diagnostics.filter(isError);
  const [error] = errors;
  if (error)
    return {
      state,
      description: `${plural(errors.length, 'error')}, nothing applied. ${error.file}:${error.line} ${error.message}`,
    };
  if (branch.loaderDigest === undefined)
    return { state, description: `The commit could not be fetched: ${branch.unreachable?.reason ?? ''}` };
  return { state, description: describeFirst(entries.filter(({ outlook }) => outlook === 'stuck')) };
}

function driftStatus(drifted: readonly Entry[]): Status {
  return drifted.length === 0
    ? { state: 'success', description: 'No change made in Azure stands' }
    : { state: 'failure', description: describeFirst(drifted) };
}

function describeFirst([first, ...rest]: readonly Entry[]): string {
  if (!first) return 'Not everything was applied';
  const more = rest.length > 0 ? ` (and ${rest.length} more)` : '';
  return `${labelOf(first)} ${first.phase}${first.fingerprint ? ` as ${first.fingerprint}` : ''}${more}: ${first.reason ?? ''}`;
}
