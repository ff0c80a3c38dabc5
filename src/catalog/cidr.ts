import ipaddr from 'ipaddr.js';

/** The addresses from `first` to `last`, both included. */
export interface Range {
  readonly family: 'ipv4' | 'ipv6';
  readonly first: bigint;
  readonly last: bigint;
}

export interface Cidr extends Range {
  readonly prefixLength: number;
  /** The address as written had bits set beyond the prefix. */
  readonly hasHostBits: boolean;
}

/** Only the forms that Azure takes: no octal, hexadecimal or short IPv4. */
export function parseAddress(text: string): Range | undefined {
  if (!ipaddr.IPv4.isValidFourPartDecimal(text) && !ipaddr.IPv6.isValid(text)) return undefined;
  const address = ipaddr.parse(text);
  const value = address.toByteArray().reduce((sum, byte) => (sum << 8n) + BigInt(byte), 0n);
  return { family: address.kind(), first: value, last: value };
}

export function parseCidr(text: string): Cidr | undefined {
  const [, host = '', digits] = /^([^/]+)\/(\d{1,3})$/.exec(text) ?? [];
  const address = parseAddress(host);
  if (!address) return undefined;
  const prefixLength = Number(digits);
  const hostBits = (address.family === 'ipv4' ? 32 : 128) - prefixLength;
  if (hostBits < 0) return undefined;
  const mask = (1n << BigInt(hostBits)) - 1n;
  const first = address.first & ~mask;
  return {
    family: address.family,
    first,
    last: first | mask,
    prefixLength,
    hasHostBits: first !== address.first,
  };
}

export const contains = (outer: Range, inner: Range): boolean =>
  outer.family === inner.family && outer.first <= inner.first && inner.last <= outer.last;

export const overlaps = (a: Range, b: Range): boolean =>
  a.family === b.family && a.first <= b.last && b.first <= a.last;

export function formatAddress(family: Range['family'], value: bigint): string {
  const bytes = Array.from({ length: family === 'ipv4' ? 4 : 16 }, (_, position) =>
    Number((value >> BigInt(8 * position)) & 0xffn),
  );
  return ipaddr.fromByteArray(bytes.reverse()).toString();
}
