import { randomUUID } from 'node:crypto';
import type { ProjectHookSchema } from '@gitbeaker/rest';
import type { Core } from '../git-host/core.ts';
import { json, Refusal, type Reply } from '../git-host/http.ts';
import { defaultBranch } from '../git-host/repository.ts';
import { post, type Webhook } from '../git-host/webhooks.ts';
import { maintainer } from './access.ts';
import type { Event, Events } from './events.ts';
import { pageOf, refusal, type Call, type Route } from './http.ts';
import { projectId, timestamp, type Some } from './shapes.ts';

const hookId = 1;
const titles: Record<Event['object_kind'], string> = {
  push: 'Push Hook',
  tag_push: 'Tag Push Hook',
  merge_request: 'Merge Request Hook',
  note: 'Note Hook',
  pipeline: 'Pipeline Hook',
};

/** A webhook's `events` are named as `object_kind` names them. */
export function createHooks({ repository, webhooks }: Core, site: string, events: Events) {
  function deliver({ url, secret }: Webhook, event: Event) {
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'GitLab/sandbox',
      'idempotency-key': randomUUID(),
      'x-gitlab-instance': site,
      'x-gitlab-event': titles[event.object_kind],
      'x-gitlab-event-uuid': randomUUID(),
      // The secret itself. Nothing is signed.
      ...(secret && { 'x-gitlab-token': secret }),
    };
    return post(url, event.object_kind, headers, JSON.stringify(event));
  }

  /** Unlike a real event, it goes out at once, to a disabled webhook too, and the reply tells how it went. */
  async function test({ params, caller }: Call): Promise<Reply> {
    const webhook = webhooks.get();
    if (!webhook || Number(params.id) !== hookId) throw new Refusal(404, 'Not found');
    const ref = `refs/heads/${defaultBranch}`;
    const [before, after] = await Promise.all([`${ref}^`, ref].map((each) => repository.resolve(each)));
    if (!after) throw refusal(422, 'Ensure the project has at least one commit.');
    const delivery = await deliver(webhook, await events.push({ ref, before, after }, caller.login));
    webhooks.deliveries.push(delivery);
    const { status = 0 } = delivery;
    if (status < 200 || status > 299) throw refusal(422, status ? `HTTP ${status}` : 'Failed to connect');
    return json(201, { message: '201 Created' });
  }

  function list({ url }: Call): Reply {
    const webhook = webhooks.get();
    return pageOf(webhook ? [hookJson(webhook)] : [], url);
  }

  const routes: Route[] = [
    { method: 'GET', path: /^\/hooks$/, needs: maintainer, handle: list },
    { method: 'POST', path: /^\/hooks\/(?<id>\d+)\/test\/push_events$/, needs: maintainer, handle: test },
  ];
  const send = (event: Event) => webhooks.send(event.object_kind, (webhook) => deliver(webhook, event));
  return { routes, send };
}

/** It does not tell whether there is a secret. */
function hookJson({ url, events, active = true }: Webhook) {
  const wants = (kind: Event['object_kind']) => events?.includes(kind) ?? true;
  return {
    id: hookId,
    project_id: projectId,
    url,
    push_events: wants('push'),
    push_events_branch_filter: '',
    tag_push_events: wants('tag_push'),
    merge_requests_events: wants('merge_request'),
    note_events: wants('note'),
    pipeline_events: wants('pipeline'),
    enable_ssl_verification: true,
    alert_status: active ? 'executable' : 'disabled',
    disabled_until: null,
    created_at: timestamp(),
  } satisfies Some<ProjectHookSchema>;
}
