import { z } from 'zod';
import { NO_COMMIT } from '../../git/names.ts';
import type { Client } from '../client.ts';
import { CallFailure, unlessAnswered } from '../failure.ts';
import { missingEvents, type Hook, type Setup } from '../setup.ts';
import { PULL } from './pulls.ts';
import { listOf, readRepository, REPO } from './rest.ts';
import type { Repository } from './url.ts';
import { COMMENTED, EVENTS } from './webhook.ts';

/** The security namespace of Git repositories. */
const PERMISSIONS = 'GET /_apis/permissions/2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87/{bit}';

const RIGHTS = [
  {
    to: "post statuses on the branch's commits",
    scope: 'Code (Status)',
    permission: { bit: 4, label: 'Contribute' },
    attempt: `POST ${REPO}/commits/${NO_COMMIT}/statuses`,
  },
  {
    to: 'comment on pull requests',
    scope: 'Pull Request Threads (Read & write)',
    permission: { bit: 16384, label: 'Contribute to pull requests' },
    attempt: `POST ${PULL}/threads`,
  },
];

const CREATE_BRANCH = { bit: 16, label: 'Create branch' };

const inputs = z.record(z.string(), z.string().nullish()).default({});

const subscriptionReply = z.object({
  eventType: z.string(),
  // The first of its values is left out.
  status: z.string().default('enabled'),
  resourceVersion: z.string().optional(),
  publisherInputs: inputs,
  consumerInputs: inputs,
});

/** A token that lacks a scope gets a 401, before anything else is looked at. */
const unlessOutOfScope = <T>(call: Promise<T>) => unlessAnswered([401, 403], call);

export function azureDevOpsSetup(
  client: Client,
  { projectUrl }: Repository,
  lacks: string | undefined,
): Setup {
  /** The write cannot succeed, so to find fault with its content or its address is to allow it. */
  const mayAttempt = (route: string) =>
    unlessOutOfScope(
      client.call(route, { number: 0, comments: [] }, z.never()).catch((error: unknown) => {
        if (error instanceof CallFailure && (error.kind === 'refused' || error.status === 404)) return true;
        throw error;
      }),
    );

  const allow = (label: string) =>
    `At ${projectUrl}/_settings/repositories, open the repository's Security and allow trueup's user "${label}".`;

  /** Not if the credential may not ask. */
  async function isWithheld(bit: number, { id, project }: Awaited<ReturnType<typeof readRepository>>) {
    const tokens = `repoV2/${project.id}/${id}`;
    return (
      (await unlessOutOfScope(client.call(PERMISSIONS, { bit, tokens }, listOf(z.boolean()))))?.[0] === false
    );
  }

  return {
    lacks,
    guide: {
      place: `${projectUrl}/_settings/serviceHooks`,
      events: Object.values(EVENTS),
      secret: 'basic authentication password',
      format: { field: 'resource details to send', value: 'All' },
      switchOn: 'enable each of its subscriptions',
      resend: 'edit a subscription and click Test',
      log: 'open a subscription, and see its History',
    },

    async missingRights() {
      const repository = await readRepository(client);
      const found = RIGHTS.map(async ({ to, scope, permission: { bit, label }, attempt }) => {
        if (await isWithheld(bit, repository)) return { to, fix: allow(label) };
        return (await mayAttempt(attempt))
          ? []
          : { to, fix: `${allow(label)} A token also needs the scope ${scope}.` };
      });
      return (await Promise.all(found)).flat();
    },

    missingProposalRights: async () =>
      (await isWithheld(CREATE_BRANCH.bit, await readRepository(client)))
        ? [{ to: 'create branches', fix: allow(CREATE_BRANCH.label) }]
        : [],

    async hooks(branch) {
      const { id, project } = await readRepository(client);
      const query = { publisherId: 'tfs', consumerId: 'webHooks' };
      const all = await unlessOutOfScope(
        client.call('GET /_apis/hooks/subscriptions', query, listOf(subscriptionReply)),
      );
      const ours = (all ?? []).filter(
        ({ publisherInputs: { projectId, repository } }) =>
          projectId === project.id && (!repository || repository === id),
      );
      // One who may not see them is told that there are none.
      if (ours.length === 0) return undefined;
      return [...new Set(ours.map(({ consumerInputs }) => consumerInputs.url ?? ''))].map((url) =>
        toHook(
          url,
          ours.filter(({ consumerInputs }) => consumerInputs.url === url),
          branch,
        ),
      );
    },
  };
}

type Subscription = z.infer<typeof subscriptionReply>;

function toHook(url: string, subscriptions: readonly Subscription[], branch: string): Hook {
  const active = subscriptions.filter(({ status }) => !status.startsWith('disabled'));
  const lackedBy = (some: readonly Subscription[]) =>
    missingEvents(
      EVENTS,
      some.map(({ eventType }) => eventType),
    );
  const missing = lackedBy(subscriptions);
  return {
    url,
    isActive: lackedBy(active).length === missing.length,
    missingEvents: missing,
    faults: Object.entries(EVENTS).flatMap(([event, label]) => {
      const faults = active
        .filter(({ eventType }) => eventType === event)
        .map((each) => faultOf(each, branch));
      const [fault] = faults.includes(undefined) ? [] : faults;
      return fault
        ? [[`The subscription to ${label} ${fault[0]}.`, `edit it, and ${fault[1]}`] as const]
        : [];
    }),
    // A test needs the password, which is never given back.
    send: () => Promise.resolve(false),
  };
}

function faultOf(subscription: Subscription, branch: string): [is: string, edit: string] | undefined {
  const { status, eventType, resourceVersion, publisherInputs, consumerInputs } = subscription;
  const { branch: only, notificationType } = publisherInputs;
  if (status === 'onProbation')
    return ['is held back after a refusal', 'set its password to TRUEUP_WEBHOOK_SECRET'];
  if (only && only.replace(/^refs\/heads\//, '') !== branch)
    return ['is for another branch', `choose ${branch} or any`];
  if (notificationType) return ['tells of only one kind of change', 'choose any'];
  if (!/^(all)?$/i.test(consumerInputs.resourceDetailsToSend ?? ''))
    return ['leaves details out', 'set its resource details to All'];
  return eventType === COMMENTED && resourceVersion?.startsWith('1')
    ? ['names no pull request', 'set its resource version to 2.0']
    : undefined;
}
