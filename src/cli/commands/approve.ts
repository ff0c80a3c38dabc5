import { inert } from '../../report/terminal.ts';
import { createClient, userName } from '../client.ts';
import type { Result } from '../output.ts';

export async function approve(fingerprint: string, { by }: { readonly by?: string }): Promise<Result> {
  await createClient(process.env).approve(fingerprint, by ?? userName());
  return {
    exitCode: 0,
    diagnostics: [],
    json: { approved: fingerprint },
    text: () => `Approved ${inert(fingerprint)}.`,
  };
}
