import { sameText } from '../../../core/json.ts';
import type { Shape } from '../../../core/schema.ts';
import { oneOf } from '../../values/shapes.ts';
import { isLossy, textsIn } from '../../values/value.ts';
import type { Context, Manifest, StatedLifecycle } from '../dialect.ts';
import { readAt } from '../managed-resource.ts';

const POLICIES: Shape = {
  type: 'array',
  items: oneOf('*', 'Observe', 'Create', 'Update', 'Delete', 'LateInitialize'),
};

export function managementPoliciesOf(manifest: Manifest, context: Context): StatedLifecycle {
  const policies = readAt(manifest, 'spec.managementPolicies', POLICIES, context);
  const allows = (action: string) => textsIn(policies).some(({ text }) => sameText(text, action));
  if (!policies || isLossy(policies) || allows('*')) return {};
  if (allows('Create') && allows('Update')) return allows('Delete') ? {} : { deletion: 'orphan' };
  if (!['Create', 'Update', 'Delete'].some(allows)) return { observe: true };
  const message =
    'This mix of managementPolicies is not supported. Allow both Create and Update, or only Observe.';
  context.report.error('unsupported-field', policies.place, message);
  return {};
}
