import { describe, expect, test } from 'vitest';
import { afterDrift, sidesOf } from './edit-support.ts';
import { NETWORK } from './support.ts';

const head = (kind, name, parent) => `
  apiVersion: trueup/v1
  kind: ${kind}
  metadata: { name: ${name}${parent ? `, parent: ${parent}` : ''} }`;
const TABLE = head('RouteTable', 'it');
const VNET = head('VirtualNetwork', 'it');
const SPACE = '{ addressPrefixes: [10.0.0.0/16] }';

async function expectEdit(marked, change, { file = 'a.yaml', name = 'it', ...options } = {}) {
  const { before, after } = sidesOf(marked);
  const { texts, left } = await afterDrift({ [file]: before }, name, change, options);
  expect(left).toEqual([]);
  expect(texts).toEqual({ [file]: after });
}

describe('a scalar keeps its style where the new value can bear it', () => {
  test.each([
    ['old', 'new', 'new'],
    ['old', 'Müller & Söhne, Köln', 'Müller & Söhne, Köln'],
    ["'old'", "it's", "'it''s'"],
    ['"old"', 'say "a"', '"say \\"a\\""'],
    ['&mine old', 'new', '&mine new'],
    ['!!str old', 'new', '!!str new'],
    ['1.29', '1.30', '1.30'],
    ['on', 'off', 'off'],
    ['443', 'null', '"null"'],
    ['old', '1.30', '"1.30"'],
    ['old', 'off', '"off"'],
    ['old', '*', '"*"'],
    ['old', 'a: b', '"a: b"'],
    ['old', '#x', '"#x"'],
    ['old', '', '""'],
    ['old', ' a ', '" a "'],
    ["'old'", 'one\ntwo', '"one\\ntwo"'],
    ['old', '${X}', '$${X}'],
    ['$${X}', '${{ vars.X }}', '"$${\\u007b vars.X }}"'],
    ['old', '{{ .Values.a }}', '"{\\u007b .Values.a }}"'],
    ['old', '\ufffd', '"\\ufffd"'],
  ])('%s becomes %j', (old, value, written) =>
    expectEdit(
      `${TABLE}
  spec:
    tags:
<     note: ${old}  # why
>     note: ${written}  # why
      other: same
`,
      ({ tags }) => (tags.note = value),
    ),
  );

  test.each([
    ['yes', 'no'],
    ['True', 'False'],
    ['"true"', '"false"'],
  ])('%s becomes %s', (old, written) =>
    expectEdit(
      `${TABLE}
< spec: { properties: { disableBgpRoutePropagation: ${old} } }
> spec: { properties: { disableBgpRoutePropagation: ${written} } }`,
      (_, properties) => (properties.disableBgpRoutePropagation = false),
    ),
  );

  test('a block of text stays one, unless it would read back as other text', () =>
    expectEdit(
      `${TABLE}
  spec:
    tags:
      literal: | # kept
          one
<         two
>         # three
      folded: >-
<       some
<       words
>       other words
<     padded: |- # kept too
<       a b
>     padded: " a" # kept too
`,
      ({ tags }) => Object.assign(tags, { literal: 'one\n# three\n', folded: 'other words', padded: ' a' }),
    ));
});

