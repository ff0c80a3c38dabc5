import { describe, expect, it } from 'vitest';
import { load, only, resourcesOf } from './support.ts';
import { server, vnet } from './upbound-support.ts';

const OTHER = '11111111-1111-1111-1111-111111111111';

const crossplane = (name, credential) => ({
  apiVersion: 'azure.crossplane.io/v1alpha3',
  kind: 'ResourceGroup',
  metadata: { name },
  spec: { location: 'westeurope', providerConfigRef: credential && { name: credential } },
});
const upbound = (name, credential) =>
  vnet(name, {}, { providerConfigRef: credential && { name: credential } });
const operator = (name, credential) => ({
  apiVersion: 'resources.azure.com/v1api20200601',
  kind: 'ResourceGroup',
  metadata: { name, annotations: credential && { 'serviceoperator.azure.com/credential-from': credential } },
  spec: { location: 'westeurope' },
});

describe.each(Object.entries({ crossplane, upbound, operator }))(
  'the default subscription, for %s,',
  (_tool, make) => {
    const errorsOf = async (...documents) =>
      (await load(...documents)).diagnostics.filter(({ severity }) => severity === 'error');

    it('stands for one credential', async () => {
      expect(await errorsOf(make('one', 'prod'), make('two', 'prod'))).toEqual([]);
    });

    it.each(['test', undefined])('does not stand for prod and for %s', async (other) => {
      expect(await errorsOf(make('one', 'prod'), make('two', other))).toMatchObject([
        { code: 'conflict', message: expect.stringContaining('prod') },
      ]);
    });
  },
);

it('a provider config that shows its subscription leaves the default to the other', async () => {
  const config = {
    apiVersion: 'azure.upbound.io/v1beta1',
    kind: 'ProviderConfig',
    metadata: { name: 'test' },
    spec: { subscriptionID: OTHER },
  };
  const resources = await resourcesOf(load(config, upbound('one', 'prod'), upbound('two', 'test')));
  expect(resources.filter(({ id }) => id.includes(OTHER))).toMatchObject([
    { id: expect.stringMatching(/two$/) },
  ]);
});

describe('a Key Vault secret', () => {
  const using = (name, namespace, secret) => ({
    ...server({ administratorPasswordSecretRef: { namespace, name: secret, key: 'password' } }),
    metadata: { name },
  });

  it('stands for one key, however often that is used', async () => {
    expect(
      await resourcesOf(load(using('one', 'shop', 'eu-db'), using('two', 'shop', 'eu-db'))),
    ).toHaveLength(2);
  });

  it('does not stand for two keys that come to its name', async () => {
    await only(load(using('one', 'shop', 'eu-db'), using('two', 'shop-eu', 'db')), 'error secret-conflict');
  });
});
