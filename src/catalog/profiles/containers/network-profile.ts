import { asText, sameText } from '../../../core/json/value.ts';
import type { FieldRule } from '../../../core/schema/rules.ts';
import { contains, parseCidr } from '../../cidr.ts';
import type { FieldRules } from '../../profile.ts';

export const NETWORK_PROFILE = 'properties.networkProfile';

const NEW_CLUSTER = 'Create a cluster under a new name and move the workloads.';

/** A setting that can move to one value only, and never back. */
const onlyTo = (value: string): FieldRule => ({
  risk: 'irreversible',
  restarts: true,
  refuses: (_from, to) =>
    sameText(to, value) ? undefined : `It can only change to ${value}. ${NEW_CLUSTER}`,
});

/** A cluster that is asked for both IP families picks the IPv6 range itself. */
const GAINS_IPV6: FieldRule = {
  azureAdds: (cidr, { desired }) =>
    asText(cidr).includes(':') &&
    /ipv6/i.test(JSON.stringify(desired(`${NETWORK_PROFILE}.ipFamilies`) ?? '')),
};

const rules: FieldRules = {
  networkPlugin: {
    restarts: true,
    risk: 'irreversible',
    refuses: (from, to, { effective }) =>
      sameText(from, 'kubenet') &&
      sameText(to, 'azure') &&
      sameText(effective(`${NETWORK_PROFILE}.networkPluginMode`), 'overlay')
        ? undefined
        : `The only possible move is from kubenet to azure with networkPluginMode: overlay. ${NEW_CLUSTER}`,
  },
  networkPluginMode: onlyTo('overlay'),
  networkDataplane: { ...onlyTo('cilium'), default: 'azure' },
  networkPolicy: { risk: 'restart', default: 'none' },
  outboundType: { risk: 'restart' },
  loadBalancerSku: { immutable: true },
  podCidr: {
    risk: 'irreversible',
    refuses(from, to, { live, effective }) {
      const mode = `${NETWORK_PROFILE}.networkPluginMode`;
      if (from === undefined || !sameText(live(mode) ?? '', effective(mode) ?? '')) return undefined;
      const [before, after] = [parseCidr(asText(from)), parseCidr(asText(to))];
      const grows = before && after && contains(after, before) && sameText(live(mode), 'overlay');
      return grows
        ? undefined
        : `Only an overlay's pod range can change, to one that contains it. ${NEW_CLUSTER}`;
    },
  },
  podCidrs: { ...GAINS_IPV6, risk: 'irreversible' },
  serviceCidr: { immutable: true },
  serviceCidrs: { ...GAINS_IPV6, immutable: true },
  dnsServiceIP: { immutable: true },
  ipFamilies: { immutable: true, default: ['IPv4'] },
};

export const networkProfileRules: FieldRules = Object.fromEntries(
  Object.entries(rules).map(([field, rule]) => [`${NETWORK_PROFILE}.${field}`, rule]),
);
