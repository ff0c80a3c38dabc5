import { userInfo } from 'node:os';
import { inert } from '../../report/terminal.ts';
import { createClient } from '../client.ts';
import type { Result } from '../output.ts';

export async function approve(fingerprint: string, { by }: { readonly by?: string }): Promise<Result> {
  await createClient(process.env).approve(fingerprint, by ?? userInfo().username);
  return {
    exitCode: 0,
    diagnostics: [],
    json: { approved: fingerprint },
    text: () => `Approved ${inert(fingerprint)}.`,
  };
}
