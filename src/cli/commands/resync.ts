import { createClient } from '../client.ts';
import type { Result } from '../output.ts';

export async function resync(
  resources: readonly string[],
  { force }: { readonly force?: boolean },
): Promise<Result> {
  await createClient(process.env).resync({ resources: resources.length > 0 ? resources : undefined, force });
  return {
    exitCode: 0,
    diagnostics: [],
    json: { queued: true },
    text: () => 'A sync is queued. "trueup status" shows how it goes.',
  };
}
