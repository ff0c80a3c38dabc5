import type { ResourceType, Write } from '../arm/model.ts';
import { badRequest } from '../http.ts';
import { at, type Body, bodyAt, sameText, textAt } from '../json.ts';
import {
  allows,
  dynamicParameters,
  type Parameter,
  readOnlyParameters,
  staticParameters,
} from './parameters.ts';
import { FLEXIBLE_SERVER, isFlexible, postgres, SINGLE_SERVER } from './provider.ts';

const parameters = new Map<string, Parameter>(
  Object.entries({ ...dynamicParameters, ...staticParameters, ...readOnlyParameters }),
);

/** Single Server writes its booleans as `"True"` and `"False"`. */
const flagFor = (flexible: boolean, value: boolean) => (flexible ? value : value ? 'True' : 'False');

const isSet = (body: Body, path: string) => at(body, path) === true || at(body, path) === 'True';

const atDefaults = (flexible: boolean): Body[] =>
  [...parameters].map(([name, parameter]) => ({
    name,
    properties: {
      ...parameter,
      value: parameter.defaultValue,
      description: `The server parameter ${name}.`,
      source: 'system-default',
      isDynamicConfig: flagFor(flexible, name in dynamicParameters),
      isReadOnly: flexible ? name in readOnlyParameters : undefined,
      isConfigPendingRestart: flagFor(flexible, false),
    },
  }));

function build({ id, sent, current }: Write): Body {
  if (!current)
    throw badRequest('ConfigurationNotExists', `The server parameter '${id.name}' does not exist.`);
  const before = bodyAt(current, 'properties');
  if (id.name.toLowerCase() in readOnlyParameters) {
    throw badRequest('ServerParameterIsReadOnly', `The server parameter '${id.name}' is read-only.`);
  }
  const resets = sameText(textAt(sent, 'properties.source'), 'system-default');
  const value = resets ? before.defaultValue : at(sent, 'properties.value');
  const known = parameters.get(id.name.toLowerCase());
  if (typeof value !== 'string' || (!resets && known && !allows(known, value))) {
    const reason = `The value of '${id.name}' must be text, and among its allowed values: ${known?.allowedValues ?? ''}`;
    throw badRequest('ServerParameterValueNotAllowed', reason);
  }
  const waits =
    isSet(before, 'isConfigPendingRestart') || (!isSet(before, 'isDynamicConfig') && value !== before.value);
  const source = resets ? 'system-default' : 'user-override';
  return { properties: { ...before, value, source, isConfigPendingRestart: flagFor(isFlexible(id), waits) } };
}

/** Every parameter always exists: it has no DELETE, and is reset by writing the source `system-default`. */
export const configurations = [FLEXIBLE_SERVER, SINGLE_SERVER].map((server): ResourceType => {
  const defaults = atDefaults(server === FLEXIBLE_SERVER);
  return {
    name: `${server}/configurations`,
    provider: postgres,
    methods: ['PUT', 'PATCH'],
    builtIn: () => defaults,
    build,
  };
});
