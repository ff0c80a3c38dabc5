import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { apiVersions, loadCatalog } from '../../src/catalog/index.ts';
import { PROFILES } from '../../src/catalog/registry.ts';
import { catalog } from '../support/catalog.ts';
import { filesOf, group, idOf, nsg } from '../support/manifests.ts';
import { treeOf } from '../support/tree.ts';

const namesOf = (types) => types.map(({ name }) => name);

describe('a catalog', () => {
  it('holds every built-in kind, unless some are asked for', () => {
    expect(namesOf(catalog.types)).toEqual(namesOf(PROFILES));
    expect(apiVersions()).toEqual(catalog.types.map(({ name, apiVersion }) => [name, apiVersion]));
  });

  it.each(['Subnet', 'VirtualNetwork'])('for %s holds the parent with all its children', async (kind) => {
    const { types, typeOf, childrenOf } = await loadCatalog([kind]);
    expect(namesOf(types)).toEqual(['Subnet', 'VirtualNetwork', 'VirtualNetworkPeering']);
    expect(namesOf(childrenOf(typeOf({ kind: 'VirtualNetwork' })))).toEqual([
      'Subnet',
      'VirtualNetworkPeering',
    ]);
  });

  it('leaves out a kind that it does not know', async () => {
    const { types, find, typeOf } = await loadCatalog(new Set(['Teapot', 'constructor', 'NatGateway']));
    expect([namesOf(types), find('Teapot')]).toEqual([['NatGateway'], undefined]);
    expect(() => typeOf({ kind: 'Teapot' })).toThrow('Unknown kind Teapot.');
    expect((await loadCatalog([])).types).toEqual([]);
  });

  it('compiles a type only once', async () => {
    expect((await loadCatalog(['Route'])).find('Route')).toBe(catalog.find('Route'));
  });

  it.each([
    [idOf('Subnet', 'net/app').toUpperCase(), 'Subnet'],
    [idOf('ResourceGroup', 'rg'), 'ResourceGroup'],
    [`${idOf('Subnet', 'net/app')}/providers/Microsoft.Authorization/locks/keep`, undefined],
    [`${idOf('Subnet', 'net/app')}/providers/Microsoft.Network/virtualNetworks/net`, undefined],
    ['/subscriptions/s/providers/Microsoft.Network/virtualNetworks/net', undefined],
    ['/providers/Microsoft.Network/virtualNetworks/net', undefined],
    ['', undefined],
  ])('takes "%s" for %s', (id, kind) => {
    expect(catalog.findById(id)?.name).toBe(kind);
  });
});

describe('a type that does not compile', () => {
  it('is left out, and manifests of other kinds still load', async () => {
    // The files that run after this one share its modules.
    vi.resetModules();
    onTestFinished(() => vi.resetModules());
    const { natGateway } = await import('../../src/catalog/profiles/network/nat-gateway.ts');
    natGateway.fields = { noSuchField: { immutable: true } };
    const { loadDesiredState } = await import('../../src/manifest/index.ts');

    const desired = await loadDesiredState(treeOf(filesOf([group(), nsg('wall')])), { path: '.' });
    expect(namesOf(desired.catalog.types)).toEqual(namesOf(PROFILES).filter((name) => name !== 'NatGateway'));
    expect(desired.diagnostics).toEqual([]);
    expect(desired.resources).toMatchObject([
      { kind: 'ResourceGroup', type: 'Microsoft.Resources/resourceGroups' },
      { kind: 'NetworkSecurityGroup', apiVersion: catalog.find('NetworkSecurityGroup').apiVersion },
    ]);
  });
});
