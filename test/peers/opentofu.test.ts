import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startOpenTofu } from '../../scripts/bench/opentofu.ts';
import { attachments, configuration } from './opentofu-resources.ts';

const NETWORK =
  '/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/group-0/providers/Microsoft.Network';

describe('unmodified OpenTofu, against the emulator', () => {
  let peer;
  let applied;

  beforeAll(async () => {
    peer = await startOpenTofu(configuration() + attachments);
    applied = await peer.tofu('apply', '-auto-approve');
  }, 300_000);

  afterAll(() => peer?.close());

  it('applies a configuration', () => {
    expect(applied.code, applied.output).toBe(0);
    expect(peer.azure.get(`${NETWORK}/virtualNetworks/network`).properties.subnets).toHaveLength(4);
    const pool = peer.azure.get(`${NETWORK}/loadBalancers/front/backendAddressPools/web`);
    expect(pool.properties.backendIPConfigurations).toHaveLength(1);
  });

  it('then plans no change', async () => {
    const { code, output } = await peer.tofu('plan', '-detailed-exitcode');
    expect(code, output).toBe(0);
  });

  it('sees a change that someone else made', async () => {
    peer.azure.tamper(`${NETWORK}/networkSecurityGroups/web/securityRules/https`, (rule) => {
      rule.properties.destinationPortRange = '8443';
    });
    const { code, output } = await peer.tofu('plan', '-detailed-exitcode');
    expect(code, output).toBe(2);
    expect(output).toContain('0 to add, 1 to change, 0 to destroy');
  });
});
