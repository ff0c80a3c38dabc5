import { expect, it, onTestFinished } from 'vitest';
import { manifestsOf } from '../../../scripts/bench/resources.ts';
import { LIMITS } from '../../../src/manifest/limits.ts';
import { address, manifest, NETWORK, network, SETTINGS, subnet, yaml } from '../support.ts';
import * as upbound from '../upbound-support.ts';
import { reload } from './play.ts';

const table = (name, spec, rest) => yaml(manifest('RouteTable', name, spec, rest));
const TAGGED = { tags: { a: 'b' } };
const native = (kind, rest) => yaml({ apiVersion: 'trueup/v1', kind, ...rest });
const moduleOf = (spec) =>
  native('Module', {
    metadata: { name: 'team' },
    spec: {
      inputs: { name: { type: 'string' } },
      resources: [manifest('RouteTable', '${{ inputs.name }}', spec)],
    },
  });
const instance = (name) => native('ModuleInstance', { spec: { module: 'team', inputs: { name } } });
const routed = (name, at) =>
  yaml(subnet(`net/${name}`, { addressPrefix: `10.1.${at}.0/24`, routeTable: { ref: 'RouteTable/t' } }));

/** The outcome, which `reload` has held against a whole load. A file that is `undefined` is removed. */
async function after(files, edit) {
  const before = { 'trueup.yaml': SETTINGS, 'other.yaml': table('other'), ...files };
  const edited = Object.entries({ ...before, ...edit }).filter(([, text]) => text !== undefined);
  const first = await reload(before);
  expect(first.isSound).toBe(true);
  const loaded = await reload(Object.fromEntries(edited), first);
  const read = loaded.opened
    .filter((path) => path !== 'trueup.yaml')
    .map((path) => path.replace('.yaml', ''));
  return { ...loaded, read, codes: loaded.diagnostics.map(({ code }) => code) };
}

const GROUPS = manifestsOf(3);
const LINKED = { 't.yaml': table('t'), 'a.yaml': routed('a', 1), 'b.yaml': routed('b', 2) };
const TEAMS = { 'm.yaml': moduleOf(), 'a.yaml': instance('a'), 'b.yaml': instance('b') };
const MANAGED = {
  'n.yaml': yaml(upbound.vnet('net')),
  'a.yaml': yaml(upbound.subnet('a')),
  'b.yaml': yaml(upbound.publicIp('b')),
};

it.each([
  [
    'an edited value',
    GROUPS,
    { 'group-1.yaml': GROUPS['group-1.yaml'].replace('shop', 'till') },
    ['group-1'],
  ],
  ['a new file', GROUPS, { 'new.yaml': table('new') }, ['new']],
  ['a removed file', GROUPS, { 'group-1.yaml': undefined }, []],
  ['an edit of what others refer to', LINKED, { 't.yaml': table('t', TAGGED) }, ['t']],
  ['an edit of what refers to another', LINKED, { 'a.yaml': routed('a', 3) }, ['a', 't']],
  [
    'a move to another group',
    LINKED,
    { 't.yaml': table('t', {}, { metadata: { resourceGroup: 'x' } }) },
    ['a', 'b', 't'],
  ],
  ['an edited instance', TEAMS, { 'a.yaml': instance('c') }, ['a', 'm']],
  ['an edited module', TEAMS, { 'm.yaml': moduleOf(TAGGED) }, ['a', 'b', 'm']],
  [
    'a new patch',
    { 't.yaml': table('t') },
    { 'p.yaml': native('Patch', { target: 'RouteTable/t', spec: TAGGED }) },
    ['p', 't'],
  ],
  ['an edit in another dialect', MANAGED, { 'a.yaml': yaml(upbound.subnet('c')) }, ['a', 'n']],
])('%s is loaded from the files that it reaches', async (_, files, edit, expected) => {
  expect(await after(files, edit)).toMatchObject({ isSound: true, read: expected });
});

