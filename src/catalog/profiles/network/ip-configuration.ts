import { sameText } from '../../../core/json/value.ts';
import type { FieldRules } from '../../profile.ts';

/** Rules for the addresses of an entry in a NIC's or a load balancer's list of IP configurations. */
export function addressRules(list: string): FieldRules {
  return {
    [`${list}[].properties.privateIPAddress`]: {
      ignoresCase: true,
      unique: 'anywhere',
      ownedByAzure: ({ effective }) => {
        if (effective('properties.subnet') === undefined) return 'it applies only within a subnet';
        const isStatic = sameText(effective('properties.privateIPAllocationMethod'), 'Static');
        return isStatic ? undefined : 'Azure picks the address unless privateIPAllocationMethod is Static';
      },
    },
    [`${list}[].properties.publicIPAddress`]: { unique: 'anywhere' },
    [`${list}[].properties.privateIPAllocationMethod`]: { default: 'Dynamic' },
    [`${list}[].properties.privateIPAddressVersion`]: { default: 'IPv4' },
  };
}
