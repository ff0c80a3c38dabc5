import { labelOf } from '../../../src/core/id.ts';
import { loadFiles, manifest, resourcesOf, SETTINGS, yaml } from '../support.ts';

/** `x('vars.A')` is `${{ vars.A }}`. */
export const x = (source) => `\${{ ${source} }}`;

const document = (kind, rest) => ({ apiVersion: 'trueup/v1', kind, ...rest });
export const moduleOf = (name, inputs, resources, rest) =>
  document('Module', { metadata: { name }, spec: { inputs, resources }, ...rest });
export const instance = (module, name, inputs, rest) =>
  document('ModuleInstance', { metadata: { name }, spec: { module, inputs }, ...rest });
export const patch = (target, spec, rest) => document('Patch', { target, spec, ...rest });
export const table = (name, tags, rest) => manifest('RouteTable', name, { tags }, rest);

/** `variables` is YAML, so that a test decides how a scalar is written. */
export const loadWith = (variables, ...documents) =>
  loadFiles({
    'trueup.yaml': `${SETTINGS}variables:\n${variables.replace(/^/gm, '  ')}\n`,
    'a.yaml': documents.map((each) => (typeof each === 'string' ? each : yaml(each))).join('---\n'),
  });

export const labelsOf = async (loading) => (await resourcesOf(loading)).map(labelOf);
