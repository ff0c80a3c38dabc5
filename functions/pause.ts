import { app } from '@azure/functions';
import { engine, logTo, pauseBody, refusal, withBody } from '../src/app/index.ts';

app.http('pause', {
  methods: ['POST'],
  authLevel: 'function',
  handler: (request, invocation) =>
    withBody(request, pauseBody, async (body) => {
      const answer = await (await engine()).pause(body, logTo(invocation));
      return 'error' in answer ? refusal(404, answer.error) : { status: 202, jsonBody: answer };
    }),
});
