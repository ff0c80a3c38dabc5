import { inert } from '../../report/terminal.ts';
import { createClient, userName } from '../client.ts';
import type { Result } from '../output.ts';

export async function resume(
  resources: readonly string[],
  { by = userName() }: { readonly by?: string },
): Promise<Result> {
  await createClient(process.env).resume(resources, { by });
  return {
    exitCode: 0,
    diagnostics: [],
    json: { resumed: resources },
    text: () => `Resumed ${resources.length > 0 ? inert(resources.join(', ')) : 'everything'}.`,
  };
}
