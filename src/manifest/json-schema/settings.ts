import type { JsonObject } from '../../core/json/value.ts';
import { PIN_SHAPE, SETTINGS_FILE, SETTINGS_SHAPE } from '../settings.ts';
import { HELP } from './help.ts';
import { has } from './kinds.ts';
import { orExpression, ownFields, spelt, withProperties } from './shapes.ts';

const PIN = withProperties(ownFields(PIN_SHAPE, 'include.'), {
  commit: {
    description: HELP['include.commit'],
    ...spelt('[0-9a-fA-F]{40}'),
    // YAML takes one without letters for a number.
    type: ['string', 'number', 'null'],
    patternErrorMessage: 'Write all 40 digits of the commit.',
  },
});

export const SETTINGS = withProperties(ownFields(SETTINGS_SHAPE), {
  extends: { description: HELP.extends, type: ['string', 'null'] },
  include: {
    description: HELP.include,
    ...orExpression('array'),
    items: {
      anyOf: [{ ...PIN, type: 'object', required: ['path'] }, { type: ['string', 'number', 'null'] }],
    },
  },
});

const KEYS = Object.keys(SETTINGS_SHAPE.fields);

/** Patterns for the word with a letter lost, changed, added, or swapped with the next. */
const slipsOf = (word: string) =>
  Array.from(word, (letter, at) => [
    `${word.slice(0, at)}.{0,2}${word.slice(at + 1)}`,
    `${word.slice(0, at)}${word.charAt(at + 1)}${letter}${word.slice(at + 2)}`,
  ]).flat();

/**
 * The keyword is yaml-language-server's. Any other validator takes a condition that it does not know for true,
 * so there the second one, which no YAML file meets, undoes the first.
 */
const BY_NAME = {
  if: { filePatternAssociation: `/${SETTINGS_FILE}` },
  then: { if: { filePatternAssociation: '.not-yaml' }, then: false },
  else: false,
};

const BY_CONTENT = {
  type: 'object',
  not: { required: ['apiVersion'] },
  anyOf: [
    // The settings of many a linter extend others too.
    ...KEYS.map((key) => (key === 'extends' ? has(key, `${SETTINGS_FILE}$`) : { required: [key] })),
    { minProperties: 1, propertyNames: { pattern: `^(${KEYS.flatMap(slipsOf).join('|')})$` } },
  ],
};

/** Tells trueup.yaml from the other files of a folder. */
export const IS_SETTINGS: JsonObject = { anyOf: [BY_NAME, BY_CONTENT] };
