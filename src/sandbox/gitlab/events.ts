import type { CommentEvent } from '../git-host/comments.ts';
import type { Core } from '../git-host/core.ts';
import { pushedCommits } from '../git-host/history.ts';
import { defaultAuthor, userIdOf } from '../git-host/people.ts';
import { isRetargeted, type Pull, type PullEvent } from '../git-host/pulls.ts';
import { noCommit, type RefUpdate } from '../git-host/repository.ts';
import { mergeRequestJson } from './merge-requests.ts';
import { latestJobs, pipelineJson, type Pipeline } from './pipelines.ts';
import { commitJson, globalIdOf, projectId, projectJson, timestamp, userJson } from './shapes.ts';

/** The payload of a webhook. */
export interface Event {
  readonly object_kind: 'push' | 'tag_push' | 'merge_request' | 'note' | 'pipeline';
  readonly [field: string]: unknown;
}

const maxCommits = 20;
const actions = {
  opened: 'open',
  synchronize: 'update',
  edited: 'update',
  closed: 'close',
  reopened: 'reopen',
};

export type Events = ReturnType<typeof createEvents>;

export function createEvents({ repository, pulls }: Core, site: string) {
  const { http_url_to_repo: cloneUrl, ...known } = projectJson(site);
  const project = { ...known, namespace: 'platform', git_http_url: cloneUrl };
  const common = (login: string) => ({ project, user: userJson(site, login) });

  /** A webhook names the head and the author otherwise than the API does. */
  function attributesOf(pull: Pull) {
    const { sha, author, web_url: url, ...rest } = mergeRequestJson(site, pull);
    return { ...rest, url, author_id: author.id, last_commit: { id: sha } };
  }

  async function push(update: RefUpdate, pusher: string): Promise<Event> {
    const { ref, before = noCommit, after } = update;
    const kind = ref.startsWith('refs/tags/') ? 'tag_push' : 'push';
    const commits = await pushedCommits(repository, update);
    const listed = commits.slice(0, maxCommits).map((commit) => {
      const { id, title, message, web_url: url } = commitJson(site, commit);
      return { id, title, message, url, timestamp: commit.time, author: commit.author };
    });
    return {
      object_kind: kind,
      event_name: kind,
      ref,
      before,
      after: after ?? noCommit,
      checkout_sha: after ?? null,
      user_id: userIdOf(pusher),
      user_username: pusher,
      project_id: projectId,
      project,
      commits: listed.reverse(),
      total_commits_count: commits.length,
    };
  }

  const mergeRequest = ({ action, pull, before }: PullEvent): Event => ({
    object_kind: 'merge_request',
    event_type: 'merge_request',
    ...common(pull.closedBy ?? pull.author),
    object_attributes: {
      ...attributesOf(pull),
      action: pull.mergeCommit ? 'merge' : actions[action],
      ...(action === 'synchronize' && { oldrev: before?.head }),
    },
    changes: isRetargeted({ action, pull, before })
      ? { target_branch: { previous: before?.base, current: pull.base } }
      : {},
  });

  const note = ({ action, comment }: CommentEvent): Event => ({
    object_kind: 'note',
    event_type: 'note',
    ...common(comment.author),
    project_id: projectId,
    object_attributes: {
      id: comment.id,
      action: action === 'created' ? 'create' : 'update',
      note: comment.body,
      description: comment.body,
      author_id: userIdOf(comment.author),
      project_id: projectId,
      noteable_type: 'MergeRequest',
      noteable_id: globalIdOf(comment.pull),
      system: false,
      created_at: timestamp(comment.createdAt),
      updated_at: timestamp(comment.updatedAt ?? comment.createdAt),
    },
    merge_request: attributesOf(pulls.get(comment.pull)),
  });

  function pipeline(changed: Pipeline): Event {
    // Only a merge request's own pipeline names it. That of its branch does not.
    const pull = changed.pull === undefined ? undefined : pulls.get(changed.pull);
    const { web_url: url, ...attributes } = pipelineJson(site, changed);
    // A status that was posted is no build.
    const builds = latestJobs(changed).filter(({ stage }) => stage !== 'external');
    return {
      object_kind: 'pipeline',
      ...common(changed.jobs[0]?.author ?? defaultAuthor),
      object_attributes: { ...attributes, ref: pull?.branch ?? changed.ref, tag: false, url },
      merge_request: pull ? pick(attributesOf(pull)) : null,
      commit: { id: changed.sha },
      builds: builds.map(({ id, name, stage, status }) => ({ id, name, stage, status })),
    };
  }

  return { push, mergeRequest, note, pipeline };
}

/** All that a pipeline's event says of a merge request, which is not its head. */
const pick = (attributes: object) =>
  Object.fromEntries(
    Object.entries(attributes).filter(([name]) => /^(i?id|title|state|url|(source|target)_.+)$/.test(name)),
  );
