import type { Environment } from '@marcbachmann/cel-js';
import { formatAddress, parseCidr, type Cidr } from '../../catalog/cidr.ts';
import { inFigures, LIMITS } from '../limits.ts';

function rangeIn(text: string): Cidr {
  const range = parseCidr(text);
  if (!range) throw new Error('The first argument is no address range. Give one such as 10.0.0.0/16.');
  if (range.hasHostBits)
    throw new Error(
      `The range ${text} does not start at its first address. Did you mean ${formatAddress(range.family, range.first)}/${range.prefixLength}?`,
    );
  return range;
}

function cidrSubnet(text: string, newBits: bigint, index: bigint): string {
  const { family, first, prefixLength } = rangeIn(text);
  const spareBits = BigInt((family === 'ipv4' ? 32 : 128) - prefixLength);
  if (newBits < 0n || newBits > spareBits)
    throw new Error(`The prefix of ${text} can grow by 0 to ${spareBits} bits, and not by ${newBits}.`);
  const [count, length] = [1n << newBits, prefixLength + Number(newBits)];
  if (index < 0n || index >= count)
    throw new Error(
      `The /${length} subnets of ${text} are numbered 0 to ${count - 1n}, so there is no ${index}.`,
    );
  return `${formatAddress(family, first + (index << (spareBits - newBits)))}/${length}`;
}

function cidrHost(text: string, index: bigint): string {
  const { family, first, last } = rangeIn(text);
  const address = index < 0n ? last + 1n + index : first + index;
  if (address < first || address > last)
    throw new Error(`The addresses of ${text} are numbered 0 to ${last - first}, so there is no ${index}.`);
  return formatAddress(family, address);
}

function range(count: bigint): bigint[] {
  if (count < 0n || count > LIMITS.range)
    throw new Error(`range takes a number from 0 to ${inFigures(LIMITS.range)}, and not ${count}.`);
  return Array.from({ length: Number(count) }, (_, index) => BigInt(index));
}

const entriesOf = (map: object): [unknown, unknown][] =>
  map instanceof Map ? Array.from(map.keys(), (key) => [key, map.get(key)]) : Object.entries(map);

const merge = (base: object, top: object) => new Map([...entriesOf(base), ...entriesOf(top)]);

/** What expressions can call besides CEL's own functions. */
export const withFunctions = (environment: Environment): Environment =>
  environment
    .registerFunction('cidrSubnet(string, int, int): string', cidrSubnet)
    .registerFunction('cidrHost(string, int): string', cidrHost)
    .registerFunction('merge(map, map): map', merge)
    .registerFunction('list.flatten(): list', (list: unknown[]) => list.flat())
    .registerFunction('string.replace(string, string): string', (text: string, from: string, to: string) =>
      text.replaceAll(from, () => to),
    )
    .registerFunction('range(int): list<int>', range);
