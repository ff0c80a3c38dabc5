import { step } from './apply/step.ts';
import type { Context } from './context.ts';
import { notify } from './notices/deliver.ts';
import { deliver } from './outbox/deliver.ts';
import type { Message } from './ports/queue.ts';
import { recordProbe } from './probe.ts';
import { propose } from './proposals/index.ts';
import { preview, previewFrom, previewMergeGroup, scanPulls } from './pulls/scan.ts';
import { notePush } from './status/people.ts';
import { checkProgress } from './status/progress.ts';
import { noteChange } from './sync/changed.ts';
import { sync } from './sync/index.ts';

/** Every piece of work enters here, as a message. */
export function handle(context: Context, message: Message): Promise<unknown> {
  switch (message.type) {
    case 'sync':
      return sync(context, message);
    case 'step':
      return step(context, message.key);
    case 'review':
      return checkProgress(context);
    case 'changed':
      return noteChange(context, message.id, message.by, message.at);
    case 'deliver':
      return deliver(context);
    case 'notify':
      return notify(context, message.channel);
    case 'pushed':
      return notePush(context, message);
    case 'propose':
      return propose(context);
    case 'probe':
      return recordProbe(context, message);
    case 'scan-pulls':
      return message.from === undefined
        ? scanPulls(context)
        : previewFrom(context, message.from, message.failures);
    case 'preview':
      return preview(context, message.pull, message.failures);
    case 'preview-merge-group':
      return previewMergeGroup(context, message);
  }
}
