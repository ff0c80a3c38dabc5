import type * as Git from 'azure-devops-node-api/interfaces/GitInterfaces.js';
import { z } from 'zod';
import type { Fields } from '../shapes.ts';
import { mayChangeCommands, pullNumber, pushEvent, type WebhookFormat } from '../webhook.ts';

export const COMMENTED = 'ms.vss-code.git-pullrequest-comment-event';

/** Each takes a subscription of its own. */
export const EVENTS = {
  'git.push': 'Code pushed',
  'git.pullrequest.created': 'Pull request created',
  'git.pullrequest.updated': 'Pull request updated',
  [COMMENTED]: 'Pull request commented on',
};

const about = <T extends z.ZodType>(resource: T) => z.object({ resource });
const pull = z.object({ pullRequestId: pullNumber } satisfies Fields<Git.GitPullRequest>);
const text = z.string().nullish();
const push = z.object({
  refUpdates: z.array(z.object({ name: z.string(), oldObjectId: text, newObjectId: text })),
  pushedBy: z.object({ uniqueName: text }).nullish(),
} satisfies Fields<Git.GitPush>);
const words = z.object({
  content: z.string().nullish(),
  publishedDate: z.string().optional(),
  lastContentUpdatedDate: z.string().optional(),
} satisfies Fields<Git.Comment>);
/** Version 1.0 of the event has neither. */
const commented = z.object({ comment: words.optional(), pullRequest: pull.optional() });

/** The secret is the password of basic authentication, under any user name. */
export const webhooks: WebhookFormat = {
  isFromHost: ({ headers }) => !!(headers.get('x-vss-subscriptionid') ?? headers.get('x-vss-activityid')),
  offered({ headers }) {
    const [, encoded = ''] = /^Basic +(\S+)$/i.exec(headers.get('authorization') ?? '') ?? [];
    return [/:(.*)/s.exec(Buffer.from(encoded, 'base64').toString())?.[1] ?? ''];
  },
  nameOf: ({ eventType }) => eventType,

  eventOf(name, payload) {
    switch (name) {
      case 'git.push': {
        const { refUpdates, pushedBy } = about(push).parse(payload).resource;
        const updates = refUpdates.map((each) => ({
          ref: each.name,
          before: each.oldObjectId,
          after: each.newObjectId,
        }));
        return pushEvent(updates, pushedBy?.uniqueName);
      }
      case 'git.pullrequest.created':
      case 'git.pullrequest.updated':
        return { type: 'pull', number: about(pull).parse(payload).resource.pullRequestId };
      case COMMENTED: {
        const { comment, pullRequest } = about(commented).parse(payload).resource;
        if (!comment || !pullRequest) return { type: 'some-pull' };
        const isNew = !!comment.content && comment.lastContentUpdatedDate === comment.publishedDate;
        return mayChangeCommands(comment.content ?? '', isNew)
          ? { type: 'pull', number: pullRequest.pullRequestId }
          : undefined;
      }
      default:
        return undefined;
    }
  },
};
