import { inert } from '../../report/terminal.ts';
import { createClient, userName } from '../client.ts';
import type { Result } from '../output.ts';

export interface PauseOptions {
  readonly reason: string;
  readonly until?: string;
  readonly by?: string;
}

export async function pause(
  resources: readonly string[],
  { reason, until, by = userName() }: PauseOptions,
): Promise<Result> {
  await createClient(process.env).pause(resources, { reason, until, by });
  const what = resources.length > 0 ? inert(resources.join(', ')) : 'everything';
  return {
    exitCode: 0,
    diagnostics: [],
    json: { paused: resources, until: until ?? null },
    text: () => `Paused ${what} until ${until ?? '"trueup resume"'}.`,
  };
}
