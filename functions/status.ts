import { app } from '@azure/functions';
import { engine } from '../src/app/index.ts';

app.http('status', {
  methods: ['GET'],
  authLevel: 'function',
  handler: async () => ({ jsonBody: await (await engine()).status() }),
});
