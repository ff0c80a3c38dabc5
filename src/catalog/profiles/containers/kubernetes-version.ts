import { asText, sameText, type Json } from '../../../core/json/value.ts';
import type { FieldRule, Neighbours } from '../../../core/schema/rules.ts';
import { compareVersions, minorOf } from '../../version.ts';

export const UPGRADE_CHANNEL = 'properties.autoUpgradeProfile.upgradeChannel';

/** `1.33` is what was asked for, and the field named by `current` holds the `1.33.5` that runs. */
function running(asked: Json | undefined, current: Json | undefined): string {
  return asText(current).startsWith(`${asText(asked)}.`) ? asText(current) : asText(asked);
}

export function kubernetesVersionRule(
  current: string,
  channelOf: (neighbours: Neighbours) => Json | undefined,
): FieldRule {
  return {
    risk: 'irreversible',
    restarts: true,
    whenOmitted: 'kept',
    satisfiedBy(desired, live, neighbours) {
      const version = running(live, neighbours.live(current));
      if (`${version}.`.startsWith(`${asText(desired)}.`)) return true;
      const channel = channelOf(neighbours);
      const followsMinors = sameText(channel, 'stable') || sameText(channel, 'rapid');
      const followsPatches = sameText(channel, 'patch') && minorOf(version) === minorOf(asText(desired));
      const upgraded = (followsMinors || followsPatches) && compareVersions(version, asText(desired)) > 0;
      return upgraded && `it runs ${version} after an automatic upgrade`;
    },
    refuses(from, to, { live }) {
      const version = running(from, live(current));
      if (compareVersions(asText(to), version) >= 0) return undefined;
      return `Kubernetes cannot be downgraded. Set it to ${minorOf(version)} or ${version}, which runs now.`;
    },
  };
}
