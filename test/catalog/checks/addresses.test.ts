import { describe } from 'vitest';
import { check, id, LOOKUP, ref, resource, subnet } from './support.ts';

const main = (properties) => [{ name: 'main', properties }];
const publicIp = (name, more = {}) => resource('PublicIPAddress/web', more, name ? { sku: { name } } : {});
const WEB = { publicIPAddress: ref('PublicIPAddress/web') };
const nic = (name, properties) =>
  resource(`NetworkInterface/${name}`, { ipConfigurations: main(properties) });
const balancer = (properties, name = 'Standard') =>
  resource('LoadBalancer/web', properties, { sku: { name } });
const gateway = (name, more = {}) =>
  resource('NatGateway/out', { publicIpAddresses: [ref('PublicIPAddress/web')], ...more }, { sku: { name } });
const fixed = (privateIPAddress, path = 'hub/app') => ({
  subnet: ref(`Subnet/${path}`),
  privateIPAllocationMethod: 'Static',
  privateIPAddress,
});
const app = subnet('hub/app', '10.0.1.0/24');

const BASTION_SUBNET = 'hub/AzureBastionSubnet';
const bastion = ({ name = 'door', sku = 'Standard', path = BASTION_SUBNET, ip = {}, ...more }) =>
  resource(
    `BastionHost/${name}`,
    { ipConfigurations: main({ subnet: ref(`Subnet/${path}`), ...ip }), ...more },
    { sku: { name: sku } },
  );

const rule = (name, protocol, frontendPort, backendPort = 80) => ({
  name,
  properties: {
    protocol,
    frontendPort,
    backendPort,
    frontendIPConfiguration: { id: `${id('LoadBalancer/web')}/frontendIPConfigurations/main` },
  },
});

describe('public addresses', () => {
  check('refuses a Standard address that is Dynamic', {
    resourceSet: (publicIPAllocationMethod) => publicIp('Standard', { publicIPAllocationMethod }),
    bad: ['Dynamic'],
    good: ['Static'],
    finding: 'error sku-mismatch at properties.publicIPAllocationMethod',
  });

  check("limits an address's idle timeout", {
    resourceSet: (idleTimeoutInMinutes) => publicIp('Standard', { idleTimeoutInMinutes }),
    bad: [31, 3],
    good: [4, 30],
    finding: 'error out-of-range at properties.idleTimeoutInMinutes',
    says: 'Use 4 to 30',
  });

  check('gives a NAT gateway a longer one', {
    resourceSet: (idleTimeoutInMinutes) => gateway('Standard', { idleTimeoutInMinutes }),
    bad: [121],
    good: [120],
    finding: 'error out-of-range at properties.idleTimeoutInMinutes',
  });

  check("matches a NAT gateway's SKU", {
    resourceSet: ([own, other]) => [gateway(own), publicIp(other)],
    bad: [
      ['Standard', 'Basic'],
      ['Standard', 'StandardV2'],
      ['StandardV2', 'Standard'],
    ],
    good: [['Standard', 'standard'], ['StandardV2', 'StandardV2'], ['Standard']],
    finding: `error sku-mismatch at properties.publicIpAddresses[${id('PublicIPAddress/web')}].id`,
    says: 'PublicIPAddress/web is Basic',
    besides: 'retired',
  });

  check("matches a load balancer's SKU", {
    resourceSet: ([own, other]) => [balancer({ frontendIPConfigurations: main(WEB) }, own), publicIp(other)],
    bad: [
      ['Standard', 'Basic'],
      ['Basic', 'Standard'],
    ],
    good: [
      ['Standard', 'Standard'],
      ['Basic', 'Basic'],
    ],
    finding: 'error sku-mismatch at properties.frontendIPConfigurations[main].properties.publicIPAddress.id',
    besides: 'retired',
  });

  check('only warns where the fit is not certain', {
    resourceSet: (address) => [bastion({ ip: WEB }), address],
    bad: [publicIp('StandardV2'), publicIp(undefined, { publicIPAllocationMethod: 'Dynamic' })],
    good: [publicIp('Standard'), publicIp(undefined, { publicIPAllocationMethod: 'Static' })],
    finding: 'warning sku-mismatch at properties.ipConfigurations[main].properties.publicIPAddress.id',
  });

  check('gives an address one user', {
    resourceSet: (name) => [
      gateway('Standard'),
      nic('vm', { publicIPAddress: ref(`PublicIPAddress/${name}`) }),
    ],
    bad: ['WEB'],
    good: ['vm'],
    finding: 'error address-in-use at properties.ipConfigurations[main].properties.publicIPAddress.id',
    says: 'NatGateway/out',
  });
});

