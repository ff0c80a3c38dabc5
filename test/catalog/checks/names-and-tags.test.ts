import { describe } from 'vitest';
import { check, LOOKUP, resource } from './support.ts';

const named = (kind) => (name) => resource(`${kind}/${name}`);
const tagged = (tags) => resource('RouteTable/main', {}, { tags });
const manyTags = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`tag${n}`, 'x']));

describe('names', () => {
  check("holds network resources to the provider's pattern", {
    resourceSet: named('RouteTable'),
    bad: ['my table', '-a', 'a.', 'a'.repeat(81)],
    good: ['a', 'A.b-c_', 'réseau', 'a'.repeat(80)],
    finding: 'error invalid-name',
    says: '"my table" is not a valid name. Use up to 80',
  });

  check('only warns of a network name beyond the documented length', {
    resourceSet: named('VirtualNetwork'),
    bad: ['a'.repeat(65), 'a'],
    good: ['ab', 'a'.repeat(64)],
    finding: 'warning invalid-name',
  });

  check('lets a group have parentheses, but no final dot', {
    resourceSet: named('ResourceGroup'),
    bad: ['shop.', 'a b', 'a'.repeat(91)],
    good: ['shop(1)', 'größe', 'a'.repeat(90)],
    finding: 'error invalid-name',
  });

  check('wants two labels in a DNS zone', {
    resourceSet: named('PrivateDnsZone'),
    bad: ['internal', 'a..b'],
    good: ['shop.internal', 'privatelink.postgres.database.azure.com'],
    finding: 'error invalid-name',
  });

  check('lets a record be the apex or a wildcard', {
    resourceSet: named('PrivateDnsARecord/shop.internal'),
    bad: ['a b', 'a.*'],
    good: ['@', '*', '*.api', 'db'],
    finding: 'warning invalid-name',
  });

  check("keeps dots out of a cluster's name", {
    resourceSet: (name) => ({ ...resource(`ManagedCluster/${name}`), partial: true }),
    bad: ['a.b', 'a_', 'a'.repeat(64)],
    good: ['a', 'Shop_aks-1'],
    finding: 'error invalid-name',
  });

  check("keeps a pool's name short and in lower case", {
    resourceSet: named('AgentPool/aks'),
    bad: ['my-pool', 'Pool', '1pool', 'a'.repeat(13)],
    good: ['pool1', 'a'.repeat(12)],
    finding: 'error invalid-name',
  });

  check('gives a Windows pool six characters', {
    resourceSet: (name) => resource(`AgentPool/aks/${name}`, { osType: 'Windows' }),
    bad: ['windows'],
    good: ['win123'],
    finding: 'error invalid-name',
    says: 'Windows',
  });

  check("makes a server's name fit a host name", {
    resourceSet: named('PostgreSQLFlexibleServer'),
    bad: ['shop_db', 'Shop', 'db', 'shop-'],
    good: ['shop-db', '1db'],
    finding: 'error invalid-name',
  });

  check('limits a database name to what PostgreSQL keeps', {
    resourceSet: named('PostgreSQLFlexibleServerDatabase/shop'),
    bad: ['a'.repeat(64)],
    good: ['Orders_2-b'],
    finding: 'error invalid-name',
  });

  check("expects an object id as an administrator's name", {
    resourceSet: named('PostgreSQLFlexibleServerAdministrator/shop'),
    bad: ['alice'],
    good: ['11111111-2222-3333-4444-555555555555'],
    finding: 'warning invalid-name',
  });

  check("checks a cluster's DNS prefix", {
    resourceSet: (dnsPrefix) => ({ ...resource('ManagedCluster/aks', { dnsPrefix }), partial: true }),
    bad: ['shop_aks', 'a'.repeat(55)],
    good: ['Shop-1', LOOKUP],
    finding: 'error invalid-name at properties.dnsPrefix',
  });

  check("checks a public IP's DNS label", {
    resourceSet: (domainNameLabel) => resource('PublicIPAddress/web', { dnsSettings: { domainNameLabel } }),
    bad: ['1shop', 'a.b.c', 'ab'],
    good: ['shop-1'],
    finding: 'error invalid-name at properties.dnsSettings.domainNameLabel',
  });
});

describe('tags', () => {
  check('refuses more than 50', {
    resourceSet: (count) => tagged(manyTags(count)),
    bad: [51],
    good: [49],
    finding: 'error tag-limit at tags',
  });

  check('warns when there is no room for the owner tag', {
    resourceSet: (count) => tagged(manyTags(count)),
    bad: [50],
    good: [49],
    finding: 'warning tag-limit at tags',
    says: 'trueup-owner',
  });

  check('knows that a DNS zone holds fewer', {
    resourceSet: (count) => resource('PrivateDnsZone/shop.internal', {}, { tags: manyTags(count) }),
    bad: [15, 20],
    good: [14],
    finding: 'warning tag-limit at tags',
  });

  check('limits a value', {
    resourceSet: (value) => tagged({ note: value }),
    bad: ['x'.repeat(257)],
    good: ['x'.repeat(256), LOOKUP],
    finding: 'error tag-limit at tags.note',
  });

  check('limits a name', {
    resourceSet: (length) => tagged({ ['x'.repeat(length)]: 'x' }),
    bad: [513],
    good: [512],
    finding: `error tag-limit at tags.${'x'.repeat(513)}`,
  });

  check("refuses a slash in a name, except in Azure's own hidden tags", {
    resourceSet: (name) => tagged({ [name]: 'a/b' }),
    bad: ['app/name'],
    good: ['app.name', 'hidden-link:/subscriptions/x'],
    finding: 'error invalid-tag at tags["app/name"]',
  });

  check('refuses names that differ only in case', {
    resourceSet: (name) => tagged({ env: 'a', [name]: 'b' }),
    bad: ['Env'],
    good: ['envs'],
    finding: 'error duplicate-tag at tags.Env',
    says: '"Env" and "env"',
  });

  check('warns of the owner tag in any case', {
    resourceSet: (name) => tagged({ [name]: 'me' }),
    bad: ['Trueup-Owner'],
    good: ['owner'],
    finding: 'warning reserved-tag at tags.Trueup-Owner',
  });

  check('also checks the tags inside a pool', {
    resourceSet: (name) => resource('AgentPool/aks/main', { tags: { [name]: 'x' } }),
    bad: ['a?'],
    good: ['a'],
    finding: 'error invalid-tag at properties.tags["a?"]',
  });
});

describe('retired products', () => {
  check('warns of Single Server', {
    resourceSet: (kind) => resource(`${kind}/shop`),
    bad: ['PostgreSQLServer'],
    good: ['PostgreSQLFlexibleServer'],
    finding: 'warning retired',
    says: 'PostgreSQLFlexibleServer',
  });

  check('warns of the Basic SKU', {
    resourceSet: ([kind, name]) => resource(`${kind}/web`, {}, { sku: { name } }),
    bad: [
      ['PublicIPAddress', 'Basic'],
      ['LoadBalancer', 'basic'],
    ],
    good: [['PublicIPAddress', 'Standard']],
    finding: 'warning retired at sku.name',
  });
});
