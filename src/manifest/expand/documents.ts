import type { Shape } from '../../core/schema/rules.ts';
import type { Manifest } from '../dialects/dialect.ts';
import { LIFECYCLE } from '../dialects/native/envelope.ts';
import { fields, LABELS, oneOf, TEXT } from '../values/shapes.ts';

/** Read later, by whoever knows its shape. */
const LATER: Shape = { type: 'any' };

export const INPUT_TYPES = ['string', 'number', 'boolean', 'list', 'map'] as const;

export const INPUT = fields({
  type: oneOf(...INPUT_TYPES),
  default: LATER,
  description: TEXT,
  allowed: { type: 'array', items: LATER },
});

const ENVELOPE = {
  apiVersion: TEXT,
  kind: TEXT,
  forEach: LATER,
  when: LATER,
  // Kustomize may add all but the name.
  metadata: fields({ name: TEXT, namespace: TEXT, labels: LABELS, annotations: LABELS }),
};

/** The kinds that make or change manifests, and are nothing in Azure themselves. */
export const DOCUMENTS = {
  Module: fields({
    ...ENVELOPE,
    spec: fields({ inputs: { type: 'map', items: INPUT }, resources: { type: 'array', items: LATER } }),
  }),
  ModuleInstance: fields({
    ...ENVELOPE,
    spec: fields({ module: TEXT, inputs: { type: 'map', items: LATER } }),
  }),
  Patch: fields({ ...ENVELOPE, target: TEXT, spec: LATER, lifecycle: LIFECYCLE }),
};

/** Top-level keys that any document may have. */
export const REPETITION = ['forEach', 'when'] as const;

export type DocumentKind = keyof typeof DOCUMENTS;

export const documentKindOf = ({ reader }: Manifest): DocumentKind | undefined =>
  (Object.keys(DOCUMENTS) as DocumentKind[]).find((kind) => kind === reader.declares);