describe('a key that Azure no longer has', () => {
  test('goes, and its comments stay', () =>
    expectEdit(
      `${TABLE}
  spec:
    tags:
      # who pays
<     a: one # ask first
>     # ask first
      b: two
<     c: three
`,
      (live) => (live.tags = { b: 'two' }),
    ));

  test('takes along the maps that it leaves empty', () =>
    expectEdit(
      `${VNET}
  spec:
<   tags:
<     a: one
<     b: two
    properties:
<     encryption: { enabled: true }
      addressSpace: ${SPACE}
`,
      (live, properties) => delete live.tags && delete properties.encryption,
    ));

  test('leaves a spec that is empty, and not blank', () =>
    expectEdit(
      `${TABLE}
< spec: # all of it
<   tags:
<     a: one
> spec: {} # all of it
`,
      (live) => delete live.tags,
    ));

  test.each([
    ['a', '{ b: 2, c: 3 }'],
    ['b', '{ a: 1, c: 3 }'],
    ['c', '{ a: 1, b: 2 }'],
    ['bc', '{ a: 1 }'],
    ['ac', '{ b: 2 }'],
  ])('takes its comma along: %s', (keys, written) =>
    expectEdit(
      `${TABLE}
< spec: { tags: { a: 1, b: 2, c: 3 } }
> spec: { tags: ${written} }
`,
      ({ tags }) => [...keys].forEach((key) => delete tags[key]),
    ),
  );

  test('hands its dash to the next key', () =>
    expectEdit(
      `${head('ManagedCluster', 'it')}
  spec:
    identity: { type: SystemAssigned }
    properties:
      dnsPrefix: it
      agentPoolProfiles:
<     - nodeLabels:
<         team: a
<       name: system
>     - name: system
        mode: System
        count: 2
        vmSize: Standard_D4ds_v5
`,
      (_, properties) => delete properties.nodeLabels,
      { name: 'system' },
    ));
});

