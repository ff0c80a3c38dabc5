import type { ResourceType } from '../arm/model.ts';
import { parseAddress } from '../cidr.ts';
import { badRequest } from '../http.ts';
import { bodiesAt, numberAt, textAt } from '../json.ts';
import { privateDns, propertiesFor, ZONE } from './provider.ts';

export const aRecord: ResourceType = {
  name: `${ZONE}/A`,
  provider: privateDns,
  methods: ['PUT', 'PATCH', 'DELETE'],
  instant: ['PUT', 'PATCH', 'DELETE'],
  build(write) {
    const { name, parent } = write.id;
    const properties = propertiesFor(write);
    const aRecords = bodiesAt(properties, 'aRecords');
    if (aRecords.some((record) => parseAddress(textAt(record, 'ipv4Address') ?? '')?.family !== 'ipv4')) {
      throw badRequest('BadRequest', `Every record of '${name}' needs an IPv4 address.`);
    }
    const fqdn = `${name === '@' ? '' : `${name}.`}${parent?.name ?? ''}.`.toLowerCase();
    const ttl = numberAt(properties, 'ttl') ?? 3600;
    return { properties: { metadata: properties.metadata, fqdn, ttl, aRecords, isAutoRegistered: false } };
  },
};

/** Every zone has one, and here it is read-only. */
export const soaRecord: ResourceType = {
  name: `${ZONE}/SOA`,
  provider: privateDns,
  methods: [],
  build: ({ current = {} }) => current,
  builtIn({ id }) {
    const record = {
      host: 'azureprivatedns.net',
      email: 'azureprivatedns-host.microsoft.com',
      serialNumber: 1,
      refreshTime: 3600,
      retryTime: 300,
      expireTime: 2419200,
      minimumTtl: 10,
    };
    return [
      {
        name: '@',
        properties: { fqdn: `${id.name}.`, ttl: 3600, soaRecord: record, isAutoRegistered: false },
      },
    ];
  },
};
