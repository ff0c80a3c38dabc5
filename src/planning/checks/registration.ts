import type { Finding } from '../../core/diagnostic.ts';
import { parseId, providerOf } from '../../core/id.ts';
import { sameText } from '../../core/json/value.ts';
import { makesAnew } from '../../core/plan/edit.ts';
import { registerCommand } from '../../core/registration.ts';
import { describeUnregistered, exceptInUse, neededProviders, providerKey } from '../providers.ts';
import type { Check } from './check.ts';
import { beyondGroups } from './unanswered.ts';

/**
 * Whether the subscription has registered the providers of what is about to be created. The portal and `az` register
 * them unasked, and a plain request does not.
 */
export const registration: Check = async (writes, { catalog, live, part, readProvider }) => {
  const creates = writes.filter(({ change }) => makesAnew(change)).map(({ resource }) => resource);
  if (creates.length === 0) return [];
  const inUse = new Set([
    ...[...live].flatMap(([id, { status }]) =>
      status === 'found' ? providerKey(id, providerOf(parseId(id)?.type ?? '')) : [],
    ),
    ...(part?.rest ?? []).map(({ id, type }) => providerKey(id, providerOf(type))),
  ]);
  const read = exceptInUse(inUse, readProvider);

  return (await neededProviders(catalog, creates, read)).flatMap(({ namespace, state, neededBy }) =>
    neededBy.flatMap(({ id, type }): Finding[] => {
      const own = providerOf(type);
      if (state === 'unknown') return [beyondGroups(id)];
      // One that is registering goes region by region, and ours may be done.
      if (state !== 'unregistered') return [];
      // A service may register what it builds on by itself.
      const severity = sameText(namespace, own) ? 'error' : 'warning';
      const message = `${describeUnregistered(namespace, own)} Run: ${registerCommand(namespace, id)}`;
      return [{ severity, code: 'not-available', message, id, path: [] }];
    }),
  );
};
