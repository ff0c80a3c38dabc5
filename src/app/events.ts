import { asObject, asText, sameText, textAt, valueAt, type Json } from '../core/json/value.ts';
import type { WebhookEvent } from '../forge/webhook.ts';
import type { Message } from '../reconcile/ports/queue.ts';

/** A webhook only says "look". What is then found is the truth, so order and repeats do not matter. */
export function messageFor(event: WebhookEvent, branch: string): Message | undefined {
  const ours = `refs/heads/${branch}`;
  switch (event.type) {
    case 'push':
      return event.refs.includes(ours) ? { type: 'sync', cause: 'webhook' } : undefined;
    case 'pull':
      return { type: 'preview', pull: event.number };
    case 'some-pull':
      return { type: 'scan-pulls', from: event.from };
    case 'merge-group':
      return event.baseRef === ours
        ? { type: 'preview-merge-group', commit: event.commit, ref: event.ref }
        : undefined;
    case 'other':
      return undefined;
  }
}

/** Who pushed to our branch. That is the one thing that only the webhook can tell. */
export function pushesIn(event: WebhookEvent, branch: string): Message[] {
  const { pushes = [] } = event.type === 'push' ? event : {};
  return pushes
    .filter(({ ref }) => ref === `refs/heads/${branch}`)
    .map(({ after: commit, before, by }) => ({ type: 'pushed', commit, before, by }));
}

const CHANGE = /^Microsoft\.Resources\.Resource(Write|Delete|Action)Success$/i;
/** Actions are mostly reads of keys and credentials. These are the ones that change what a plan sees. */
const CHANGING_ACTION = /\/(write|delete|start\/action|stop\/action)$/i;
const TAGS = /\/providers\/Microsoft\.Resources\/tags\/default$/i;
const UPN = 'http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn';
const OBJECT_ID = 'http://schemas.microsoft.com/identity/claims/objectidentifier';

/** Reads an Event Grid resource event, in its own schema or as a CloudEvent. Our own writes are no news. */
export function messageForResourceEvent(
  event: unknown,
  ownClientId: string | undefined,
): Message | undefined {
  const json = event as Json;
  const claims = asObject(valueAt(json, 'data.claims'));
  const id = (textAt(json, 'data.resourceUri') || textAt(json, 'subject')).replace(TAGS, '');
  const isChange =
    CHANGE.test(textAt(json, 'eventType') || textAt(json, 'type')) &&
    CHANGING_ACTION.test(textAt(json, 'data.operationName'));
  if (!isChange || id === '' || sameText(claims.appid, ownClientId)) return undefined;
  const by =
    [claims[UPN], claims.name, claims.appid, claims[OBJECT_ID]].map(asText).find(Boolean) ??
    'someone unknown';
  const at = Date.parse(textAt(json, 'eventTime') || textAt(json, 'time')) || undefined;
  return { type: 'changed', id, by: by.slice(0, 200), at };
}
