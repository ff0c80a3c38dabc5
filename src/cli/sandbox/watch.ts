import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../../reconcile/summary.ts';
import { formatPhase } from '../../report/status.ts';
import { formatDiagnostic, type Paint } from '../../report/terminal.ts';
import type { Client } from '../client.ts';

const POLL_MS = 300;
const RESOURCES_PER_POLL = 100;

/** Yields the app's status over and over, and says each line of it that is new. */
export async function* watch(
  client: Client,
  stop: AbortSignal,
  say: (line: string) => void,
  paint: Paint,
): AsyncGenerator<Status> {
  let said = new Set<string>();
  while (!stop.aborted) {
    const status = await client.status();
    const lines = [
      ...status.diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, paint)),
      ...status.resources.map((resource) => formatPhase(resource, paint)),
    ];
    const isQuiet = new Set(
      status.resources
        .filter(({ phase, reason }) => phase === 'pending' && !reason)
        .map((resource) => formatPhase(resource, paint)),
    );
    for (const line of lines) if (!said.has(line) && !isQuiet.has(line)) say(line);
    said = new Set(lines);
    yield status;
    await sleep(POLL_MS * Math.ceil((status.resources.length + 1) / RESOURCES_PER_POLL), undefined, {
      signal: stop,
    }).catch(() => undefined);
  }
}
