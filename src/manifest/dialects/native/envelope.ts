import { sameText } from '../../../core/json/value.ts';
import { DRIFT_MODES } from '../../../core/resource.ts';
import { child, mapping, withNode, type Mapping, type Node } from '../../source/node.ts';
import { readFields } from '../../values/read.ts';
import { reportWrongType } from '../../values/wrong-type.ts';
import { fields, FLAG, LABELS, oneOf, TEXT, TEXTS } from '../../values/shapes.ts';
import { fieldOf, textsIn, type Value } from '../../values/value.ts';
import type { Context, Manifest, StatedLifecycle } from '../dialect.ts';

const FLAGS = ['replace', 'exclusive', 'observe'] as const;

export const LIFECYCLE = fields({
  deletion: oneOf('delete', 'orphan'),
  drift: oneOf(...DRIFT_MODES),
  ignore: TEXTS,
  ...Object.fromEntries(FLAGS.map((flag) => [flag, FLAG])),
});

/** All that surrounds the ARM body. */
export const ENVELOPE = fields({
  apiVersion: TEXT,
  kind: TEXT,
  metadata: fields({
    name: TEXT,
    parent: TEXT,
    scope: TEXT,
    resourceGroup: TEXT,
    subscription: TEXT,
    labels: LABELS,
    annotations: LABELS,
  }),
  spec: { type: 'any' },
  dependsOn: TEXTS,
  connectionSecret: TEXT,
  lifecycle: LIFECYCLE,
  // Gone by the time that this is read, and listed so that a slip gets a suggestion.
  forEach: { type: 'any' },
  when: { type: 'any' },
});

/** It may be a `ref`, so it is read later. */
export function scopeIn(root: Mapping): Node | undefined {
  const metadata = child(root, 'metadata');
  return metadata?.type === 'mapping' ? metadata.entries.get('scope') : undefined;
}

/** A name that is a `ref`, which is read later too. */
export function nameRefIn(root: Mapping): Node | undefined {
  return child(root, 'metadata', 'name', 'ref') && child(root, 'metadata', 'name');
}

export function readEnvelope({ root }: Manifest, { report }: Context): { envelope: Value; spec: Mapping } {
  const later = ['spec', scopeIn(root) && 'metadata.scope', nameRefIn(root) && 'metadata.name'];
  const envelope = readFields(
    later.reduce((rest, path) => (path ? withNode(rest, path, undefined) : rest), root),
    ENVELOPE,
    { report },
  );
  const spec = child(root, 'spec');
  if (spec?.type === 'scalar' || spec?.type === 'list') reportWrongType(spec, 'object', report);
  return { envelope, spec: spec?.type === 'mapping' ? spec : mapping(spec?.place ?? root.place) };
}

export function statedLifecycle(lifecycle: Value | undefined): StatedLifecycle {
  const stated = (key: string) => fieldOf(lifecycle, key);
  const [deletion, drift] = [stated('deletion'), stated('drift')];
  return {
    ...(deletion && { deletion: sameText(deletion.json, 'orphan') ? 'orphan' : 'delete' }),
    ...(drift && { drift: DRIFT_MODES.find((mode) => sameText(drift.json, mode)) ?? 'correct' }),
    ...Object.fromEntries(FLAGS.filter((flag) => stated(flag)?.json === true).map((flag) => [flag, true])),
    ignore: textsIn(stated('ignore')),
  };
}
