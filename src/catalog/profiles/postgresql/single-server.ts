import { sameText, valueAt, withValue } from '../../../core/json/value.ts';
import { each, type Profile } from '../../profile.ts';
import { serverHealth } from '../../health.ts';
import {
  inaccessibleAt,
  lacksLogin,
  NEW_SERVER,
  serverConnection,
  SINGLE_SERVER_RETIRED,
  storageSizeRule,
} from './server-rules.ts';

const SIZE = 'properties.storageProfile.storageMB';

export const singleServer: Profile = {
  name: 'PostgreSQLServer',
  summary: 'A PostgreSQL Single Server.',
  type: 'Microsoft.DBforPostgreSQL/servers',
  sdk: { package: '@azure/arm-postgresql', models: ['Server', 'ServerForCreate'] },
  retired: SINGLE_SERVER_RETIRED,
  write: {
    updateBy: 'PATCH',
    availability: { '': { create: 'single-server-name', isName: true } },
    implied: { properties: { createMode: 'Default' } },
    lacksToCreate: lacksLogin,
    // The SKU's other fields mean nothing to Azure without its name.
    prepare: (request, live) =>
      request.sku !== undefined && valueAt(request, 'sku.name') === undefined
        ? withValue(request, 'sku.name', valueAt(live, 'sku.name'))
        : request,
  },
  delete: { holdsData: true },
  observe: {
    hiddenWhileCreating: true,
    health: serverHealth('properties.userVisibleState'),
    defect: inaccessibleAt('properties.userVisibleState'),
  },
  whenOmitted: 'kept',
  connection: serverConnection((login, server) => `${login}@${server}`),
  fields: {
    sku: { risk: 'restart' },
    'sku.name': { ignoresCase: true },
    'sku.size': { createOnly: true },
    ...each('properties', ['createMode', 'sourceServerId', 'restorePointInTime'], { createOnly: true }),
    ...each(
      'properties',
      ['administratorLogin', 'version', 'infrastructureEncryption', 'storageProfile.geoRedundantBackup'],
      { immutable: NEW_SERVER },
    ),
    ...each(
      'properties',
      [
        'userVisibleState',
        'fullyQualifiedDomainName',
        'earliestRestoreDate',
        'masterServerId',
        'replicaCapacity',
      ],
      { readOnly: true },
    ),
    'properties.administratorLoginPassword': { secret: true },
    // A list answers `""` for what a GET calls `None`.
    'properties.replicationRole': { ignoresCase: true, default: 'None' },
    [SIZE]: storageSizeRule(SIZE, 'properties.storageProfile.storageAutogrow'),
    'properties.minimalTlsVersion': {
      ownedByAzure: ({ effective }) =>
        sameText(effective('properties.sslEnforcement'), 'Disabled')
          ? 'Azure enforces no TLS version while sslEnforcement is Disabled'
          : undefined,
    },
  },
};
