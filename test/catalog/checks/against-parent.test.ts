import { describe, expect, it } from 'vitest';
import { checkAgainstParent } from '../../../src/catalog/checks/index.ts';
import { idKey } from '../../../src/core/id.ts';
import { catalog } from '../../support/catalog.ts';
import { id, resource, securityRule, subnet, summary } from './support.ts';

const inGit = (...titles) => new Set(titles.map((title) => idKey(id(title))));

describe('a subnet against its live network', () => {
  const live = {
    properties: {
      addressSpace: { addressPrefixes: ['10.0.0.0/16'] },
      subnets: [
        { name: 'Legacy', properties: { addressPrefixes: ['10.0.1.0/24'] } },
        { name: 'APP', properties: { addressPrefix: '10.0.2.0/24' } },
      ],
    },
  };
  const judge = (prefix, ...declared) =>
    checkAgainstParent(catalog, subnet('hub/app', prefix), live, inGit(...declared));

  it('names the subnet outside Git that it overlaps', () => {
    const findings = judge('10.0.1.128/25');
    expect(findings.map(summary)).toEqual(['error subnet-overlap at properties.addressPrefix']);
    expect(findings[0].message).toContain('10.0.1.0/24 of Subnet/hub/Legacy');
  });

  it('may take the range of a subnet that Git is moving', () => {
    expect(judge('10.0.1.128/25', 'Subnet/hub/legacy')).toEqual([]);
  });

  it('does not collide with itself', () => {
    expect(judge('10.0.2.0/23')).toEqual([]);
  });

  it('must lie inside a network that is not in Git', () => {
    expect(judge('10.1.0.0/24').map(summary)).toEqual([
      'error subnet-outside-network at properties.addressPrefix',
    ]);
  });

  it('may lie outside a network that Git is widening', () => {
    expect(judge('10.1.0.0/24', 'VirtualNetwork/hub')).toEqual([]);
  });
});

describe('a security rule against its live group', () => {
  const live = {
    properties: { securityRules: [{ name: 'portal', properties: { priority: 100, direction: 'Inbound' } }] },
  };
  const judge = (more, ...declared) =>
    checkAgainstParent(catalog, securityRule('web/https', more), live, inGit(...declared));

  it('names the rule outside Git that has its priority', () => {
    const findings = judge({});
    expect(findings.map(summary)).toEqual(['error duplicate-priority at properties.priority']);
    expect(findings[0].message).toContain('SecurityRule/web/portal');
  });

  it('passes with another priority or direction, or when Git has the other rule', () => {
    expect(judge({ priority: 101 })).toEqual([]);
    expect(judge({ direction: 'Outbound' })).toEqual([]);
    expect(judge({}, 'SecurityRule/web/portal')).toEqual([]);
  });
});

it('has nothing to say of other kinds', () => {
  expect(checkAgainstParent(catalog, resource('AgentPool/aks/main'), {}, inGit())).toEqual([]);
});