describe('a list', () => {
  test('changes only the lines of the entries that differ, in whatever order Azure has a set', () =>
    expectEdit(
      `${VNET}
  spec:
    properties:
      addressSpace:
        addressPrefixes:
        - '10.0.0.0/16' # first
<       - '10.1.0.0/16' # second
>       - '10.5.0.0/16' # second
        - '10.2.0.0/16'
>       - '10.6.0.0/16'
      # the end
`,
      (_, { addressSpace }) =>
        (addressSpace.addressPrefixes = ['10.2.0.0/16', '10.5.0.0/16', '10.0.0.0/16', '10.6.0.0/16']),
    ));

  test.each([
    [['1.1.1.1', '9.9.9.9', '2.2.2.2'], '[1.1.1.1, 9.9.9.9, 2.2.2.2]'],
    [['9.9.9.9', '1.1.1.1', '2.2.2.2', '8.8.8.8'], '[9.9.9.9, 1.1.1.1, 2.2.2.2, 8.8.8.8]'],
    [['2.2.2.2', '1.1.1.1'], '[2.2.2.2, 1.1.1.1]'],
    [[], '[]'],
  ])("takes Azure's order where that matters: %j", (servers, written) =>
    expectEdit(
      `${VNET}
  spec:
    properties:
      addressSpace: ${SPACE}
<     dhcpOptions: { dnsServers: [1.1.1.1, 2.2.2.2] }
>     dhcpOptions: { dnsServers: ${written} }
`,
      (_, { dhcpOptions }) => (dhcpOptions.dnsServers = servers),
    ),
  );

  test('that loses its last entry is declared empty, and not left blank', () =>
    expectEdit(
      `${VNET}
  spec:
    properties:
      addressSpace: ${SPACE}
      dhcpOptions:
<       dnsServers: # ours
<         - 1.1.1.1
>       dnsServers: [] # ours
`,
      (_, { dhcpOptions }) => (dhcpOptions.dnsServers = []),
    ));

  test('loses an entry between brackets, and no comment in it', () =>
    expectEdit(
      `${head('Microsoft.Network/dnsZones/MX', 'it', 'example.com')}
  spec:
    properties:
      TTL: 300
<     MXRecords: [{ preference: 10, # old
<       exchange: a.example.com }, { preference: 20, exchange: b.example.com }]
>     # old
>     MXRecords: [{ preference: 20, exchange: b.example.com }]
`,
      (_, { MXRecords }) => MXRecords.shift(),
    ));

  test('takes the place of a single value that has become several', () =>
    expectEdit(
      `${head('Subnet', 'it', 'net')}
  spec:
    properties:
<     addressPrefix: 10.0.0.0/24 # small
>     addressPrefixes: [10.0.0.0/24, 10.0.1.0/24] # small
`,
      (live) => (live.properties = { addressPrefixes: ['10.0.0.0/24', '10.0.1.0/24'] }),
    ));

  test('of unnamed objects keeps the entries that match, and edits inside the one that does not', () =>
    expectEdit(
      `${head('Microsoft.Network/dnsZones/MX', 'it', 'example.com')}
  spec:
    properties:
      TTL: 300
      MXRecords:
        - { preference: 10, exchange: a.example.com } # main
<       - { preference: 20, exchange: b.example.com }
>       - { preference: 30, exchange: b.example.com }
>       - { preference: 40, exchange: c.example.com }
`,
      (_, { MXRecords }) => {
        MXRecords[1].preference = 30;
        MXRecords.reverse().push({ preference: 40, exchange: 'c.example.com' });
      },
    ));

  test('of rules in order gains one where Azure has it', () => {
    const rule = (name) => ({
      name,
      ruleType: 'NetworkRule',
      sourceAddresses: ['10.0.0.0/8'],
      destinationAddresses: ['10.9.0.0/16'],
      ipProtocols: ['TCP'],
      destinationPorts: ['22'],
    });
    const line = (name) =>
      `- { name: ${name}, ruleType: NetworkRule, sourceAddresses: [10.0.0.0/8], destinationAddresses: [10.9.0.0/16], ipProtocols: [TCP], destinationPorts: ['22'] }`;
    return expectEdit(
      `${head('FirewallPolicyRuleCollectionGroup', 'it', 'policy')}
  spec:
    properties:
      priority: 100
      ruleCollections:
        - name: allow
          ruleCollectionType: FirewallPolicyFilterRuleCollection
          priority: 100
          action: { type: Allow }
          rules:
            ${line('first')}
>           ${line('middle')}
            ${line('last')}
`,
      (_, { ruleCollections }) => ruleCollections[0].rules.splice(1, 0, rule('middle')),
    );
  });

  const balancer = `${NETWORK}/loadBalancers/it`;
  const FRONT = `${head('LoadBalancer', 'it')}
  spec:
      sku: { name: Standard }
      properties:
          frontendIPConfigurations:
          - name: front
            properties: { publicIPAddress: { id: ${NETWORK}/publicIPAddresses/web } }`;
  const added = (list, name, properties) => ({
    id: `${balancer}/${list}/${name}`,
    name,
    etag: 'W/"1"',
    properties: { provisioningState: 'Succeeded', ...properties },
  });

  test('gains entries as import writes them, indented as the file is', () =>
    expectEdit(
      `${FRONT}
>         loadBalancingRules:
>         - name: http
>           properties:
>               frontendIPConfiguration: { ref: LoadBalancer/it, child: frontendIPConfigurations/front }
>               probe: { ref: LoadBalancer/it, child: probes/http }
>               protocol: Tcp
>               frontendPort: 80
>               backendPort: 80
>         probes:
>         - name: http
>           properties:
>               protocol: Tcp
>               port: 80
>         - name: https
>           properties:
>               protocol: Tcp
>               port: 443
`,
      (_, properties) => {
        const probe = (name, port) => added('probes', name, { protocol: 'Tcp', port, intervalInSeconds: 15 });
        properties.probes = [probe('http', 80), probe('https', 443)];
        properties.loadBalancingRules = [
          added('loadBalancingRules', 'http', {
            frontendIPConfiguration: { id: `${balancer}/frontendIPConfigurations/front` },
            probe: { id: `${balancer}/probes/http` },
            protocol: 'Tcp',
            frontendPort: 80,
            backendPort: 80,
            enableFloatingIP: false,
          }),
        ];
      },
    ));

  test.each(['probes: # none yet', 'probes: [] # none yet'])('gains its first entry under %s', (line) =>
    expectEdit(
      `${FRONT}
<         ${line}
>         probes: # none yet
>         - name: http
>           properties:
>               protocol: Tcp
>               port: 80
`,
      (_, properties) => (properties.probes = [added('probes', 'http', { protocol: 'Tcp', port: 80 })]),
    ),
  );

  test('loses a named entry with the blank line that set it apart', () =>
    expectEdit(
      `${FRONT}
          probes:
          - name: a
            properties: { protocol: Tcp, port: 1 }

<         - name: b
<           properties: { protocol: Tcp, port: 2 }
< 
          - name: c
<           properties: { protocol: Tcp, port: 3 }
>           properties: { protocol: Tcp, port: 4 }
`,
      (_, { probes }) => probes.splice(1, 1) && (probes[1].properties.port = 4),
    ));
});

