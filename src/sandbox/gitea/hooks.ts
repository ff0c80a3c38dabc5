import { randomUUID } from 'node:crypto';
import type { Core, Face } from '../git-host/core.ts';
import { json, type Reply } from '../git-host/http.ts';
import { defaultBranch, type RefUpdate } from '../git-host/repository.ts';
import { post } from '../git-host/webhooks.ts';
import { commentWebhook } from '../github/comments.ts';
import type { Call, Route } from '../github/http.ts';
import { pullWebhook } from '../github/pull-api.ts';
import { pushEvent } from '../github/push-event.ts';
import { signed, type WebhookEvent } from '../github/webhooks.ts';
import { apiError, pullJson } from './api.ts';

const defaultEvents = ['push', 'pull_request', 'pull_request_sync', 'pull_request_comment'];

/** GitHub's events, with GitHub's headers and Gitea's own. A webhook chooses among them by finer types. */
export function createHooks({ origin, repository, pulls, people, webhooks }: Core, repoUrl: string) {
  function send(type: string, event: WebhookEvent): void {
    webhooks.send(type, async (webhook) => {
      const guid = randomUUID();
      const { headers, body } = await signed(webhook, event, guid);
      const own = {
        'user-agent': 'Go-http-client/1.1',
        'x-gitea-event': event.name,
        'x-gitea-event-type': type,
        'x-gitea-delivery': guid,
        'x-gitea-signature': headers['x-hub-signature-256']?.replace('sha256=', '') ?? '',
      };
      return post(webhook.url, event.name, { ...headers, ...own }, body);
    });
  }

  const onPush = async (update: RefUpdate, pusher: string) =>
    send('push', { name: 'push', payload: await pushEvent(repository, repoUrl, update, pusher) });

  const listeners: Pick<Face, 'onPush' | 'onPull' | 'onComment'> = {
    onPush,
    onPull(event) {
      const { name, payload } = pullWebhook(origin, event);
      const isSync = event.action === 'synchronize';
      const own = {
        action: isSync ? 'synchronized' : event.action,
        pull_request: pullJson(origin, event.pull),
      };
      send(isSync ? 'pull_request_sync' : name, { name, payload: { ...payload, ...own } });
    },
    onComment(event) {
      const { name, payload } = commentWebhook(origin, pulls.get(event.comment.pull), event);
      send('pull_request_comment', { name, payload: { ...payload, is_pull: true } });
    },
  };

  function list(): Reply {
    const webhook = webhooks.get();
    if (!webhook) return json(200, []);
    const { url, contentType = 'json', active = true, events = defaultEvents } = webhook;
    const config = { url, content_type: contentType };
    return json(200, [{ id: 1, type: 'gitea', branch_filter: '', active, events, config }]);
  }

  async function test({ caller }: Call): Promise<Reply> {
    const ref = `refs/heads/${defaultBranch}`;
    const tip = await repository.resolve(ref);
    await onPush({ ref, before: tip, after: tip }, caller.login);
    return { status: 204 };
  }

  const forAdmins = (handle: (call: Call) => Reply | Promise<Reply>) => (call: Call) =>
    people.isAdmin(call.caller.login) ? handle(call) : apiError(403, 'user should be an owner or an admin');
  const routes: Route[] = [
    { method: 'GET', path: /^\/hooks$/, handle: forAdmins(list) },
    { method: 'POST', path: /^\/hooks\/1\/tests$/, handle: forAdmins(test) },
  ];
  return { routes, listeners };
}
