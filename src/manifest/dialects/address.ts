import type { CatalogType } from '../../catalog/index.ts';
import { GROUP_TYPE, idInGroup } from '../../core/id.ts';
import type { Text } from '../source/node.ts';
import type { Place } from '../source/place.ts';
import { checkName } from '../values/names.ts';
import type { Context } from './dialect.ts';

/** The names that make up an id. Subscription and group fall back to the defaults. */
export interface Address {
  readonly name?: Text;
  readonly parent?: Text;
  readonly resourceGroup?: Text;
  readonly subscription?: Text;
}

/** Where a missing name is reported, and what the dialect calls its field. */
export interface Wording {
  readonly place: Place;
  readonly name?: string;
  readonly parent: string;
  readonly resourceGroup: string;
}

export function idAt(
  kind: CatalogType,
  address: Address,
  wording: Wording,
  { report, defaults }: Context,
): string | undefined {
  const { name, parent, subscription = defaults.subscription } = address;
  const group = kind.type === GROUP_TYPE ? name : (address.resourceGroup ?? defaults.resourceGroup);
  const missing = (message: string) => report.error('missing-field', wording.place, message);

  if (!name) missing(`This resource has no name. Set ${wording.name ?? 'metadata.name'}.`);
  if (kind.child && !parent)
    missing(`This resource lives in a ${kind.child.parent}. Name it in ${wording.parent}.`);
  if (!group && kind.type !== GROUP_TYPE && !defaults.incomplete)
    missing(
      `This resource has no resource group. Set ${wording.resourceGroup}, or defaults.resourceGroup in trueup.yaml.`,
    );

  const names = [subscription, group, ...(kind.child ? [parent] : []), name];
  const safe = names.flatMap((each) => (each && checkName(each, report) ? [each.text] : []));
  if (safe.length < names.length) return undefined;
  const [inSubscription = '', inGroup = '', ...rest] = safe;
  return idInGroup(inSubscription, inGroup, kind.type, rest);
}
