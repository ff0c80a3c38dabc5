import { describe } from 'vitest';
import { check, id, LOOKUP, network, peering, resource, subnet, withLifecycle } from './support.ts';

const pool = (properties, name = 'work') =>
  resource(`AgentPool/aks/${name}`, { mode: 'User', ...properties });
const bare = (properties = {}, top = {}) => resource('ManagedCluster/aks', properties, top);
const cluster = (properties, system = {}) => [
  bare(properties),
  pool({ mode: 'System', ...system }, 'system'),
];
const profile = (networkProfile) => cluster({ networkProfile });

/** Nodes in 10.1.0.0/24 of 10.1.0.0/16, beside another subnet, and peered with 10.2.0.0/16. */
const inNetwork = (networkProfile) => [
  network('hub', '10.1.0.0/16'),
  network('spoke', '10.2.0.0/16'),
  peering('hub', 'spoke'),
  subnet('hub/nodes', '10.1.0.0/24'),
  subnet('hub/db', '10.1.1.0/24'),
  cluster({ networkProfile }, { vnetSubnetID: id('Subnet/hub/nodes') }),
];
const nodesIn = (prefix) => [
  subnet('hub/nodes', prefix),
  cluster({}, { vnetSubnetID: id('Subnet/hub/nodes') }),
];
const versions = (kubernetesVersion, orchestratorVersion, more = {}) =>
  cluster({ kubernetesVersion, ...more }, { orchestratorVersion });

describe('the network profile', () => {
  check('refuses a pod range with plain Azure CNI only', {
    resourceSet: (more) => profile({ podCidr: '10.244.0.0/16', ...more }),
    bad: [{ networkPlugin: 'azure' }],
    good: [
      { networkPlugin: 'kubenet' },
      { networkPlugin: 'none' },
      { networkPlugin: 'azure', networkPluginMode: 'overlay' },
      { networkPlugin: 'azure', podCidr: '' },
      {},
    ],
    finding: 'error pod-cidr-not-allowed at properties.networkProfile.podCidr',
    says: 'networkPluginMode: overlay',
  });

  check('checks a pod range where there is one', {
    resourceSet: (podCidr) => profile({ networkPlugin: 'kubenet', podCidr, podCidrs: [podCidr] }),
    bad: ['10.244.0.0'],
    good: ['10.244.0.0/16'],
    finding: 'error invalid-cidr at properties.networkProfile.podCidr',
  });

  check('refuses an overlay with kubenet', {
    resourceSet: (networkPlugin) =>
      profile({ networkPlugin, networkPluginMode: 'overlay', networkDataplane: 'azure' }),
    bad: ['kubenet'],
    good: ['azure'],
    finding: 'error conflicting-settings at properties.networkProfile.networkPluginMode',
  });

  check('matches the policy to the plugin and the data plane', {
    resourceSet: profile,
    bad: [
      { networkPlugin: 'kubenet', networkPolicy: 'azure' },
      { networkPolicy: 'cilium', networkDataplane: 'azure' },
    ],
    good: [
      { networkPlugin: 'kubenet', networkPolicy: 'calico' },
      { networkPolicy: 'cilium', networkDataplane: 'cilium' },
    ],
    finding: 'error conflicting-settings at properties.networkProfile.networkPolicy',
  });

  check('refuses ranges that AKS reserves', {
    resourceSet: (serviceCidr) => profile({ serviceCidr }),
    bad: ['172.30.0.0/24', '169.254.0.0/16', '192.0.0.0/16'],
    good: ['172.29.0.0/16'],
    finding: 'error reserved-range at properties.networkProfile.serviceCidr',
    says: '172.30.0.0/16',
  });

  check('limits the service range', {
    resourceSet: (serviceCidr) => profile({ serviceCidr }),
    bad: ['10.0.0.0/11'],
    good: ['10.0.0.0/13'],
    finding: 'error service-cidr-size at properties.networkProfile.serviceCidr',
  });

  check('keeps pods and services apart, in IPv6 too', {
    resourceSet: (service) =>
      profile({ podCidrs: ['10.244.0.0/16', 'fd00::/64'], serviceCidrs: ['10.0.0.0/16', service] }),
    bad: ['fd00::/108'],
    good: ['fd01::/108'],
    finding: 'error cluster-range-overlap at properties.networkProfile.serviceCidrs[1]',
    says: 'fd00::/64',
  });

  check('keeps the DNS address inside the service range and off its first', {
    resourceSet: (dnsServiceIP) => profile({ serviceCidr: '10.2.0.0/24', dnsServiceIP }),
    bad: ['10.0.0.10', '10.2.0.1', '10.2.0.0'],
    good: ['10.2.0.2', LOOKUP],
    finding: 'error dns-service-ip at properties.networkProfile.dnsServiceIP',
    says: 'such as 10.2.0.10',
  });

  check('checks authorised ranges', {
    resourceSet: (range) => cluster({ apiServerAccessProfile: { authorizedIPRanges: [range] } }),
    bad: ['203.0.113/24'],
    good: ['203.0.113.7', '0.0.0.0/32', 'AzureCloud', LOOKUP],
    finding: 'error invalid-cidr at properties.apiServerAccessProfile.authorizedIPRanges[0]',
  });
});

