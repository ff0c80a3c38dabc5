import { app } from '@azure/functions';
import { engine, historyQuery, logTo, withQuery } from '../src/app/index.ts';

app.http('report', {
  methods: ['GET'],
  authLevel: 'function',
  handler: async (_request, invocation) => (await engine()).overviewPage(logTo(invocation)),
});

// A function has one level of authorization, so the signed link has a function of its own.
app.http('commit-report', {
  route: 'report/{commit}/{signature}',
  methods: ['GET'],
  authLevel: 'anonymous',
  handler: (request, invocation) =>
    withQuery(request, historyQuery, async ({ cursor }) => {
      const { commit = '', signature = '' } = request.params;
      const page = await (await engine()).commitPage({ commit, signature, cursor }, logTo(invocation));
      return (
        page ?? { status: 404, headers: { 'cache-control': 'no-store' }, body: 'This link is not valid.' }
      );
    }),
});
