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

/** Only the form that Azure takes: no octal, hexadecimal or short one. */
const IPV4 = /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){3}$/;

function bytesOf(text: string): number[] | undefined {
  if (IPV4.test(text)) return text.split('.').map(Number);
  return ipaddr.IPv6.isValid(text) ? ipaddr.IPv6.parse(text).toByteArray() : undefined;
}

export function parseAddress(text: string): Range | undefined {
  const bytes = bytesOf(text);
  if (!bytes || bytes.some((byte) => byte > 255)) return undefined;
  const value = bytes.reduce((sum, byte) => (sum << 8n) + BigInt(byte), 0n);
  return { family: bytes.length === 4 ? 'ipv4' : 'ipv6', first: value, last: value };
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
