import { containerOf, GROUP_TYPE, nameOf } from '../../../core/id.ts';
import { shapeAtPath } from '../../values/field-path.ts';
import { child, mapping, scalar, withNode, type Mapping } from '../../source/node.ts';
import { reportWrongType } from '../../values/read.ts';
import type { Context, Draft, Manifest } from '../dialect.ts';
import { applyTable } from '../field-table.ts';
import { MANAGED_RESOURCE } from '../managed-resource.ts';
import { lifecycleOf, namespaceOf } from './annotations.ts';
import { convertObject } from './body.ts';
import { identify, referenceAt } from './identity.ts';
import type { OperatorKind } from './kinds.ts';
import { readOperatorSpec, secretAt } from './secrets.ts';

/** The operator's own fields of a spec. `originalVersion` is one that it adds in storage. */
export const OPERATOR_FIELDS = ['azureName', 'operatorSpec', 'originalVersion'];

function mappingIn(parent: Mapping, key: string, { report }: Context): Mapping {
  const node = child(parent, key);
  if (node?.type === 'scalar' || node?.type === 'list') reportWrongType(node, 'object', report);
  return node?.type === 'mapping' ? node : mapping((node ?? parent).place);
}

function bodyOf(spec: Mapping, entry: OperatorKind, manifest: Manifest, context: Context): Mapping {
  const kind = context.catalog.typeOf({ kind: entry.becomes });
  const shape = shapeAtPath(kind.shape, entry.entryOf ? ['properties', entry.entryOf, 0] : []);
  if (typeof shape === 'string' || shape.type !== 'object')
    throw new Error(`${kind.name} has no list ${entry.entryOf ?? ''}.`);
  const notArm = kind.type === GROUP_TYPE ? OPERATOR_FIELDS : [...OPERATOR_FIELDS, 'owner'];
  const arm = mapping(
    spec.place,
    [...spec.entries].filter(([key]) => !notArm.includes(key)),
  );
  return convertObject(arm, shape, '', {
    report: context.report,
    readReference: (node) => referenceAt(node, manifest, context),
    readSecret: (node) => secretAt(node, namespaceOf(manifest), context),
    leftOut: ['etag', ...Object.keys(kind.dropped ?? {})],
    renamed: entry.renamed,
  });
}

/** An entry of a list, as a part of the resource that has the list. */
function asPart(draft: Draft, list: string): Draft {
  const { id, place, body } = draft;
  const item = withNode(body, 'name', scalar(nameOf(id ?? ''), place));
  return {
    ...draft,
    id: id && containerOf(id),
    body: withNode(mapping(place), `properties.${list}`, { type: 'list', items: [item], place }),
    part: { identity: id ?? '' },
  };
}

export function translate(entry: OperatorKind, manifest: Manifest, context: Context): Draft {
  const { root } = manifest;
  const kind = context.catalog.typeOf({ kind: entry.becomes });
  applyTable(withNode(root, 'spec', undefined), MANAGED_RESOURCE, root, context.report);
  const spec = mappingIn(root, 'spec', context);
  const draft = {
    kind,
    ...identify(manifest, entry, context),
    body: bodyOf(spec, entry, manifest, context),
    lifecycle: lifecycleOf(manifest, context),
    connectionSecret: readOperatorSpec(
      mappingIn(spec, 'operatorSpec', context),
      kind,
      namespaceOf(manifest),
      context,
    ),
  };
  return entry.entryOf ? asPart(draft, entry.entryOf) : draft;
}
