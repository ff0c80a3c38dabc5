import { app } from '@azure/functions';
import { engine, isTimerAlive, logTo } from '../src/app/index.ts';

app.http('health', {
  methods: ['GET'],
  authLevel: 'anonymous',
  async handler(_request, invocation) {
    // Storage that cannot be read stops the timer's work too.
    const lastRun = await (await engine()).lastTimerRun(logTo(invocation)).catch(() => undefined);
    return { jsonBody: { alive: true, timer: isTimerAlive(lastRun, Date.now()) } };
  },
});
