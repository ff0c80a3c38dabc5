import type { Report } from '../diagnostics/report.ts';
import { child, mapping, withNode, type Mapping, type Text } from '../source/node.ts';
import { isBlank, readFields } from '../values/read.ts';
import { asWritten, fieldOf } from '../values/value.ts';
import { reportWrongType } from '../values/wrong-type.ts';
import { DOCUMENTS } from './documents.ts';

/** Its `spec` is typed once it is merged over its target's. */
export interface Patch {
  readonly target: Text;
  readonly spec: Mapping;
  readonly lifecycle: Mapping;
  /** Part of it could not be worked out. */
  readonly isFlawed: boolean;
  /** As of a manifest. */
  readonly source?: string;
}

export function readPatch(root: Mapping, isFlawed: boolean, report: Report): Patch | undefined {
  const envelope = readFields(withNode(root, 'spec', undefined), DOCUMENTS.Patch, { report });
  const target = asWritten(fieldOf(envelope, 'target'));
  const [spec, lifecycle] = [child(root, 'spec'), child(root, 'lifecycle')];
  if (spec?.type === 'list' || (spec?.type === 'scalar' && !isBlank(spec)))
    reportWrongType(spec, 'object', report);
  if (!target && !envelope.lossy)
    report.error(
      'missing-field',
      root.place,
      'This patch has no target. Set target to Kind/name, as in a ref.',
    );
  else if (!spec && !lifecycle && !envelope.lossy)
    report.warn(
      'no-effect',
      root.place,
      'This patch changes nothing. Give it a spec or a lifecycle, or remove it.',
    );
  const orEmpty = (node: typeof spec) => (node?.type === 'mapping' ? node : mapping(root.place));
  return target && { target, spec: orEmpty(spec), lifecycle: orEmpty(lifecycle), isFlawed };
}