describe('a ref whose live id is another', () => {
  const groups = `${head('NetworkSecurityGroup', 'a')}\n  ---${head('NetworkSecurityGroup', 'b')}\n  ---`;
  const outside = `${NETWORK}/networkSecurityGroups/c`;
  test.each([
    ['{ ref: NetworkSecurityGroup/a }', 'B', '{ ref: NetworkSecurityGroup/b }'],
    ["{ id: { ref: 'NetworkSecurityGroup/a' } }", 'b', "{ id: { ref: 'NetworkSecurityGroup/b' } }"],
    ['{ ref: NetworkSecurityGroup/a }', 'c', `{ id: ${outside} }`],
    ['{ id: { ref: NetworkSecurityGroup/a } }', 'c', `{ id: ${outside} }`],
  ])('%s, now %s', (old, name, written) =>
    expectEdit(
      `${groups}${head('Subnet', 'it', 'net')}
  spec:
    properties:
      addressPrefix: 10.0.0.0/24
<     networkSecurityGroup: ${old}
>     networkSecurityGroup: ${written}
`,
      (_, { networkSecurityGroup }) => (networkSecurityGroup.id = `${NETWORK}/networkSecurityGroups/${name}`),
    ),
  );
});

test('a value that Azure decided until now is taken too, so that a merge does not write it', () =>
  expectEdit(
    `${head('AgentPool', 'it', 'cluster')}
  spec:
    properties:
      vmSize: Standard_D4ds_v5
<     count: 2
<     enableAutoScaling: true
<     minCount: 1
<     maxCount: 9
>     count: 7
>     enableAutoScaling: false
`,
    (live) => (live.properties = { vmSize: 'Standard_D4ds_v5', count: 7, enableAutoScaling: false }),
  ));

test('JSON stays JSON', () =>
  expectEdit(
    `
  {
    "apiVersion": "trueup/v1",
    "kind": "VirtualNetwork",
    "metadata": { "name": "it" },
    "spec": {
      "tags": {
<       "a": "one",
<       "b": "two"
>       "a": "line\\nbreak"
      },
      "properties": {
<       "flowTimeoutInMinutes": 4,
>       "flowTimeoutInMinutes": 10,
        "addressSpace": {
          "addressPrefixes": [
<           "10.0.0.0/16"
>           "10.0.0.0/16",
>           "10.1.0.0/16"
          ]
        },
        "subnets": [
<         { "name": "a", "properties": { "addressPrefix": "10.0.0.0/24" } }
>         { "name": "a", "properties": { "addressPrefix": "10.0.0.0/24" } },
>         {
>           "name": "b",
>           "properties": {
>             "addressPrefix": "10.1.0.0/24"
>           }
>         }
        ]
      }
    }
  }`,
    (live, properties) => {
      live.tags = { a: 'line\nbreak' };
      properties.flowTimeoutInMinutes = 10;
      properties.addressSpace.addressPrefixes.push('10.1.0.0/16');
    },
    { file: 'a.json', children: [['subnets/b', { properties: { addressPrefix: '10.1.0.0/24' } }]] },
  ));

