import { expect, it } from 'vitest';
import { checkResources } from '../../../src/catalog/checks/index.ts';
import { idInGroup } from '../../../src/core/id.ts';
import { formatPath } from '../../../src/core/json/path.ts';
import { catalog } from '../../support/catalog.ts';

const LIFECYCLE = { deletion: 'delete', drift: 'correct' };

/** The id of `Kind/parent/name`. */
export function id(title) {
  const [kind, ...names] = title.split('/');
  const resourceGroup = kind === 'ResourceGroup' ? names[0] : 'shop';
  return idInGroup('sub', resourceGroup, catalog.typeOf({ kind }).type, names);
}

export const ref = (title) => ({ id: id(title) });

export const LOOKUP = { ref: id('PublicIPAddress/other'), field: 'properties.ipAddress' };

export const resource = (title, properties = {}, top = {}) => ({
  id: id(title),
  kind: title.split('/')[0],
  body: { ...top, properties },
  dependsOn: [],
  lifecycle: LIFECYCLE,
});

export const withLifecycle = (base, lifecycle) => ({ ...base, lifecycle: { ...LIFECYCLE, ...lifecycle } });

export const network = (name, ...addressPrefixes) =>
  resource(`VirtualNetwork/${name}`, { addressSpace: { addressPrefixes } });

export const subnet = (path, addressPrefix, more = {}) =>
  resource(`Subnet/${path}`, { addressPrefix, ...more });

export const peering = (from, to, more = {}) =>
  resource(`VirtualNetworkPeering/${from}/to-${to}`, {
    remoteVirtualNetwork: ref(`VirtualNetwork/${to}`),
    ...more,
  });

export const delegatedTo = (...services) => ({
  delegations: services.map((serviceName, n) => ({ name: `d${n}`, properties: { serviceName } })),
});

export const securityRule = (path, more = {}) =>
  resource(`SecurityRule/${path}`, {
    priority: 100,
    direction: 'Inbound',
    access: 'Allow',
    protocol: 'Tcp',
    sourceAddressPrefix: '*',
    sourcePortRange: '*',
    destinationAddressPrefix: '*',
    destinationPortRange: '443',
    ...more,
  });

export const findingsIn = (...resources) => checkResources(catalog, resources.flat(Infinity));

/** `error subnet-overlap at properties.addressPrefix`; without a place for the resource itself. */
export const summary = ({ severity, code, path }) =>
  `${severity} ${code}${path.length > 0 ? ` at ${formatPath(path)}` : ''}`;

/**
 * One test of a check. `resourceSet` builds resources from a value: each of `bad` must give exactly the `finding`,
 * and each of `good` none at all. `says` is part of the message for the first bad value.
 */
export function check(behaviour, { resourceSet, bad, good, finding, says = '', besides = undefined }) {
  const findingsFor = (value) => findingsIn(resourceSet(value)).filter(({ code }) => code !== besides);
  it(behaviour, () => {
    for (const value of bad)
      expect(findingsFor(value).map(summary), JSON.stringify(value)).toEqual([finding]);
    for (const value of good) expect(findingsFor(value), JSON.stringify(value)).toEqual([]);
    expect(findingsFor(bad[0])[0].message).toContain(says);
  });
}
