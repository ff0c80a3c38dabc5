import type { Finding } from '../../core/diagnostic.ts';
import { idKey, sameId } from '../../core/id.ts';
import { childrenIn } from '../../core/schema/inline.ts';
import { asText, type JsonObject } from '../../core/json/value.ts';
import type { Resource } from '../../core/resource.ts';
import { kindOf } from '../index.ts';
import { parentIdOf, subjectOf, titleOf, type Subject } from './resource-set.ts';
import { fieldOf, type Field } from './field.ts';
import { error } from './findings.ts';
import { overlapFinder } from './overlap.ts';
import { ADDRESS_SPACE, blocksOf, subnetBlocks } from './ranges.ts';
import { slotOf } from './security-rules.ts';
import { outsideNetwork } from './subnets.ts';

/**
 * Collisions between a child and what its parent holds in Azure. Whatever is in `declaredIds` (as `idKey`s)
 * is left out: it may be about to change, and `checkResources` has judged what it will become.
 */
export function checkAgainstParent(
  resource: Resource,
  liveParent: JsonObject,
  declaredIds: ReadonlySet<string>,
): Finding[] {
  const strangers = () => undeclaredSiblings(resource, liveParent, declaredIds);
  if (resource.kind === 'SecurityRule') return takenPriority(subjectOf(resource), strangers());
  if (resource.kind !== 'Subnet') return [];

  const [subnet, networkId] = [subjectOf(resource), parentIdOf(resource.id)];
  const network = fieldOf(networkId, kindOf({ kind: 'VirtualNetwork' }).shape, liveParent);
  const space = declaredIds.has(idKey(networkId)) ? [] : blocksOf(network.at(ADDRESS_SPACE).entries());
  return [...outsideNetwork(subnetBlocks(subnet), space), ...takenRanges(subnet, strangers())];
}

function undeclaredSiblings(
  resource: Resource,
  liveParent: JsonObject,
  declaredIds: ReadonlySet<string>,
): Field[] {
  const { inline, shape } = kindOf(resource);
  const collection = resource.id.slice(0, resource.id.lastIndexOf('/'));
  return (inline ? childrenIn(inline, liveParent) : [])
    .map((body) => ({ body, id: `${collection}/${asText(body.name)}` }))
    .filter(({ id }) => !sameId(id, resource.id) && !declaredIds.has(idKey(id)))
    .map(({ id, body }) => fieldOf(id, shape, body));
}

function takenRanges(subnet: Subject, strangers: readonly Field[]): Finding[] {
  const overlapping = overlapFinder(strangers.flatMap(subnetBlocks));
  return subnetBlocks(subnet).flatMap((block) => {
    const other = overlapping(block)?.field;
    if (!other) return [];
    const message = `${block.field.text} overlaps ${other.text} of ${titleOf(other)}, which is in Azure but not in Git. Pick a free range, or remove that subnet first.`;
    return [error(block.field, 'subnet-overlap', message)];
  });
}

function takenPriority(rule: Subject, strangers: readonly Field[]): Finding[] {
  const slot = slotOf(rule);
  const other = strangers.find((stranger) => slotOf(stranger) === slot);
  if (slot === undefined || !other) return [];
  const message = `${titleOf(other)}, which is in Azure but not in Git, already has ${slot}. Pick a free one, or remove that rule first.`;
  return [error(rule.properties.at('priority'), 'duplicate-priority', message)];
}
