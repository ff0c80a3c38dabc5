import { nameOf, parentOf } from '../../core/id.ts';
import { FAILED_AGAIN, type Request } from '../../core/plan/change.ts';
import type { Resource } from '../../core/resource.ts';
import type { Planned } from '../../planning/plan.ts';
import { secretRefsOf } from '../../planning/secrets.ts';
import { isAccepted, type Progress } from '../ports/arm.ts';
import type { PlannedEvent } from '../record/events.ts';
import { asApplied } from '../record/owned.ts';
import type { Intent, Write } from '../record/state.ts';
import { FIRST_CHECK, transitions } from '../record/transition.ts';
import { readSecrets, revealed } from '../secrets/reveal.ts';
import { changedIn } from '../status/people.ts';
import { type Job } from './job.ts';
import { recordLateWrite } from './late-write.ts';
import { takeProgress } from './poll.ts';
import { saveResult, scheduleStep } from './save-result.ts';
import { isWritingUnder } from './write-locks.ts';

type Intended = Intent & Pick<Write, 'address' | 'carries' | 'along' | 'step' | 'secrets'>;

/** `others` are the plans of the resources that the request writes too. */
export async function sendChange(
  job: Job,
  event: PlannedEvent,
  request: Request,
  others: readonly PlannedEvent[] = [],
) {
  const { arm, vault } = job.ports;
  const { id, apiVersion, kind } = event.planned.resource;
  const { address } = event.planned.change;
  const type = job.catalog.findById(request.id ?? '') ?? job.catalog.typeOf({ kind });
  // A joint write is built on its parent's live body, in which nothing is a reference of ours.
  const wanted = others.length > 0 ? [] : secretRefsOf(type, { body: request.body ?? {} });
  const secrets = await readSecrets(vault, wanted);
  if ('status' in secrets) return saveResult(job, event, { type: 'failed', cause: secrets });

  const along = others.map(({ planned }) => {
    const { id, kind, type, apiVersion } = planned.resource;
    return { ...intentOf(planned), target: { id, kind, type, apiVersion } };
  });
  const intended = {
    ...ownIntent(job, event.planned),
    address,
    secrets: secrets.refs,
    ...(along.length > 0 && { along }),
  };
  return storeAndSend(job, event, intended, async () => {
    const body = request.body && revealed(type, request.body, secrets);
    const progress = await arm.send(request.id ?? address ?? id, apiVersion, { ...request, body });
    return 'failure' in progress ? { ...progress, failure: secrets.scrub(progress.failure) } : progress;
  });
}

function intentOf({ change, resource, origin, applied, isRemoved }: Planned): Intent {
  const applies = asApplied(isRemoved ? { ...resource, body: {}, anchors: [] } : resource);
  if (change.interim ?? change.action === 'update') {
    const causes = change.interim ?? (change.fields.length > 0 ? change.fields : [FAILED_AGAIN]);
    const fields = causes.map(({ path, from, to, drift }) => ({ path, from, to, drift }));
    const asked = change.fields.filter(({ drift }) => !drift).map(({ path }) => path);
    return {
      intent: 'update',
      applies: change.request?.id === undefined ? applies : undefined,
      fields,
      asked,
      ...(origin === 'created' && !applied && { isRepeat: true }),
    };
  }
  if (change.action !== 'create') return { intent: 'remove', fields: [] };
  const fields =
    origin === 'created' || origin === 'adopted' ? [{ path: '', to: '(exists)', drift: true }] : [];
  return { intent: 'create', applies, fields };
}

function ownIntent({ snapshot, catalog }: Job, planned: Planned): Intended {
  const { id, steps = [], interim, request } = planned.change;
  const [intent, [says]] = [intentOf(planned), steps];
  const sibling =
    request?.id === undefined
      ? undefined
      : ({ id: request.id, intent: request.body ? 'create' : 'remove' } as const);
  const step =
    says === undefined
      ? undefined
      : { says, isLast: steps.length === 1, isInterim: interim !== undefined, sibling };
  // An update brings a child into being only by naming one that is not there yet.
  const isBrought = (child: Resource) => {
    const { list = '', sentWithParent } = catalog.find(child.kind)?.child?.inline ?? {};
    if (intent.intent === 'create') return sentWithParent !== undefined;
    return intent.fields.some(
      ({ path, from }) => from === undefined && path === `${list}[${nameOf(child.id)}]`,
    );
  };
  const carries = snapshot
    .childrenOf(id)
    .filter(
      (child) => isBrought(child) && !child.partial && !child.lifecycle.observe && !child.approvalToCreate,
    )
    .map((child) =>
      asApplied(
        catalog.find(child.kind)?.child?.inline?.sentWithParent === 'name' ? { ...child, body: {} } : child,
      ),
    );
  return { ...intent, step, ...(carries.length > 0 && { carries }) };
}

export function sendRestart(job: Job, event: PlannedEvent): Promise<unknown> {
  const { id, apiVersion } = event.planned.resource;
  const restart = () => job.ports.arm.restart(parentOf(id) ?? id, apiVersion);
  return storeAndSend(
    job,
    event,
    { intent: 'restart', fields: [], address: event.planned.change.address },
    restart,
  );
}

/** The intent is stored first: whoever finds it after a crash knows that Azure may have the request. */
async function storeAndSend(job: Job, event: PlannedEvent, intent: Intended, send: () => Promise<Progress>) {
  const { ports, row, lock, snapshot } = job;
  const { state, now } = ports;
  if (now() > job.deadline) return saveResult(job);

  const [sentAt, { commit }] = [now(), snapshot];
  const write: Write = {
    ...intent,
    lock,
    stage: 'sent',
    since: sentAt,
    sentAt,
    commit,
    changedIn: changedIn(snapshot, row.value, intent),
  };
  const { record = row.value } = transitions(row.value, [event, { type: 'intentStored', write }], now());
  const stored = await state.resources.put({ ...row, value: record });
  if (!stored) return saveResult(job);
  // Sent any later, it could arrive after another step has given up on it.
  if (now() - sentAt > FIRST_CHECK) return scheduleStep(ports, record);

  ports.log('info', `Sending ${write.intent}`, { id: record.id, commit });
  const progress = await send();
  // A slow answer is still worth having, even if another step has come to check on the write.
  const latest = now() - sentAt < FIRST_CHECK / 2 ? stored : await state.resources.get(row.key);
  if (!latest || !isWritingUnder(latest.value, lock)) return recordLateWrite(ports, record, write, progress);

  const current = { ...job, row: latest };
  return progress.status === 'failed'
    ? saveResult(current, { type: 'failed', cause: progress.failure })
    : takeProgress(current, { ...write, wasAccepted: isAccepted(progress) }, progress);
}
