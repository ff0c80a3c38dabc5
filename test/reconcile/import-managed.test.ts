import { expect, it } from 'vitest';
import { whyNotOurs } from '../../src/import/managed.ts';
import { idOf } from '../support/manifests.ts';

it.each([
  ['SecurityRule', 'wall/Microsoft.Databricks-workspaces_UseOnly_worker', 'wall/Microsoft-office'],
  ['Route', 'table/aks-system-12345678-vmss00000a____102440024', 'table/aks-egress'],
  ['PrivateDnsARecord', 'shop.postgres.database.azure.com/b3a1c0ffee42', 'corp.example/b3a1c0ffee42'],
])("an import leaves out the %s %s, which is Azure's, but not %s", (kind, azures, ours) => {
  const reasons = [azures, ours].map((name) => whyNotOurs({ kind, id: idOf(kind, name), body: {} }));
  expect(reasons).toEqual([expect.stringMatching(/manages it|keeps it/), undefined]);
});
