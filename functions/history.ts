import { app } from '@azure/functions';
import { engine, historyQuery, logTo, withQuery } from '../src/app/index.ts';

app.http('history', {
  methods: ['GET'],
  authLevel: 'function',
  handler: (request, invocation) =>
    withQuery(request, historyQuery, async (query) => ({
      jsonBody: await (await engine()).history(query, logTo(invocation)),
    })),
});
