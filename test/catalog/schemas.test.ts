import { describe, expect, it } from 'vitest';
import { GENERATED } from '../../src/catalog/generated/index.ts';

/** `[]` steps into a list and `*` into a map. */
const at = (kind, path) =>
  path
    .split(/\.|(?=\[\])/)
    .reduce(
      (node, key) => (key === '[]' || key === '*' ? node?.items : node?.fields?.[key]),
      GENERATED[kind].schema,
    );

describe('generated schemas', () => {
  it('use the names on the wire, not those of the client', () => {
    expect(at('ManagedCluster', 'properties.enableRBAC').type).toBe('boolean');
    expect(at('ManagedCluster', 'properties.enableRbac')).toBeUndefined();
    expect(at('ManagedCluster', 'properties.autoScalerProfile.scan-interval').type).toBe('string');
    expect(at('AgentPool', 'properties.type').enum).toContain('VirtualMachineScaleSets');
  });

  it('put back the nesting that clients flatten', () => {
    expect(at('Subnet', 'addressPrefix')).toBeUndefined();
    expect(at('LoadBalancer', 'properties.probes[].properties.port').type).toBe('number');
    expect(at('ManagedCluster', 'properties.agentPoolProfiles[].vmSize').type).toBe('string');
  });

  it('keep descriptions and required at depth', () => {
    expect(at('ManagedCluster', 'properties.linuxProfile.ssh.publicKeys[].keyData')).toMatchObject({
      required: true,
      description: expect.stringContaining('public key'),
    });
    expect(at('ManagedCluster', 'properties.linuxProfile').required).toBeUndefined();
    expect(at('PostgreSQLFlexibleServerFirewallRule', 'properties').required).toBe(true);
  });

  it("keep read-only at depth, without the SDK's note about it", () => {
    const actions = at('Subnet', 'properties.delegations[].properties.actions');
    expect(actions.readOnly).toBe(true);
    expect(actions.description).not.toContain('serialized');
    expect(at('ManagedCluster', 'identity.userAssignedIdentities.*.clientId').readOnly).toBe(true);
  });

  it('close only the enums that the SDK closes', () => {
    expect(at('PostgreSQLServer', 'properties.sslEnforcement')).toMatchObject({
      enum: ['Enabled', 'Disabled'],
      closed: true,
    });
    expect(at('PostgreSQLServer', 'properties.minimalTlsVersion').enum).toContain('TLS1_2');
    expect(at('PostgreSQLServer', 'properties.minimalTlsVersion').closed).toBeUndefined();
  });

  it('know times and maps', () => {
    expect(at('PostgreSQLFlexibleServer', 'properties.pointInTimeUTC').format).toBe('date-time');
    expect(at('ResourceGroup', 'tags')).toMatchObject({ type: 'map', items: { type: 'string' } });
  });

  it('make another resource a reference, unless it is embedded', () => {
    expect(at('Subnet', 'properties.networkSecurityGroup').type).toBe('reference');
    expect(at('NatGateway', 'properties.publicIpAddresses[]').type).toBe('reference');
    expect(at('NetworkInterface', 'properties.ipConfigurations[].properties.subnet').type).toBe('reference');
  });

  it('expand an inline child as its own kind does', () => {
    expect(at('VirtualNetwork', 'properties.subnets[].properties')).toEqual(at('Subnet', 'properties'));
  });

  it('merge the variants of a create, and require only what all of them do', () => {
    expect(at('PostgreSQLServer', 'properties.createMode').enum).toEqual([
      'Default',
      'PointInTimeRestore',
      'GeoRestore',
      'Replica',
    ]);
    expect(at('PostgreSQLServer', 'properties.sourceServerId')).not.toHaveProperty('required');
    expect(at('PostgreSQLServer', 'properties.administratorLoginPassword')).not.toHaveProperty('required');
    expect(at('PostgreSQLServer', 'location').required).toBe(true);
  });

  it("take the API version of the kind's own operation, not of a scale set's", () => {
    expect(GENERATED.NetworkInterface.apiVersion).toBe(GENERATED.VirtualNetwork.apiVersion);
    expect(GENERATED.PostgreSQLServer.apiVersion).toBe('2017-12-01');
  });
});
