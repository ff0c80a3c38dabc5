import { expect, it } from 'vitest';
import { tidy } from '../../src/manifest/export/tidy.ts';
import { guid } from '../catalog/rules/data-support.ts';
import { idOf } from '../support/manifests.ts';
import { createWorld } from '../support/world.ts';
import { live, recreated, roundTrip } from './round-trip.ts';

const location = 'uksouth';
const vault = { tenantId: guid(1), sku: { family: 'A', name: 'standard' } };
const accessPolicies = [{ tenantId: guid(1), objectId: guid(2), permissions: { secrets: ['Get', 'List'] } }];
const account = { kind: 'StorageV2', sku: { name: 'Standard_LRS' } };

it.each([
  ['KeyVault', {}, { ...vault, enableRbacAuthorization: false, accessPolicies }],
  ['KeyVault', {}, { ...vault, enableRbacAuthorization: false, accessPolicies: [] }],
  ['StorageAccount', account, { supportsHttpsTrafficOnly: false, minimumTlsVersion: 'TLS1_0' }],
  ['StorageAccount', account, { allowCrossTenantReplication: true, allowSharedKeyAccess: false }],
  ['LogAnalyticsWorkspace', {}, { features: { enableLogAccessUsingOnlyResourcePermissions: false } }],
])('an imported %s is made again as it was: %j %j', async (kind, top, properties) => {
  const [world, id] = [createWorld(), idOf(kind, 'shopdata')];
  world.azure.seed(idOf('ResourceGroup', 'rg'), { location });
  world.azure.seed(id, { location, ...top, properties });
  const imported = await roundTrip(world.context);
  expect(imported.problems).toEqual([]);
  expect((await recreated(imported)).world.azure.get(id).properties).toMatchObject(properties);
});

it("keeps a pool's flags that start switched on", () => {
  const properties = { kubeletConfig: { cpuCfsQuota: false, failSwapOn: false } };
  expect(tidy(live('AgentPool', 'apps/work', { properties }))).toEqual({ properties });
});
