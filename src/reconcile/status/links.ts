import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Ports } from '../context.ts';
import { modify } from '../store/tables.ts';

const LINK_KEY = 'links';

const sign = (key: string, commit: string) =>
  createHmac('sha256', key).update(commit).digest('hex').slice(0, 32);

/** A link that opens one commit's changes and nothing else. Removing the stored key revokes all links. */
export async function linkTo({ state, deployment }: Ports, commit: string): Promise<string | undefined> {
  if (deployment.publicUrl === undefined) return undefined;
  const stored = await modify(
    state.keys,
    LINK_KEY,
    (known) => known ?? { key: randomBytes(32).toString('hex') },
  );
  return stored && `${deployment.publicUrl}/api/report/${commit}/${sign(stored.value.key, commit)}`;
}

export async function isSignedLink({ state }: Ports, commit: string, signature: string): Promise<boolean> {
  const stored = await state.keys.get(LINK_KEY);
  if (!stored || !/^[\da-f]{32}$/.test(signature)) return false;
  return timingSafeEqual(Buffer.from(signature), Buffer.from(sign(stored.value.key, commit)));
}
