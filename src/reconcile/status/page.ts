import { isError } from '../../core/diagnostic.ts';
import { idKey } from '../../core/id.ts';
import type { Field, Page, PageEvent, PageResource } from '../../report/html/page.ts';
import type { Context } from '../context.ts';
import { keyOf } from '../digest.ts';
import { readHistory, type History } from './history.ts';
import { isSignedLink } from './links.ts';
import { isCurrent } from '../record/phase.ts';
import type { ResourceRecord } from '../store/rows.ts';
import type { Snapshot } from '../store/snapshots.ts';
import { readHead } from '../store/tables.ts';
import { readSummary, type Summary } from './summary.ts';

export interface CommitLink {
  readonly commit: string;
  readonly signature: string;
  readonly cursor?: string;
}

/** Everything, for whoever holds the function key. */
export async function readOverviewPage(context: Context): Promise<Page> {
  const [summary, history] = await Promise.all([readSummary(context), readHistory(context, {})]);
  const { head, state } = summary;
  return {
    scope: 'overview',
    deployment: context.deployment,
    commit: head.commit,
    state,
    syncedAt: head.syncedAt === undefined ? undefined : new Date(head.syncedAt).toISOString(),
    unreachable: head.unreachable?.reason,
    diagnostics: head.diagnostics,
    resources: resourcesOf(summary),
    history: shownHistory(history),
  };
}

/** One commit's changes, for whoever can see its status. Nothing, unless the link is one of ours. */
export async function readCommitPage(
  context: Context,
  { commit, signature, cursor }: CommitLink,
): Promise<Page | undefined> {
  if (!(await isSignedLink(context, commit, signature))) return undefined;
  const { events, cursor: older } = shownHistory(await readHistory(context, { commit, cursor }));
  const page: Page = {
    scope: 'commit',
    deployment: context.deployment,
    commit,
    state: 'superseded',
    diagnostics: [],
    resources: [],
    history: { events: events.map(withoutAzureAccount), cursor: older },
  };
  const summary = (await readHead(context.state)).commit === commit && (await readSummary(context));
  if (!summary || summary.head.commit !== commit) return page;

  const errors = summary.head.diagnostics.filter(isError);
  // While the tip is invalid or unread, the resources speak of an earlier commit.
  const isInForce = errors.length === 0 && summary.head.basis !== undefined;
  const unsettled = resourcesOf(summary)
    .filter(({ outlook, phase }) => outlook !== 'done' || phase === 'drifted')
    .map((resource) => ({ ...resource, dependsOn: [] }));
  return { ...page, state: summary.state, diagnostics: errors, resources: isInForce ? unsettled : [] };
}

/** A repository's readers know its authors, but need not learn who signs in to Azure. */
const withoutAzureAccount = (event: PageEvent): PageEvent =>
  event.event === 'correction' ? { ...event, by: null } : event;

function resourcesOf({ entries, snapshot }: Summary): PageResource[] {
  const known = new Set(entries.map(({ id }) => idKey(id)));
  return entries.map(({ id, kind, phase, outlook, reason, fingerprint, row }) => ({
    id,
    kind,
    phase,
    outlook,
    reason,
    fingerprint,
    fields: snapshot && row ? differencesIn(snapshot, row.value) : [],
    dependsOn: snapshot?.find(keyOf(id))?.dependsOn.filter((other) => known.has(idKey(other))) ?? [],
  }));
}

function differencesIn(snapshot: Snapshot, record: ResourceRecord): readonly Field[] {
  if (record.write) return record.write.fields;
  return isCurrent(snapshot, record) ? [...(record.fields ?? []), ...(record.standing ?? [])] : [];
}

/** The history route says null where a side has no value. */
function shownHistory({ events, cursor }: History): Page['history'] {
  return {
    cursor,
    events: events.map((event) => ({
      ...event,
      fields: event.fields.map(({ path, from, to }) => ({
        path,
        from: from ?? undefined,
        to: to ?? undefined,
      })),
    })),
  };
}
