import { sameText } from '../../../core/json/value.ts';
import type { Shape } from '../../../core/schema/rules.ts';
import { oneOf } from '../../values/shapes.ts';
import { isLossy, textsIn } from '../../values/value.ts';
import type { Context, Manifest, StatedLifecycle } from '../dialect.ts';
import { lifecycleOf, readAt } from '../managed-resource.ts';

const POLICIES: Shape = {
  type: 'array',
  items: oneOf('*', 'Observe', 'Create', 'Update', 'Delete', 'LateInitialize'),
};

export interface Management {
  readonly lifecycle: StatedLifecycle;
  /** False if it may be changed, but must already exist. */
  readonly isCreated: boolean;
  /** False if it is created, and then left alone. */
  readonly isUpdated: boolean;
}

/** Where the management policies and the deletion policy disagree, the one that keeps the resource wins. */
export function managementOf(manifest: Manifest, context: Context): Management {
  const lifecycle = lifecycleOf(manifest, context);
  const full = { lifecycle, isCreated: true, isUpdated: true };
  const policies = readAt(manifest, 'spec.managementPolicies', POLICIES, context);
  const allows = (action: string) => textsIn(policies).some(({ text }) => sameText(text, action));
  if (!policies || isLossy(policies) || allows('*')) return full;

  const [isCreated, isUpdated, isDeleted] = [allows('Create'), allows('Update'), allows('Delete')];
  if (isDeleted && !isCreated) {
    const message =
      'managementPolicies with Delete and without Create are not supported. Add Create, or remove Delete.';
    context.report.error('unsupported-field', policies.place, message);
    return full;
  }
  if (!isCreated && !isUpdated) return { ...full, lifecycle: { ...lifecycle, observe: true } };
  return { lifecycle: isDeleted ? lifecycle : { ...lifecycle, deletion: 'orphan' }, isCreated, isUpdated };
}
