import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { commitId } from '../shapes.ts';
import { mayChangeCommands, pullNumber, pushEvent, type WebhookFormat } from '../webhook.ts';

/** `synchronized` is Gitea's word, and `edited` covers a change of base. */
const pullActions = [
  'opened',
  'synchronize',
  'synchronized',
  'reopened',
  'closed',
  'edited',
  'ready_for_review',
];

const push = z.looseObject({ ref: z.string() });
const sender = z.object({ login: z.string() });
const pullRequest = z.object({ number: pullNumber });
const issueComment = z.object({
  issue: z.object({ number: pullNumber, pull_request: z.object({}).nullish() }),
  comment: z.object({ body: z.string() }),
});
const mergeGroup = z.object({
  merge_group: z.object({ head_sha: commitId, head_ref: z.string(), base_ref: z.string() }),
});

/** Gitea and Forgejo send GitHub's headers too. */
export const webhooks: WebhookFormat = {
  isFromHost: ({ headers }) => !!headers.get('x-github-event'),
  offered: ({ headers }) => [(headers.get('x-hub-signature-256') ?? '').toLowerCase().replace('sha256=', '')],
  expected: ({ body }, secret) => [createHmac('sha256', secret).update(body).digest('hex')],
  jsonIn: (text, { headers }) =>
    /^application\/x-www-form-urlencoded/i.test(headers.get('content-type') ?? '')
      ? (new URLSearchParams(text).get('payload') ?? '')
      : text,
  nameOf: (_, { headers }) => headers.get('x-github-event'),

  eventOf(name, payload) {
    const { action } = payload;
    if (name === 'push')
      return pushEvent([push.parse(payload)], sender.safeParse(payload.sender).data?.login);
    if (name === 'pull_request' && pullActions.some((each) => each === action))
      return { type: 'pull', number: pullRequest.parse(payload).number };
    if (name === 'issue_comment') {
      const { issue, comment } = issueComment.parse(payload);
      if (issue.pull_request && mayChangeCommands(comment.body, action === 'created'))
        return { type: 'pull', number: issue.number };
    }
    if (name === 'merge_group' && action === 'checks_requested') {
      const group = mergeGroup.parse(payload).merge_group;
      return { type: 'merge-group', commit: group.head_sha, ref: group.head_ref, baseRef: group.base_ref };
    }
    return undefined;
  },
};
