import { stringify } from 'yaml';
import { group, idOf, nsg } from './manifests.ts';
import { pullWorld } from './pulls.ts';

export const MAIN = 'refs/heads/main';
export const DEFAULTS = { defaults: { resourceGroup: 'rg', location: 'uksouth' } };
export const yaml = (...documents) => documents.map((each) => stringify(each)).join('---\n');
export const web = (deletion, tags) => nsg('web', { tags }, deletion && { lifecycle: { deletion } });
export const base = (...documents) => ({ 'base/a.yaml': yaml(nsg('kept'), ...documents) });
export const baseSettings = (more) => ({ 'base/trueup.yaml': stringify({ ...DEFAULTS, ...more }) });
export const prod = (commit, more) => ({
  'prod/trueup.yaml': stringify({
    extends: '../base/trueup.yaml',
    include: [commit ? { path: '../base', commit } : '../base'],
    ...more,
  }),
});

/** A deployment of `prod`, which has the base pinned to the commit `first` unless `isPinned` is false. */
export async function setUp({ isPinned = true, start = base(web()) } = {}) {
  const own = { 'prod/a.yaml': yaml(group(), nsg('one'), nsg('two'), nsg('three')) };
  const pulls = await pullWorld({ ...own, 'trueup.yaml': stringify(DEFAULTS) });
  const { world, host } = pulls;
  Object.assign(world.context.deployment, { path: 'prod' });
  const edited = (files) =>
    Object.fromEntries(Object.entries({ ...host.filesAt(MAIN), ...files }).filter(([, text]) => text));
  const commit = (files) => world.commit(edited(files));
  const first = commit({ ...baseSettings(), ...start, ...prod() });
  await world.converge(edited(prod(isPinned ? first : undefined)));
  return {
    ...pulls,
    first,
    edited,
    commit,
    push: (files) => world.push(edited(files)),
    open: (files, options) => pulls.open(edited(files), options),
    hasWeb: () => world.azure.get(idOf('NetworkSecurityGroup', 'web')) !== undefined,
  };
}

export const WEB = 'NetworkSecurityGroup/web';
