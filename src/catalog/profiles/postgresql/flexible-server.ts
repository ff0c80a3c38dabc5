import { sameText, valueAt, withValue } from '../../../core/json/value.ts';
import type { FieldRule } from '../../../core/schema/rules.ts';
import { each, type Profile } from '../../profile.ts';
import { serverHealth } from '../../health.ts';
import {
  hasGrown,
  inaccessibleAt,
  lacksLogin,
  majorVersionRule,
  NEW_SERVER,
  serverConnection,
  storageSizeRule,
} from './server-rules.ts';

const SIZE = 'properties.storage.storageSizeGB';
const AUTO_GROW = 'properties.storage.autoGrow';
const ZONE = 'properties.availabilityZone';
const HA_MODE = 'properties.highAvailability.mode';
const STANDBY_ZONE = 'properties.highAvailability.standbyAvailabilityZone';

const FIXED: FieldRule = { immutable: NEW_SERVER };

/** A failover exchanges the two zones, and only another one exchanges them back. */
const failedOver: FieldRule['satisfiedBy'] = (_desired, _live, { desired, applied, live }) =>
  (applied(ZONE) ?? desired(ZONE)) === desired(ZONE) &&
  sameText(live(HA_MODE), 'ZoneRedundant') &&
  (desired(ZONE) ?? live(STANDBY_ZONE)) === live(STANDBY_ZONE) &&
  (desired(STANDBY_ZONE) ?? live(ZONE)) === live(ZONE) &&
  'the primary and the standby have swapped zones in a failover';

/** Until Git itself asks for another value. */
const followsTheDisk = (path: string): FieldRule => ({
  ownedByAzure(neighbours) {
    const { desired, applied } = neighbours;
    const isEdited = applied(SIZE) !== undefined && applied(path) !== desired(path);
    return !isEdited && hasGrown(SIZE, AUTO_GROW)(neighbours)
      ? 'it follows the disk, which has grown by itself'
      : undefined;
  },
});

export const flexibleServer: Profile = {
  name: 'PostgreSQLFlexibleServer',
  summary: 'A managed PostgreSQL server.',
  type: 'Microsoft.DBforPostgreSQL/flexibleServers',
  sdk: { package: '@azure/arm-postgresql-flexible', models: ['Server'] },
  write: {
    updateBy: 'PATCH',
    availability: { '': { create: 'flexible-server-name', isName: true } },
    lacksToCreate: lacksLogin,
    // A PATCH upgrades, or sets a first login, only in this mode.
    prepare: (request, live) =>
      live && ['version', 'administratorLogin'].some((field) => valueAt(request, `properties.${field}`))
        ? withValue(request, 'properties.createMode', 'Update')
        : request,
  },
  delete: { holdsData: true },
  observe: {
    hiddenWhileCreating: true,
    health: serverHealth('properties.state'),
    defect: inaccessibleAt('properties.state'),
  },
  whenOmitted: 'kept',
  connection: serverConnection((login) => login),
  fields: {
    sku: { risk: 'restart', sentWhole: true },
    'sku.name': { ignoresCase: true },
    identity: { sentWhole: true },
    'identity.userAssignedIdentities': { ignoresCase: true },
    ...each('properties', ['createMode', 'sourceServerResourceId', 'pointInTimeUTC'], { createOnly: true }),
    ...each('properties.replica', ['promoteMode', 'promoteOption'], { createOnly: true }),
    ...each('properties', ['network.delegatedSubnetResourceId', 'dataEncryption.type'], FIXED),
    ...each('properties.dataEncryption', ['primaryEncryptionKeyStatus', 'geoBackupEncryptionKeyStatus'], {
      readOnly: true,
    }),
    'properties.backup.geoRedundantBackup': { ...FIXED, default: 'Disabled' },
    'properties.administratorLogin': {
      refuses: (from) => (from === undefined ? undefined : `The login cannot change once set. ${NEW_SERVER}`),
      ownedByAzure: ({ effective }) =>
        sameText(effective('properties.authConfig.passwordAuth'), 'Disabled')
          ? 'password authentication is off'
          : undefined,
    },
    'properties.administratorLoginPassword': {
      secret: true,
      isUnset: ({ live, effective }) =>
        sameText(live('properties.authConfig.passwordAuth'), 'Disabled') &&
        sameText(effective('properties.authConfig.passwordAuth'), 'Enabled'),
    },
    'properties.version': majorVersionRule,
    [SIZE]: storageSizeRule(SIZE, AUTO_GROW),
    'properties.storage.tier': followsTheDisk('properties.storage.tier'),
    'properties.storage.iops': followsTheDisk('properties.storage.iops'),
    'properties.storage.type': { ...FIXED, default: 'Premium_LRS' },
    [ZONE]: { ...FIXED, satisfiedBy: failedOver },
    [HA_MODE]: { risk: 'restart', alsoKnown: ['Disabled'] },
    [STANDBY_ZONE]: {
      satisfiedBy: failedOver,
      ownedByAzure: ({ effective }) =>
        sameText(effective(HA_MODE), 'ZoneRedundant') ? undefined : 'it applies only to ZoneRedundant',
      refuses: (_from, _to, { live }) =>
        sameText(live(HA_MODE), 'ZoneRedundant')
          ? 'The standby cannot move. Disable high availability in one change, and enable it in the next.'
          : undefined,
    },
    'properties.authConfig': { risk: 'restart', sentWhole: true },
    'properties.dataEncryption': { sentWhole: true },
    'properties.maintenanceWindow': { sentWhole: true },
    'properties.maintenanceWindow.customWindow': { ignoresCase: true, unsetTo: 'Disabled' },
  },
};
