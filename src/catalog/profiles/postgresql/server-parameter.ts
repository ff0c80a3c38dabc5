import {
  asText,
  sameText,
  valueAt,
  withValue,
  type Json,
  type JsonObject,
} from '../../../core/json/value.ts';
import type { Profile } from '../../profile.ts';

/** Single Server answers `"True"` where Flexible Server answers `true`. */
const flagIs = (wanted: boolean, flag: string) => (live: JsonObject) => {
  const value = valueAt(live, `properties.${flag}`);
  return value === wanted || sameText(value, String(wanted));
};

/** The value as PostgreSQL reads it: by its type, which only the live parameter tells. */
function meaningOf(value: Json, dataType: string): string {
  const text = asText(value);
  if (dataType === 'boolean' || dataType === 'enumeration') return text.toLowerCase();
  if (dataType === 'integer' || dataType === 'numeric')
    return /^-?[\d.]+$/.test(text) ? String(Number(text)) : text;
  if (dataType !== 'set') return text;
  return text
    .toLowerCase()
    .split(/\s*,\s*/)
    .sort()
    .join();
}

const RESET = { properties: { source: 'system-default' } };
const isDefault = (live: JsonObject) => !sameText(valueAt(live, 'properties.source'), 'user-override');

export const serverParameter: Partial<Profile> = {
  setting: {
    defaultBody: RESET,
    isAtDefault: isDefault,
    needsRestart: flagIs(false, 'isDynamicConfig'),
    awaitsRestart: flagIs(true, 'isConfigPendingRestart'),
  },
  write: {
    prepare(request, live) {
      const isReset =
        sameText(valueAt(request, 'properties.source'), 'system-default') && !isDefault(live ?? {});
      // Under any other source Azure discards the value.
      return isReset ? RESET : withValue(request, 'properties.source', 'user-override');
    },
  },
  fields: {
    'properties.source': {
      whenOmitted: 'kept',
      ownedByAzure: ({ desired }) =>
        desired('properties.value') === undefined ? undefined : 'it follows from the value',
    },
    'properties.value': {
      whenOmitted: 'kept',
      satisfiedBy(desired, live, neighbours) {
        const dataType = asText(neighbours.live('properties.dataType')).toLowerCase();
        return meaningOf(desired, dataType) === meaningOf(live, dataType);
      },
      refuses: (_from, _to, { live }) =>
        live('properties.isReadOnly') === true
          ? 'Azure lets nobody set this parameter. Remove it.'
          : undefined,
    },
  },
};
