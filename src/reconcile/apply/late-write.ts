import type { Ports } from '../context.ts';
import { isAccepted, type Progress } from '../ports/arm.ts';
import type { ResourceRecord, Write } from '../record/state.ts';
import { newRecord } from '../record/transition.ts';
import { requestSync } from '../sync/request.ts';
import { applyEvent, scheduleStep } from './save-result.ts';

/** A sender that stalled finds that others have given up on its write, and says what Azure made of it. */
export async function recordLateWrite(
  ports: Ports,
  { id, type }: ResourceRecord,
  sent: Write,
  progress: Progress,
) {
  const write: Write = {
    ...sent,
    since: ports.now(),
    wasAccepted: isAccepted(progress),
    ...(progress.status === 'running' && { stage: 'running', operation: progress.operation }),
  };
  if (write.intent === 'remove') {
    if (progress.status !== 'uncertain') await applyEvent(ports, id, { type: 'answeredLate', write });
    await requestSync(ports, [id]);
  } else if (progress.status !== 'failed') {
    const saved = await applyEvent(ports, id, { type: 'answeredLate', write }, newRecord({ id, ...type }));
    if (saved) await scheduleStep(ports, saved.value);
  }
}
