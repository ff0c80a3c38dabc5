import type { JsonObject } from '../../core/json/value.ts';
import type { ShapeOf } from '../../core/schema/rules.ts';
import { ENVELOPE, LIFECYCLE } from '../dialects/native/envelope.ts';
import { NATIVE_API_VERSION } from '../dialects/native/index.ts';
import { DOCUMENTS, INPUT, type DocumentKind, type REPETITION } from '../expand/documents.ts';
import { HELP } from './help.ts';
import { bodyOf, has, patchedBodyOf, VERSION, type Kind } from './kinds.ts';
import { DIRECTIVE, orExpression, ownFields, use, withProperties } from './shapes.ts';

export const DOCUMENT_KINDS = Object.keys(DOCUMENTS) as DocumentKind[];

/** Ours is offered, and any other is valid. */
export const ANY_API_VERSION: JsonObject = { anyOf: [{ enum: [NATIVE_API_VERSION] }, { type: 'string' }] };

const REPEATING: Record<(typeof REPETITION)[number], JsonObject> = {
  forEach: { description: HELP.forEach, ...orExpression('array', 'object') },
  when: { description: HELP.when, anyOf: [use('flag')] },
};

/** `offered` is completed, and all that `accepted` matches is valid. */
export const kindField = (offered: readonly string[], accepted: string, hint: string): JsonObject => ({
  description: HELP.kind,
  type: 'string',
  pattern: `^(${accepted})${VERSION}$|\\$\\{[^{]`,
  patternErrorMessage: hint,
  // A value that is not offered is left to the pattern.
  anyOf: [{ enum: offered }, {}],
});

/** `apiVersion` and `kind` are judged by whoever chose this schema by them. */
const envelopeOf = (shape: ShapeOf<'object'>, prefix: string, more: Record<string, JsonObject>) =>
  withProperties(ownFields(shape, prefix), { apiVersion: {}, kind: {}, ...REPEATING, ...more });

export function resourceOf(kinds: readonly Kind[]): JsonObject {
  const textOrRef = (description: string) => ({ description, anyOf: [use('textOrRef')] });
  const envelope = envelopeOf(ENVELOPE, '', {
    'metadata.name': textOrRef(HELP['metadata.name']),
    'metadata.namespace': { description: HELP['metadata.namespace'], anyOf: [use('text')] },
    'metadata.scope': textOrRef(HELP['metadata.scope']),
  });
  return { ...envelope, allOf: kinds.map(bodyOf) };
}

/** An entry of a module's `resources`. One in another dialect is left alone, as it is in a file of its own. */
const MEMBER: JsonObject = {
  ...orExpression('object'),
  properties: {
    apiVersion: {
      ...ANY_API_VERSION,
      pattern: '^[^$]*$',
      patternErrorMessage: 'Write the apiVersion itself, or leave it out.',
    },
    kind: {
      pattern: '^(?!Module$)',
      patternErrorMessage: 'A module cannot hold a Module. Move it out, and use it with a ModuleInstance.',
    },
  },
  if: { type: 'object', properties: { apiVersion: { const: NATIVE_API_VERSION } } },
  then: use('document'),
};

/** What a Kustomize patch deletes, it only names. */
const needs = (key: string): JsonObject => ({ if: { required: ['$patch'] }, else: { required: [key] } });

/** That of a Module needs the definition `document`. */
export function documentOf(name: DocumentKind, kinds: readonly Kind[]): JsonObject {
  const envelope = (more: Record<string, JsonObject>) => envelopeOf(DOCUMENTS[name], `${name}.`, more);
  switch (name) {
    case 'Module':
      return envelope({
        'spec.inputs': {
          description: HELP['Module.spec.inputs'],
          ...orExpression('object'),
          patternProperties: DIRECTIVE,
          additionalProperties: { ...ownFields(INPUT, 'input.'), ...needs('type') },
        },
        'spec.resources': {
          description: HELP['Module.spec.resources'],
          ...orExpression('array'),
          items: MEMBER,
        },
      });
    case 'ModuleInstance':
      return envelope({});
    case 'Patch':
      return {
        ...envelope({ lifecycle: ownFields(LIFECYCLE, 'lifecycle.') }),
        ...needs('target'),
        allOf: kinds.map(patchedBodyOf),
      };
  }
}

/** Any document of trueup's own, told apart by its kind. */
export const anyDocumentOf = (kinds: readonly Kind[], kind: JsonObject): JsonObject => ({
  properties: { kind },
  required: ['kind'],
  allOf: [
    ...DOCUMENT_KINDS.map((name) => ({ if: has('kind', `^${name}$`), then: documentOf(name, kinds) })),
    { if: has('kind', `^(${DOCUMENT_KINDS.join('|')})$`), else: resourceOf(kinds) },
  ],
});
