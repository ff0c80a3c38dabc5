import ipaddr from 'ipaddr.js';

export interface Range {
  text: string;
  family: 'ipv4' | 'ipv6';
  bits: number;
  first: bigint;
  last: bigint;
  /** False for `10.0.0.1/24`, whose address is not the start of its block. */
  aligned: boolean;
}

const widths = { ipv4: 32, ipv6: 128 };

export function parseRange(text: string): Range | undefined {
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(text) && !ipaddr.IPv6.isValidCIDR(text)) return undefined;
  const [address, bits] = ipaddr.parseCIDR(text);
  const family = address.kind();
  const value = address.toByteArray().reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const hostMask = (1n << BigInt(widths[family] - bits)) - 1n;
  const first = value & ~hostMask;
  return { text, family, bits, first, last: first | hostMask, aligned: first === value };
}

export const parseRanges = (texts: string[]) => texts.flatMap((text) => parseRange(text) ?? []);

/** One address, as a range of one. */
export const parseAddress = (text: string) => parseRange(`${text}/${text.includes(':') ? 128 : 32}`);

export function formatAddress(family: Range['family'], value: bigint): string {
  const hex = value.toString(16).padStart(widths[family] / 4, '0');
  return ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]).toString();
}

export const contains = (outer: Range, inner: Range) =>
  outer.family === inner.family && outer.first <= inner.first && inner.last <= outer.last;

/** CIDR blocks either nest or are apart. */
export const overlap = (a: Range, b: Range) => contains(a, b) || contains(b, a);

export function findOverlap(ranges: Range[]): [Range, Range] | undefined {
  const sorted = ranges.toSorted((a, b) => a.family.localeCompare(b.family) || Number(a.first - b.first));
  for (const [index, range] of sorted.entries()) {
    const next = sorted[index + 1];
    if (next && overlap(range, next)) return [range, next];
  }
  return undefined;
}
