import { formatPhase, formatState } from '../../report/status.ts';
import { createClient } from '../client.ts';
import type { Result } from '../output.ts';

export async function status(): Promise<Result> {
  const answer = await createClient(process.env).status();
  const { state, diagnostics, resources } = answer;
  return {
    exitCode: state === 'failure' ? 1 : 0,
    diagnostics,
    isReport: true,
    json: answer,
    text: (paint) =>
      [...resources.map((resource) => formatPhase(resource, paint)), formatState(answer, paint)].join('\n'),
  };
}
