import { shortCommit } from '../../core/commit.ts';
import { labelOf } from '../../core/id.ts';
import type { History } from '../../reconcile/status/history.ts';
import { describeEvent } from '../../report/status/events.ts';
import { describeField, withValues } from '../../report/status/words.ts';
import { inert, type Paint } from '../../report/terminal.ts';
import { createClient } from '../client.ts';
import type { Result } from '../output.ts';

export interface HistoryOptions {
  readonly resource?: string;
  readonly since?: string;
}

export async function history({ resource, since }: HistoryOptions): Promise<Result> {
  const client = createClient(process.env);
  const events: History['events'] = [];
  // A page may be empty and still not be the last.
  for (let cursor: string | null = ''; cursor !== null;) {
    const page: History = await client.history({ resource, since, cursor });
    events.push(...page.events);
    cursor = page.cursor;
  }
  return {
    exitCode: 0,
    diagnostics: [],
    json: { events },
    text: (paint) => events.map((event) => formatEvent(event, paint)).join('\n') || 'No events.',
  };
}

function formatEvent(entry: History['events'][number], paint: Paint): string {
  const { time, event, id, kind, commit, pull, fields } = entry;
  const { text, by, sides, subject } = describeEvent(entry);
  const origin = [commit && shortCommit(commit), pull !== null && `#${pull}`, by].filter(Boolean).join(' ');
  const heading = [
    paint('dim', inert(time.replace(/\.\d+/, ''))),
    inert(event).padEnd(10),
    paint('bold', inert(id === null ? subject.toLowerCase() : labelOf({ id, kind: kind ?? '' }))),
    paint('dim', inert(origin)),
  ];
  const details = [
    ...(text === null ? [] : [text]),
    ...withValues(fields).map(({ path, from, to }) =>
      describeField({ path, from: from ?? undefined, to: to ?? undefined }, sides),
    ),
  ];
  return [heading.join('  ').trimEnd(), ...details.map((line) => `    ${inert(line)}`)].join('\n');
}
