import type { Check } from './resource-set.ts';
import { warning } from './findings.ts';

const retiredKinds: Check = function* ({ catalog, all }) {
  for (const subject of all) {
    const { retired } = catalog.typeOf(subject);
    if (retired !== undefined) yield warning(subject, 'retired', retired);
  }
};

const basicSkus: Check = (resourceSet) =>
  resourceSet
    .ofKind('PublicIPAddress', 'LoadBalancer')
    .map((subject) => subject.at('sku.name'))
    .filter((sku) => sku.is('Basic'))
    .map((sku) =>
      warning(sku, 'retired', 'Azure retired the Basic SKU and creates no new ones. Use Standard.'),
    );

export const retirementChecks: Check[] = [retiredKinds, basicSkus];
