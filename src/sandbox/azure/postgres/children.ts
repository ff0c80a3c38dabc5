import { parseId, rootOf } from '../arm/ids.ts';
import type { ResourceType, Write } from '../arm/model.ts';
import { parseAddress } from '../cidr.ts';
import { badRequest, lateFailure } from '../http.ts';
import { at, bodiesAt, type Body, bodyAt, merge, pick, sameText, textAt } from '../json.ts';
import { subnetOf } from './flexible-network.ts';
import { FLEXIBLE_SERVER, postgres, SINGLE_SERVER } from './provider.ts';
import { checkUnchanged } from './server.ts';

const serverOf = ({ cloud, id }: Write) => cloud.store.get(rootOf(id));

const sentProperties = ({ sent }: Write, names: string[]) => merge(pick(bodyAt(sent, 'properties'), names));

const child = (name: string, properties: (write: Write) => Body): ResourceType => ({
  name,
  provider: postgres,
  methods: ['PUT', 'DELETE'],
  build: (write) => ({ properties: properties(write) }),
});

function firewallRule(write: Write): Body {
  const rule = sentProperties(write, ['startIpAddress', 'endIpAddress']);
  const [start, end] = ['startIpAddress', 'endIpAddress'].map((field) =>
    parseAddress(textAt(rule, field) ?? ''),
  );
  if (start?.family !== 'ipv4' || end?.family !== 'ipv4' || start.first > end.first) {
    throw badRequest(
      'InvalidParameterValue',
      'A firewall rule needs two IPv4 addresses, the lower one first.',
    );
  }
  if (subnetOf(serverOf(write))) {
    throw badRequest('FirewallRuleNotSupported', 'A server in a virtual network has no firewall rules.');
  }
  return rule;
}

const databaseDefaults = { charset: 'UTF8', collation: 'en_US.utf8' };

function database(write: Write): Body {
  const sent = merge(
    databaseDefaults,
    bodyAt(write.current, 'properties'),
    sentProperties(write, ['charset', 'collation']),
  );
  const properties = { ...sent, charset: textAt(sent, 'charset')?.toUpperCase() };
  checkUnchanged(write, { properties }, ['properties.charset', 'properties.collation']);
  return properties;
}

function administrator(write: Write): Body {
  if (textAt(serverOf(write), 'properties.authConfig.activeDirectoryAuth') !== 'Enabled') {
    throw lateFailure(
      'AadAuthOperationCannotBePerformedWhenServerIsNotAadAuthEnabled',
      'Entra authentication is not enabled on the server.',
    );
  }
  return {
    ...sentProperties(write, ['principalType', 'principalName', 'tenantId']),
    objectId: write.id.name,
  };
}

function virtualNetworkRule(write: Write): Body {
  const defaults = { ignoreMissingVnetServiceEndpoint: false, state: 'Ready' };
  const rule = merge(
    defaults,
    sentProperties(write, ['virtualNetworkSubnetId', 'ignoreMissingVnetServiceEndpoint']),
  );
  const id = parseId(textAt(rule, 'virtualNetworkSubnetId'));
  const subnet = id && write.cloud.store.get(id);
  if (!subnet)
    throw lateFailure('VirtualNetworkRuleBadRequest', `The subnet of rule '${write.id.name}' was not found.`);
  const hasEndpoint = bodiesAt(subnet, 'properties.serviceEndpoints').some((each) =>
    sameText(textAt(each, 'service'), 'Microsoft.Sql'),
  );
  if (!hasEndpoint && at(rule, 'ignoreMissingVnetServiceEndpoint') !== true) {
    throw lateFailure(
      'VirtualNetworkRuleBadRequest',
      `Subnet ${id.name} has no service endpoint for Microsoft.Sql.`,
    );
  }
  return rule;
}

const systemDatabases = ['azure_maintenance', 'azure_sys', 'postgres'].map((name) => ({
  name,
  properties: databaseDefaults,
}));

export const serverChildren: ResourceType[] = [
  { ...child(`${FLEXIBLE_SERVER}/databases`, database), builtIn: () => systemDatabases },
  child(`${FLEXIBLE_SERVER}/firewallRules`, firewallRule),
  child(`${FLEXIBLE_SERVER}/administrators`, administrator),
  child(`${SINGLE_SERVER}/firewallRules`, firewallRule),
  child(`${SINGLE_SERVER}/virtualNetworkRules`, virtualNetworkRule),
];