it('keeps the warning of a file that it does not read', async () => {
  const loaded = await after({ 'w.yaml': table('w', { etag: '1' }) }, { 'a.yaml': table('a') });
  expect(loaded).toMatchObject({ codes: ['read-only'], read: ['a'] });
});

it('counts the instances of a module that share a warning anew', async () => {
  const { diagnostics } = await after(
    { ...TEAMS, 'm.yaml': moduleOf({ etag: '1' }) },
    { 'c.yaml': instance('c') },
  );
  expect(diagnostics[0].message).toContain('2 more uses');
});

const needing = (name, other) => table(name, {}, { dependsOn: [`${NETWORK}/routeTables/${other}`] });
const labelled = (name) => yaml(address(name, { dnsSettings: { domainNameLabel: 'shop' } }));
const elsewhere = (group) => table('t', {}, { metadata: { resourceGroup: group } });
const credited = (name) => yaml(upbound.publicIp(name, {}, { providerConfigRef: { name } }));

const operated = (service, kind, name, spec) =>
  yaml({ apiVersion: `${service}.azure.com/v1api20240301`, kind, metadata: { name }, spec });
const KEY = { name: 'ids', key: 'principal' };
const exporter = (name) =>
  operated('managedidentity', 'UserAssignedIdentity', name, {
    owner: { name: 'shop' },
    operatorSpec: { configMaps: { principalId: KEY } },
  });
const WIRED = {
  'g.yaml': operated('resources', 'ResourceGroup', 'shop', { location: 'westeurope' }),
  'i.yaml': exporter('one'),
  'r.yaml': operated('authorization', 'RoleAssignment', 'read', {
    owner: { group: 'resources.azure.com', kind: 'ResourceGroup', name: 'shop' },
    principalIdFromConfig: KEY,
    roleDefinitionReference: { wellKnownName: 'Reader' },
  }),
};

it.each([
  ['unsupported-field', WIRED, { 'j.yaml': exporter('two') }],
  ['subnet-overlap', { 'a.yaml': yaml(subnet('net/a')) }, { 'b.yaml': yaml(subnet('net/b')) }],
  ['unresolved-reference', LINKED, { 't.yaml': undefined }],
  [
    'ambiguous-reference',
    { 't.yaml': elsewhere('x'), 'a.yaml': routed('a', 1) },
    { 'u.yaml': elsewhere('y') },
  ],
  ['duplicate-resource', LINKED, { 'u.yaml': table('T') }],
  ['cycle', { 'a.yaml': needing('a', 'b'), 'b.yaml': needing('b', 'c') }, { 'c.yaml': needing('c', 'a') }],
  ['address-in-use', { 'b.yaml': labelled('b') }, { 'a.yaml': labelled('a') }],
  [
    'subnet-outside-network',
    { 'a.yaml': yaml(subnet('net/a', { addressPrefix: '10.2.0.0/24' })) },
    { 'n.yaml': yaml(network('net')) },
  ],
  ['conflict', { 'a.yaml': credited('a') }, { 'b.yaml': credited('b') }],
])('finds the error %s between an edited file and an untouched one', async (code, files, edit) => {
  expect((await after(files, edit)).codes).toContain(code);
});

it.each([
  ['the settings change', { 'trueup.yaml': SETTINGS.replace('shop', 'till') }],
  ['a kustomization appears', { 'kustomization.yaml': 'resources: [other.yaml]' }],
])('reads everything when %s', async (_, edit) => {
  expect((await after({}, edit)).read).toContain('other');
});

it.each([
  ['files', 2],
  ['totalBytes', 200],
  ['values', 30],
])('holds all files together to the limit on %s', async (limit, most) => {
  const real = LIMITS[limit];
  onTestFinished(() => void (LIMITS[limit] = real));
  LIMITS[limit] = most;
  expect(
    (await after({ 'a.yaml': table('a') }, { 'b.yaml': table('b', TAGGED), 'c.yaml': table('c') })).codes,
  ).toEqual(['limit']);
});