describe('private addresses', () => {
  check('keeps a NIC inside its subnet', {
    resourceSet: (address) => [app, nic('vm', fixed(address))],
    bad: ['10.0.2.4', 'fd00::4'],
    good: ['10.0.1.4', LOOKUP],
    finding: 'error address-outside-subnet at properties.ipConfigurations[main].properties.privateIPAddress',
    says: 'Subnet/hub/app (10.0.1.0/24)',
  });

  check('keeps a frontend inside a subnet that is in Git', {
    resourceSet: (path) => [app, balancer({ frontendIPConfigurations: main(fixed('10.0.2.4', path)) })],
    bad: ['hub/app'],
    good: ['hub/other'],
    finding:
      'error address-outside-subnet at properties.frontendIPConfigurations[main].properties.privateIPAddress',
  });

  check('leaves Azure its five addresses', {
    resourceSet: (address) => [app, nic('vm', fixed(address))],
    bad: ['10.0.1.3', '10.0.1.0', '10.0.1.255'],
    good: ['10.0.1.4', '10.0.1.254'],
    finding: 'error reserved-range at properties.ipConfigurations[main].properties.privateIPAddress',
    says: 'Use 10.0.1.4 to 10.0.1.254',
  });

  check('refuses what is not an address', {
    resourceSet: (address) => nic('vm', fixed(address)),
    bad: ['10.0.1'],
    good: ['10.0.1.16/28'],
    finding: 'error invalid-address at properties.ipConfigurations[main].properties.privateIPAddress',
  });

  check('refuses an address used twice in a subnet', {
    resourceSet: (path) => [nic('one', fixed('10.0.1.4')), nic('two', fixed('10.0.1.4', path))],
    bad: ['hub/app'],
    good: ['spoke/app'],
    finding: 'error address-in-use at properties.ipConfigurations[main].properties.privateIPAddress',
    says: 'NetworkInterface/one',
  });

  check('lets the members of a private endpoint share an address inside the subnet', {
    resourceSet: (privateIPAddress) => [
      app,
      resource('PrivateEndpoint/db', {
        subnet: ref('Subnet/hub/app'),
        ipConfigurations: ['a', 'b'].map((name) => ({ name, properties: { privateIPAddress } })),
      }),
    ],
    bad: ['10.0.2.4'],
    good: ['10.0.1.4'],
    finding: 'error address-outside-subnet at properties.ipConfigurations[b].properties.privateIPAddress',
  });

  check('misses the address of a Static allocation', {
    resourceSet: (address) => nic('vm', fixed(address)),
    bad: [undefined],
    good: [LOOKUP],
    finding:
      'warning missing-setting at properties.ipConfigurations[main].properties.privateIPAllocationMethod',
  });

  check('says that a Dynamic address has no effect, wherever it lies', {
    resourceSet: (address) => [app, nic('vm', { ...fixed(address), privateIPAllocationMethod: 'Dynamic' })],
    bad: ['10.9.9.9'],
    good: [undefined],
    finding: 'warning no-effect at properties.ipConfigurations[main].properties.privateIPAddress',
  });
});

