import { describeEvent } from '../status/events.ts';
import type { Tone } from '../status/model.ts';
import { termsOf } from './filter.ts';
import { commitOf, firstOf, html, section, timeOf, type Content, type Markup } from './markup.ts';
import type { Page, PageEvent } from './page.ts';
import { diffOf, namedWithGroup } from './subject.ts';
import { badge } from './tone.ts';

const IN_VIEW = 8;
const CORRECTIONS_IN_VIEW = 3;

const TONES = new Map<string, Tone>([
  ['create', 'good'],
  ['update', 'busy'],
  ['correction', 'busy'],
  ['drift', 'warn'],
  ['proposal', 'warn'],
  ['failure', 'bad'],
  ['rejection', 'bad'],
  ['hold', 'warn'],
  ['pause', 'warn'],
]);

export function historySection({ scope, history: { events, cursor } }: Page): Content {
  const isCommit = scope === 'commit';
  const rows = events.map((event) => row(event, !isCommit));
  // A link on the overview page would have to repeat the function key.
  const older = isCommit
    ? html`There may be more than this page holds.
        <a href="?cursor=${encodeURIComponent(cursor ?? '')}">Older events</a>`
    : html`Only the latest ${events.length} events are on this page. For older ones, run
        <kbd>trueup history --resource KIND/NAME</kbd>`;
  const nothing = cursor === null ? 'No write is on record.' : 'None among the latest events.';
  return section('history', isCommit ? 'Changes' : 'History', 'newest first', [
    html`<div class="card list">
      ${rows.length > 0 ? firstOf(rows, isCommit ? Infinity : IN_VIEW) : html`<p class="empty dim">${nothing}</p>`}
    </div>`,
    cursor !== null && html`<p class="older dim">${older}</p>`,
  ]);
}

/** Whoever made the change in Azure may be wondering where it went. */
export function correctionsSection({ corrections = [] }: Page): Content {
  const rows = corrections.map((event) => row(event, false));
  const list = html`<div class="card list">${firstOf(rows, CORRECTIONS_IN_VIEW)}</div>`;
  return rows.length > 0 && section('corrections', 'Recent corrections', 'in the last 24 hours', list);
}

function row(entry: PageEvent, showsCommit: boolean): Markup {
  const { time, event, id, kind, commit, pull, fields } = entry;
  const { text, by, sides, subject } = describeEvent(entry);
  const facts = [
    timeOf(time),
    showsCommit && commit && commitOf(commit),
    pull !== null && `pull request #${pull}`,
    by,
  ];
  const terms = [
    id === null ? subject : termsOf({ id, kind: kind ?? '' }),
    event,
    entry.by,
    ...(entry.among ?? []),
  ];
  return html`<div class="row" data-filter="${terms.join(' ')}">
    ${badge(TONES.get(event) ?? 'idle', event)}
    <div>
      ${id === null ? html`<b>${subject}</b>` : namedWithGroup({ id, kind: kind ?? '' })}
      ${text && html`<p>${text}</p>`}
      <p class="facts dim">${facts.map((fact) => fact && html`<span>${fact}</span>`)}</p>
      ${diffOf(fields, sides, 2)}
    </div>
  </div>`;
}
