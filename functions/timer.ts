import { app } from '@azure/functions';
import { queue, settings } from '../src/app/index.ts';

app.timer('timer', {
  schedule: settings.TRUEUP_SCHEDULE,
  handler: () => queue.send({ type: 'sync', cause: 'timer' }),
});
