import { nameOf } from '../../../core/id.ts';
import { own } from '../../../core/json/value.ts';
import { slipFor } from '../../diagnostics/suggest.ts';
import { broken, child, nodeOf, scalar, textIn, withNode, type Node } from '../../source/node.ts';
import type { Context, Draft, Manifest } from '../dialect.ts';
import { secretName } from '../stand-ins.ts';

const TIERS: Readonly<Record<string, string>> = { basic: 'B', generalpurpose: 'GP', memoryoptimized: 'MO' };
const SKU_PARTS = ['tier', 'family', 'capacity'];

/** `GP_Gen5_2`. A part that is wrong is reported when the body is typed. */
function skuName(sku: Node, { isFlawed }: Draft, { report }: Context): Node {
  const missing = SKU_PARTS.filter((part) => !child(sku, part));
  if (missing.length > 0 && !isFlawed)
    report.error(
      'missing-field',
      sku.place,
      `The SKU's name is made of its parts. Set ${missing.join(' and ')}.`,
    );
  const [tier = '', family = '', capacity = ''] = SKU_PARTS.map((part) => textIn(child(sku, part)));
  const prefix = own(TIERS, tier.toLowerCase());
  if (prefix === undefined && tier !== '' && slipFor(tier, Object.keys(TIERS)) === undefined)
    report.error(
      'bad-value',
      sku.place,
      'The tier is one of Basic, GeneralPurpose and MemoryOptimized. Choose one.',
    );
  return prefix && family && capacity
    ? scalar(`${prefix}_${family}_${Number(capacity)}`, sku.place)
    : broken(sku.place);
}

export function completeServer(draft: Draft, _manifest: Manifest, context: Context): Draft[] {
  const sku = child(draft.body, 'sku');
  const body = withNode(draft.body, 'sku.name', sku && skuName(sku, draft, context));
  // A restore or a replica has its source's password.
  const isCopy = /^(GeoRestore|PointInTimeRestore|Replica)$/i.test(
    textIn(child(body, 'properties', 'createMode')),
  );
  if (isCopy || draft.id === undefined) return [{ ...draft, body }];
  const password = { secret: secretName(nameOf(draft.id), 'admin-password'), generate: true };
  return [
    {
      ...draft,
      body: withNode(body, 'properties.administratorLoginPassword', nodeOf(password, draft.place)),
    },
  ];
}
