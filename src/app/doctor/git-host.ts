import { firstLineOf } from '../../core/error.ts';
import type { Policy } from '../../core/policy.ts';
import type { Resource } from '../../core/resource.ts';
import type { Connection } from '../../forge/host.ts';
import type { Forge } from '../../reconcile/ports/forge.ts';
import { needsApprovers } from '../../reconcile/pulls/commands.ts';
import type { Settings } from '../settings.ts';
import { failed, fine, warning, type Check } from './check.ts';

const SUBJECT = 'Git host';

/** Only if `triesWrites` is the right to write checked too. */
export async function checkGitHost(
  { TRUEUP_BRANCH: branch }: Settings,
  { forge, setup }: Partial<Connection>,
  triesWrites: boolean,
): Promise<Check[]> {
  if (!forge || !setup) return [fine(SUBJECT, 'None is used, so there are no statuses and no comments.')];
  if (setup.lacks)
    return [
      failed(
        SUBJECT,
        'Nothing can be posted without a credential.',
        `Set ${setup.lacks}, or TRUEUP_FORGE to none.`,
      ),
    ];

  try {
    const reads = `The credential can read pull requests (${(await forge.openPulls(branch)).length} open)`;
    if (!triesWrites) return [fine(SUBJECT, `${reads}.`)];
    const [missing, rule] = await Promise.all([setup.missingRights(branch), setup.missingRule?.()]);
    return [
      ...missing.map(({ to, fix }) => failed(SUBJECT, `The credential may not ${to}.`, fix)),
      ...(missing.length > 0 ? [] : [fine(SUBJECT, `${reads}, post statuses and comment.`)]),
      ...(rule ? [warning(SUBJECT, 'A pull request can be merged without a green plan.', rule)] : []),
    ];
  } catch (error) {
    const fix = 'If the host refused, do as it says here. If it is down or limits the rate, try again later.';
    return [failed(SUBJECT, firstLineOf(error), fix)];
  }
}

/** It writes nothing, and asks nothing unless some drift is to be proposed. */
export async function checkProposals(
  { setup }: Partial<Connection>,
  resources: readonly Resource[],
): Promise<Check[]> {
  const subject = 'proposals';
  if (!resources.some(({ lifecycle }) => lifecycle.drift === 'propose')) return [];
  if (!setup || setup.lacks) {
    const fix = `Set ${setup?.lacks ?? 'TRUEUP_FORGE'}, or change "drift: propose" to "drift: report".`;
    return [
      failed(subject, 'No pull request can be opened for drift without a Git host and a credential.', fix),
    ];
  }
  const missing = (await setup.missingProposalRights?.()) ?? [];
  return missing.length > 0
    ? missing.map(({ to, fix }) =>
        failed(subject, `"drift: propose" is set, and the credential may not ${to}.`, fix),
      )
    : [fine(subject, 'The credential may push. A rule on branches can still decline a proposal.')];
}

export function checkApprovers(forge: Forge | undefined, policy: Policy | undefined): Check[] {
  if (!forge || !policy || !needsApprovers(forge, policy)) return [];
  const message =
    'The Git host does not say who has write access, so no comment can approve a change or have a fork planned.';
  return [
    warning('approvers', message, 'In trueup.yaml, list their sign-in addresses under policy.approvers.'),
  ];
}
