import { sameText } from '../../../core/json/value.ts';
import type { FieldRules } from '../../profile.ts';

/** Rules for the private address of an entry in a NIC's or a load balancer's list of IP configurations. */
export function privateAddressRules(list: string): FieldRules {
  return {
    [`${list}[].properties.privateIPAddress`]: {
      ignoresCase: true,
      ownedByAzure: ({ effective }) => {
        if (effective('properties.subnet') === undefined) return 'it applies only within a subnet';
        const isStatic = sameText(effective('properties.privateIPAllocationMethod'), 'Static');
        return isStatic ? undefined : 'Azure picks the address unless privateIPAllocationMethod is Static';
      },
    },
    [`${list}[].properties.privateIPAllocationMethod`]: { default: 'Dynamic' },
    [`${list}[].properties.privateIPAddressVersion`]: { default: 'IPv4' },
  };
}
