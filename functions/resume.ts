import { app } from '@azure/functions';
import { engine, logTo, resumeBody, refusal, withBody } from '../src/app/index.ts';

app.http('resume', {
  methods: ['POST'],
  authLevel: 'function',
  handler: (request, invocation) =>
    withBody(request, resumeBody, async (body) => {
      const answer = await (await engine()).resume(body, logTo(invocation));
      return 'error' in answer ? refusal(404, answer.error) : { status: 202, jsonBody: answer };
    }),
});