describe('load balancers', () => {
  check('makes a frontend internal or public', {
    resourceSet: (more) =>
      balancer({ frontendIPConfigurations: main({ subnet: ref('Subnet/hub/app'), ...more }) }),
    bad: [WEB],
    good: [{}],
    finding: 'error conflicting-settings at properties.frontendIPConfigurations[main].properties.subnet',
  });

  check('limits ports', {
    resourceSet: (port) => balancer({ loadBalancingRules: [rule('http', 'Tcp', port)] }),
    bad: [65535, -1],
    good: [0, 65534],
    finding: 'error out-of-range at properties.loadBalancingRules[http].properties.frontendPort',
  });

  check('gives a port of a frontend one rule', {
    resourceSet: ([protocol, port]) =>
      balancer({
        loadBalancingRules: [rule('http', 'Tcp', 80)],
        inboundNatRules: [rule('ssh', protocol, port, 22)],
      }),
    bad: [['tcp', 80]],
    good: [
      ['Udp', 80],
      ['Tcp', 81],
    ],
    finding: 'error duplicate-port at properties.inboundNatRules[ssh].properties.frontendPort',
    says: 'rule http',
  });

  check('misses the path of an HTTP probe', {
    resourceSet: (more) => balancer({ probes: main({ protocol: 'Http', port: 80, ...more }) }),
    bad: [{}],
    good: [{ requestPath: '/' }, { protocol: 'Tcp' }],
    finding: 'warning missing-setting at properties.probes[main].properties.protocol',
  });
});

describe('bastions', () => {
  check('needs the subnet of that name', {
    resourceSet: (path) => bastion({ path }),
    bad: ['hub/bastion'],
    good: [BASTION_SUBNET, 'hub/azurebastionsubnet'],
    finding: 'error bastion-subnet at properties.ipConfigurations[main].properties.subnet.id',
    says: 'named AzureBastionSubnet',
  });

  check('allows one in a network', {
    resourceSet: (parent) => [bastion({}), bastion({ name: 'second', path: `${parent}/AzureBastionSubnet` })],
    bad: ['hub'],
    good: ['spoke'],
    finding: 'error bastion-subnet at properties.ipConfigurations[main].properties.subnet.id',
    says: 'BastionHost/door',
  });

  check('only warns of a /27', {
    resourceSet: (prefix) => subnet(BASTION_SUBNET, prefix),
    bad: ['10.0.0.0/27'],
    good: ['10.0.0.0/26'],
    finding: 'warning bastion-subnet at properties.addressPrefix',
  });

  check('refuses anything smaller', {
    resourceSet: (path) => subnet(path, '10.0.0.0/28'),
    bad: [BASTION_SUBNET],
    good: ['hub/app'],
    finding: 'error bastion-subnet at properties.addressPrefix',
  });

  check('warns of a route table on its subnet', {
    resourceSet: (path) => subnet(path, '10.0.0.0/26', { routeTable: ref('RouteTable/main') }),
    bad: [BASTION_SUBNET],
    good: ['hub/app'],
    finding: 'warning bastion-subnet at properties.routeTable',
  });

  check('keeps others out of its subnet', {
    resourceSet: (path) => nic('vm', { subnet: ref(`Subnet/${path}`) }),
    bad: [BASTION_SUBNET],
    good: ['hub/app'],
    finding: 'error dedicated-subnet at properties.ipConfigurations[main].properties.subnet.id',
  });

  check('limits scale units', {
    resourceSet: (scaleUnits) => bastion({ scaleUnits }),
    bad: [1, 51],
    good: [2, 50],
    finding: 'error out-of-range at properties.scaleUnits',
  });

  check('warns of a feature that Basic lacks', {
    resourceSet: (sku) => bastion({ sku, enableTunneling: true, enableFileCopy: false, scaleUnits: 2 }),
    bad: ['Basic'],
    good: ['Standard'],
    finding: 'warning sku-mismatch at properties.enableTunneling',
  });

  check('needs no IP configuration as Developer', {
    resourceSet: (sku) => bastion({ sku, ipConfigurations: [] }),
    bad: ['Basic'],
    good: ['Developer'],
    finding: 'warning missing-setting',
  });
});