describe('a cluster in a network', () => {
  check('refuses a service range over any subnet', {
    resourceSet: (serviceCidr) => inNetwork({ serviceCidr }),
    bad: ['10.1.1.0/25', '10.1.0.0/16'],
    good: ['10.3.0.0/16'],
    finding: 'error cluster-range-overlap at properties.networkProfile.serviceCidr',
    says: 'Subnet/hub/db',
  });

  check('only warns of a service range in free space or in a peer', {
    resourceSet: (serviceCidr) => inNetwork({ serviceCidr }),
    bad: ['10.2.0.0/24', '10.1.9.0/24'],
    good: ['10.3.0.0/24'],
    finding: 'warning cluster-range-overlap at properties.networkProfile.serviceCidr',
    says: 'VirtualNetwork/spoke',
  });

  check('refuses a pod range over the nodes', {
    resourceSet: (podCidr) => inNetwork({ podCidr }),
    bad: ['10.1.0.0/16'],
    good: ['10.244.0.0/16'],
    finding: 'error cluster-range-overlap at properties.networkProfile.podCidr',
    says: 'Subnet/hub/nodes',
  });

  check('only warns of a pod range over their neighbours', {
    resourceSet: (podCidr) => inNetwork({ podCidr }),
    bad: ['10.1.1.0/24', '10.2.0.0/16'],
    good: ['10.3.0.0/16'],
    finding: 'warning cluster-range-overlap at properties.networkProfile.podCidr',
  });

  check('warns when the default service range would collide', {
    resourceSet: nodesIn,
    bad: ['10.0.1.0/24'],
    good: ['10.1.1.0/24'],
    finding: 'warning cluster-range-overlap at properties.networkProfile',
    says: 'Set serviceCidr',
  });

  check('warns of nodes in a reserved range', {
    resourceSet: nodesIn,
    bad: ['172.31.0.0/24'],
    good: ['172.16.0.0/24'],
    finding: 'warning reserved-range',
  });
});