describe('a file is written back as it was saved', () => {
  const { before, after } = sidesOf(`${VNET}
  spec:
<   tags: { a: "😀 é", b: old }
>   tags: { a: "😀 é", b: new }
    properties:
      addressSpace:
        addressPrefixes:
          - 10.0.0.0/16
>         - 10.1.0.0/16
`);
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  test.each(
    Object.entries({
      CRLF: crlf,
      CR: (text) => text.replaceAll('\n', '\r'),
      'mixed line ends': (text) => text.replace(/spec:[^]*/, crlf),
      'no final line end': (text) => crlf(text.trimEnd()),
      'a byte order mark': (text) => `\ufeff${text}`,
      'files joined with their marks': (text) => `\ufeff# one\n\ufeff${text}`,
      'UTF-16 LE': (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le'),
      'UTF-16 BE without a mark': (text) => Buffer.from(text, 'utf16le').swap16(),
    }),
  )('%s', async (_, save) => {
    const { bytes } = await afterDrift({ 'a.yaml': save(before) }, 'it', ({ tags }, { addressSpace }) => {
      tags.b = 'new';
      addressSpace.addressPrefixes.push('10.1.0.0/16');
    });
    expect(bytes).toEqual({ 'a.yaml': Buffer.from(save(after)) });
  });
});

describe('a child added by hand', () => {
  const NET = `${VNET}\n  spec:\n    properties:\n      addressSpace: ${SPACE}`;
  const live = {
    name: 'new',
    etag: 'W/"1"',
    properties: { provisioningState: 'Succeeded', addressPrefix: '10.0.9.0/24', delegations: [] },
  };
  const children = [['subnets/new', live]];
  const MANIFEST = `
> apiVersion: trueup/v1
> kind: Subnet
> metadata:
>   name: new
>   parent: it
> spec:
>   properties:
>     addressPrefix: 10.0.9.0/24`;
  const unchanged = () => undefined;

  test('goes after its parent, with a ref to what Git declares', () => {
    const routeTable = { id: `${NETWORK}/routeTables/routes` };
    return expectEdit(
      `${NET}
      # more to come
> ---${MANIFEST}
>     routeTable: { ref: RouteTable/routes }

  # Routes
  ---${head('RouteTable', 'routes')}`,
      unchanged,
      { children: [['subnets/new', { properties: { ...live.properties, routeTable } }]] },
    );
  });

  test('goes after the last of its siblings', () =>
    expectEdit(
      `${NET}
  ---${head('Subnet', 'z', 'it')}
  spec: { properties: { addressPrefix: 10.0.1.0/24 } }
  ---${head('Subnet', 'a', 'it')}
  spec: { properties: { addressPrefix: 10.0.2.0/24 } }
> ---${MANIFEST}`,
      unchanged,
      { children },
    ));

  test('goes inline where its siblings are', () =>
    expectEdit(
      `${head('ManagedCluster', 'it')}
  spec:
    identity: { type: SystemAssigned }
    properties:
      agentPoolProfiles:
        - { name: system, mode: System, count: 2, vmSize: Standard_D4ds_v5 }
>       - { name: work, count: 3, vmSize: Standard_D8ds_v5, mode: User }
      dnsPrefix: it
`,
      unchanged,
      {
        children: [
          [
            'agentPools/work',
            { properties: { mode: 'User', count: 3, vmSize: 'Standard_D8ds_v5', osType: 'Linux' } },
          ],
        ],
      },
    ));

  test('goes into a file that is a list of manifests, and names a group that is not the default', () =>
    expectEdit(
      `
  - apiVersion: trueup/v1
    kind: VirtualNetwork
    metadata: { name: it, resourceGroup: other }
    spec: { properties: { addressSpace: ${SPACE} } }
> - apiVersion: trueup/v1
>   kind: Subnet
>   metadata:
>     name: new
>     parent: it
>     resourceGroup: other
>   spec:
>     properties:
>       addressPrefix: 10.0.9.0/24
`,
      unchanged,
      { children },
    ));

  test("gets a file of its own where its parent's cannot hold it, and overwrites none", async () => {
    const parent = `{ "apiVersion": "trueup/v1", "kind": "VirtualNetwork", "metadata": { "name": "it" },
      "spec": { "properties": { "addressSpace": { "addressPrefixes": ["10.0.0.0/16"] } } } }`;
    const files = { 'net/it.json': parent, 'net/subnet-it-new.yaml': '# taken\n' };
    const { texts } = await afterDrift(files, 'it', unchanged, { children });
    expect(texts).toEqual({ 'net/subnet-it-new-2.yaml': sidesOf(`${MANIFEST}\n`).after });
  });
});
