import { textAt, type JsonObject } from '../core/json/value.ts';
import type { Health } from '../core/resource-type.ts';

/** Only three states are terminal, and a resource that reports none has succeeded. */
export function provisioningHealth(live: JsonObject): Health {
  const state = textAt(live, 'properties.provisioningState').toLowerCase();
  if (state === '' || state === 'succeeded') return 'ready';
  return state === 'failed' || state === 'canceled' ? 'failed' : 'busy';
}

/** PostgreSQL has no `provisioningState`, but a state of its own at `path`. */
export function serverHealth(path: string): (live: JsonObject) => Health {
  return (live) => {
    const state = textAt(live, path).toLowerCase();
    if (['stopped', 'disabled', 'inaccessible'].includes(state)) return 'stopped';
    return state.endsWith('ing') || state === 'inprogress' ? 'busy' : 'ready';
  };
}
