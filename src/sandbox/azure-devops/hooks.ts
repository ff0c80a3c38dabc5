import { randomUUID } from 'node:crypto';
import type { GitPush } from 'azure-devops-node-api/interfaces/GitInterfaces.js';
import type { Core } from '../git-host/core.ts';
import { pushedCommits } from '../git-host/history.ts';
import type { Reply } from '../git-host/http.ts';
import { noCommit, type RefUpdate } from '../git-host/repository.ts';
import { post, type Webhook } from '../git-host/webhooks.ts';
import { list, query, type Call, type Route } from './http.ts';
import {
  collectionId,
  guidOf,
  projectId,
  repositoryId,
  timestamp,
  type Shapes,
  type Wire,
} from './shapes.ts';

const resourceVersions: Readonly<Record<string, string>> = {
  'git.push': '1.0',
  'git.pullrequest.created': '1.0',
  'git.pullrequest.updated': '1.0',
  'ms.vss-code.git-pullrequest-comment-event': '2.0',
};
const userName = 'trueup';
/** The service tries again after these. Any other failure puts the subscription on probation. */
const passing = [408, 502, 503, 504];

/** The one webhook stands for a subscription to each of its events. */
export function createHooks({ webhooks, people, repository }: Core, shapes: Shapes) {
  const onProbation = new Map<string, Webhook>();
  let lastNotification = 0;
  let lastPush = 0;

  function send(eventType: string, text: string, resource: object): void {
    const message = { text, html: text, markdown: text };
    const container = (id: string) => ({ id, baseUrl: `${shapes.apiUrl}/` });
    const subscriptionId = guidOf(eventType);
    const body = JSON.stringify({
      subscriptionId,
      notificationId: ++lastNotification,
      id: randomUUID(),
      eventType,
      publisherId: 'tfs',
      message,
      detailedMessage: message,
      resource,
      resourceVersion: resourceVersions[eventType],
      resourceContainers: {
        collection: container(collectionId),
        account: container(guidOf('account')),
        project: container(projectId),
      },
      createdDate: timestamp(),
    });
    webhooks.send(eventType, async (webhook) => {
      const credential = Buffer.from(`${userName}:${webhook.secret}`).toString('base64');
      const headers = {
        'content-type': 'application/json; charset=utf-8',
        'user-agent': 'VSServices/sandbox',
        'x-vss-activityid': randomUUID(),
        'x-vss-subscriptionid': subscriptionId,
        ...(webhook.secret && { authorization: `Basic ${credential}` }),
      };
      const delivery = await post(webhook.url, eventType, headers, body);
      const { status = 0 } = delivery;
      if (status >= 200 && status < 300) onProbation.delete(eventType);
      else if (!passing.includes(status)) onProbation.set(eventType, webhook);
      return delivery;
    });
  }

  async function sendPush(update: RefUpdate, pusher: string): Promise<void> {
    const { ref, before = noCommit, after = noCommit } = update;
    const commits = await pushedCommits(repository, update);
    const pushId = ++lastPush;
    send('git.push', `${ref} was pushed to.`, {
      commits: commits.length > 0 ? commits.slice(0, 25).map(shapes.commit) : undefined,
      refUpdates: [{ name: ref, oldObjectId: before, newObjectId: after }],
      repository: shapes.repository(),
      pushedBy: shapes.identity(pusher),
      pushId,
      date: timestamp(),
      url: `${shapes.repositoryApi}/pushes/${pushId}`,
    } satisfies Wire<GitPush>);
  }

  function subscriptionJson(webhook: Webhook, eventType: string) {
    const status = onProbation.get(eventType) === webhook ? 'onProbation' : 'enabled';
    return {
      id: guidOf(eventType),
      url: `${shapes.apiUrl}/_apis/hooks/subscriptions/${guidOf(eventType)}`,
      status: webhook.active === false ? 'disabledByUser' : status,
      publisherId: 'tfs',
      eventType,
      resourceVersion: resourceVersions[eventType],
      consumerId: 'webHooks',
      consumerActionId: 'httpRequest',
      // An empty filter lets everything through.
      publisherInputs: { projectId, repository: repositoryId, branch: '' },
      consumerInputs: {
        url: webhook.url,
        ...(webhook.secret && { basicAuthUsername: userName, basicAuthPassword: '********' }),
      },
    };
  }

  /** A caller who may not see them is told that there are none. */
  function subscriptions(call: Call): Reply {
    const webhook = webhooks.get();
    if (!webhook || !people.isAdmin(call.caller.login)) return list([]);
    const events =
      !webhook.events || webhook.events.includes('*') ? Object.keys(resourceVersions) : webhook.events;
    const filters = ['publisherId', 'eventType', 'consumerId', 'consumerActionId'] as const;
    return list(
      events
        .map((eventType) => subscriptionJson(webhook, eventType))
        .filter((each) => filters.every((name) => (query(call, name) ?? each[name]) === each[name])),
    );
  }

  const route: Route = { method: 'GET', path: /^\/hooks\/subscriptions$/i, handle: subscriptions };
  return { route, send, sendPush };
}