describe('pools', () => {
  check('limits the count', {
    resourceSet: (count) => pool({ count }),
    bad: [1001, -1],
    good: [0, 1000],
    finding: 'error out-of-range at properties.count',
  });

  check('limits pods', {
    resourceSet: (maxPods) => pool({ maxPods }),
    bad: [251, 9],
    good: [10, 250, 0],
    finding: 'error out-of-range at properties.maxPods',
  });

  check('needs both bounds for the autoscaler', {
    resourceSet: (more) => pool({ enableAutoScaling: true, minCount: 1, ...more }),
    bad: [{}],
    good: [{ maxCount: 3 }, { maxCount: LOOKUP }],
    finding: 'error autoscaler-bounds at properties.enableAutoScaling',
  });

  check('keeps the bounds in order', {
    resourceSet: (minCount) => pool({ enableAutoScaling: true, minCount, maxCount: 3 }),
    bad: [4],
    good: [3, 0],
    finding: 'error autoscaler-bounds at properties.minCount',
  });

  check('only warns of a count beyond them, which an existing pool may have', {
    resourceSet: (count) => pool({ enableAutoScaling: true, minCount: 2, maxCount: 3, count }),
    bad: [1, 4],
    good: [2, 3],
    finding: 'warning autoscaler-bounds at properties.count',
  });

  check('says that bounds alone have no effect', {
    resourceSet: (enableAutoScaling) => pool({ enableAutoScaling, minCount: 1, maxCount: 3 }),
    bad: [false, undefined],
    good: [true],
    finding: 'warning no-effect at properties.minCount',
  });

  check('refuses a spot price of nothing', {
    resourceSet: (spotMaxPrice) => pool({ scaleSetPriority: 'Spot', spotMaxPrice }),
    bad: [0, -2],
    good: [-1, 0.43],
    finding: 'error out-of-range at properties.spotMaxPrice',
  });

  check('says that a price has no effect on regular machines', {
    resourceSet: (spotMaxPrice) => pool({ spotMaxPrice }),
    bad: [0.43],
    good: [-1],
    finding: 'warning no-effect at properties.spotMaxPrice',
  });

  check('keeps a System pool off spot machines', {
    resourceSet: (mode) => pool({ mode, scaleSetPriority: 'Spot' }),
    bad: ['System'],
    good: ['User'],
    finding: 'error system-pool at properties.scaleSetPriority',
  });

  check('keeps a System pool on Linux', {
    resourceSet: (osType) => pool({ mode: 'System', osType }),
    bad: ['Windows'],
    good: ['Linux'],
    finding: 'error system-pool at properties.osType',
  });

  check('gives a running System pool a node', {
    resourceSet: (more) => pool({ mode: 'System', count: 0, ...more }),
    bad: [{}],
    good: [{ count: 1 }, { powerState: { code: 'Stopped' } }],
    finding: 'error system-pool at properties.count',
  });

  check('warns of a System pool that may scale to nothing', {
    resourceSet: (minCount) => pool({ mode: 'System', enableAutoScaling: true, minCount, maxCount: 3 }),
    bad: [0],
    good: [1],
    finding: 'warning system-pool at properties.minCount',
  });

  check('refuses a cluster of User pools only', {
    resourceSet: (others) => [pool({}), others],
    bad: [bare()],
    good: [
      cluster({}),
      [],
      withLifecycle(bare(), { observe: true }),
      bare({}, { sku: { name: 'Automatic' } }),
    ],
    finding: 'error system-pool',
    says: 'AgentPool/aks/work',
  });

  check('only warns where Git leaves the pools or their mode open', {
    resourceSet: (pools) => [bare(), pools],
    bad: [[], pool({ mode: undefined })],
    good: [pool({ mode: 'system' })],
    finding: 'warning system-pool',
  });
});

describe('Kubernetes versions', () => {
  check('refuses what is not a version', {
    resourceSet: (version) => versions(version),
    bad: ['latest', 'v1.35', '1'],
    good: ['1.35', '1.35.2', LOOKUP],
    finding: 'error invalid-version at properties.kubernetesVersion',
  });

  check('keeps a pool between its control plane and three minors behind', {
    resourceSet: ([plane, nodes]) => versions(plane, nodes),
    bad: [
      ['1.34', '1.35'],
      ['1.9', '1.10'],
      ['1.35.1', '1.35.2'],
      ['1.35', '1.31.9'],
    ],
    good: [
      ['1.35', '1.35.2'],
      ['1.35', '1.32'],
      [undefined, '1.35'],
    ],
    finding: 'error version-skew at properties.orchestratorVersion',
    says: 'ManagedCluster/aks is at 1.34',
  });

  check('only warns when the cluster upgrades itself', {
    resourceSet: (nodes) => versions('1.34', nodes, { autoUpgradeProfile: { upgradeChannel: 'stable' } }),
    bad: ['1.35'],
    good: ['1.34'],
    finding: 'warning version-skew at properties.orchestratorVersion',
  });

  check('does not hold a pool to a version that Git ignores', {
    resourceSet: (ignore) => versions('1.34', '1.35').map((each) => withLifecycle(each, { ignore })),
    bad: [['tags']],
    good: [['properties.kubernetesVersion']],
    finding: 'error version-skew at properties.orchestratorVersion',
  });
});
