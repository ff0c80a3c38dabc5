import type { MergeRequestNoteSchema } from '@gitbeaker/rest';
import { z } from 'zod';
import type { Comment } from '../git-host/comments.ts';
import type { Core } from '../git-host/core.ts';
import { json, Refusal, type Reply } from '../git-host/http.ts';
import { isRetargeted, type PullEvent } from '../git-host/pulls.ts';
import { developer, maintainer, type Access } from './access.ts';
import { pageOf, parametersOf, type Call, type Route } from './http.ts';
import { canMerge } from './merge-requests.ts';
import { extractQuickActions } from './quick-actions.ts';
import { globalIdOf, projectId, timestamp, userJson } from './shapes.ts';

export interface Note extends Comment {
  /** GitLab's own record of what someone did. That person is its author. */
  readonly isSystem?: boolean;
}

interface Writing {
  readonly pull: number;
  readonly login: string;
  readonly body: string;
  /** The note that it replaces. */
  readonly id?: number;
  /** `/merge` does nothing unless it comes with the head. */
  readonly head?: string;
}

const maxLength = 1_000_000;
const content = z.object({ body: z.string(), merge_request_diff_head_sha: z.string().optional() });
const order = z.object({
  sort: z.enum(['asc', 'desc']).default('desc'),
  order_by: z.enum(['created_at', 'updated_at']).default('created_at'),
  activity_filter: z.enum(['all_notes', 'only_comments', 'only_activity']).default('all_notes'),
});

const invalid = (reason: string) => new Refusal(400, `Bad request - Note {:note=>["${reason}"]}`);

export type Notes = ReturnType<typeof createNotes>;

export function createNotes({ pulls, comments, change }: Core, site: string, access: Access) {
  const systemNotes: Note[] = [];
  const editors = new Map<number, string>();
  const quickActions: string[] = [];
  const all = (): Note[] => [...comments.all(), ...systemNotes];

  function record({ action, pull, before }: PullEvent): void {
    const retargeted = `changed target branch from \`${before?.base ?? ''}\` to \`${pull.base}\``;
    const body =
      action === 'synchronize'
        ? 'added 1 commit'
        : isRetargeted({ action, pull, before })
          ? retargeted
          : undefined;
    const note = { pull: pull.number, author: pull.author, createdAt: Date.now(), isSystem: true };
    if (body) systemNotes.push({ ...note, id: comments.takeId(), body });
  }

  async function run(action: string, { pull: number, login, head }: Omit<Writing, 'body'>): Promise<void> {
    quickActions.push(action);
    const pull = pulls.get(number);
    const level = access.levelOf(login);
    if (pull.mergeCommit || (level < developer && login !== pull.author)) return;
    const isOpen = pull.closedAt === undefined;
    if (action === 'close' && isOpen) await change(() => pulls.close(number, login));
    if (action === 'reopen' && !isOpen) await change(() => pulls.reopen(number));
    if (action === 'merge' && isOpen && head === pull.head && canMerge(level, pull)) {
      await change(() => pulls.merge(number, { by: login }));
    }
  }

  async function runActions(actions: readonly string[], writing: Omit<Writing, 'body'>): Promise<void> {
    for (const action of actions) await run(action, writing);
  }

  function save({ pull, login, id }: Writing, text: string): Comment | undefined {
    if (id === undefined) return text ? comments.add(pull, login, text) : undefined;
    if (!text) {
      comments.remove(id);
      return undefined;
    }
    if (text === comments.get(id).body) return comments.get(id);
    editors.set(id, login);
    return comments.edit(id, text);
  }

  /** Resolves to nothing if it held only quick actions. An edit to that effect deletes the note. */
  async function write(writing: Writing): Promise<Comment | undefined> {
    if (writing.body.trim() === '') throw invalid("can't be blank");
    if (Array.from(writing.body).length > maxLength) {
      throw invalid(`is too long (maximum is ${maxLength} characters)`);
    }
    const { text, actions } = extractQuickActions(writing.body);
    const note = save(writing, text);
    await runActions(actions, writing);
    return note;
  }

  function find({ params }: Call): Note {
    const note = all().find(({ id, pull }) => id === Number(params.id) && pull === Number(params.iid));
    if (!note) throw new Refusal(404, 'Not found');
    return note;
  }

  /** A Maintainer may change anyone's note, and it still bears its author's name. */
  function changeable(call: Call): number {
    const { id, author, isSystem } = find(call);
    const { login, level } = call.caller;
    if (isSystem || (author !== login && level < maintainer)) throw new Refusal(403, 'Forbidden');
    return id;
  }

  function list(call: Call): Reply {
    const { sort, order_by: field, activity_filter: kind } = parametersOf(call, order);
    const { number } = pulls.get(Number(call.params.iid));
    const notes = all()
      .filter(
        ({ pull, isSystem }) => pull === number && kind !== (isSystem ? 'only_comments' : 'only_activity'),
      )
      .map((note) => noteJson(site, note))
      .sort((a, b) => a[field].localeCompare(b[field]) || a.id - b.id);
    return pageOf(sort === 'asc' ? notes : notes.reverse(), call.url);
  }

  async function send(call: Call, id?: number): Promise<Reply> {
    const { body, merge_request_diff_head_sha: head } = parametersOf(call, content);
    const writing = { pull: pulls.get(Number(call.params.iid)).number, login: call.caller.login, body };
    const note = await write(id === undefined ? { ...writing, head } : { ...writing, id });
    if (!note) return json(202, { commands_changes: {}, summary: [] });
    return json(id === undefined ? 201 : 200, noteJson(site, note));
  }

  function discard(call: Call): Reply {
    comments.remove(changeable(call));
    return { status: 204 };
  }

  const many = /^\/merge_requests\/(?<iid>\d+)\/notes$/;
  const one = /^\/merge_requests\/(?<iid>\d+)\/notes\/(?<id>\d+)$/;
  const routes: Route[] = [
    { method: 'GET', path: many, handle: list },
    { method: 'POST', path: many, handle: (call) => send(call) },
    { method: 'GET', path: one, handle: (call) => json(200, noteJson(site, find(call))) },
    { method: 'PUT', path: one, handle: (call) => send(call, changeable(call)) },
    { method: 'DELETE', path: one, handle: discard },
  ];

  return { routes, all, write, record, runActions, quickActions, editorOf: (id: number) => editors.get(id) };
}

const noteJson = (site: string, { id, pull, author, body, createdAt, updatedAt, isSystem = false }: Note) =>
  ({
    id,
    type: null,
    body,
    attachment: null,
    author: userJson(site, author),
    created_at: timestamp(createdAt),
    updated_at: timestamp(updatedAt ?? createdAt),
    system: isSystem,
    internal: false,
    resolvable: false,
    noteable_type: 'MergeRequest',
    noteable_id: globalIdOf(pull),
    noteable_iid: pull,
    project_id: projectId,
  }) satisfies MergeRequestNoteSchema;
