// Ranges of IP addresses, as the address guard and NO_PROXY name them.
import { BlockList, isIP } from 'node:net';

interface Range {
  address: string;
  prefix: number;
}

const MAPPED_PREFIX = 96;
const MAPPED = listOf([{ address: '::ffff:0:0', prefix: MAPPED_PREFIX }]);

/** Reads `10.0.0.0/8`, `fd00::/8` or a lone address. */
export function parseRange(text: string): Range | undefined {
  const [, address = '', length] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const bits = isIP(address) === 4 ? 32 : 128;
  const prefix = Number(length ?? bits);
  return isIP(address) && prefix <= bits ? { address, prefix } : undefined;
}

/** One list a family, since in a mixed one `::/0` would cover IPv4 too. */
export function matcher(texts: readonly string[]): (address: string) => boolean {
  const ranges = texts.map((text) => parseRange(text) ?? notARange(text));
  const coversIPv4 = ({ address, prefix }: Range): boolean =>
    isIP(address) === 4 || (isIPv4(address) && prefix >= MAPPED_PREFIX);
  const [v4, v6] = [listOf(ranges.filter(coversIPv4)), listOf(ranges.filter((range) => !coversIPv4(range)))];
  return (address) => (isIPv4(address) ? v4 : v6).check(address, notation(address));
}

function listOf(ranges: Range[]): BlockList {
  const list = new BlockList();
  for (const { address, prefix } of ranges) list.addSubnet(address, prefix, notation(address));
  return list;
}

/** In either notation: `10.0.0.1` or `::ffff:10.0.0.1`. */
export function isIPv4(address: string): boolean {
  return MAPPED.check(address, notation(address));
}

function notation(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}

function notARange(text: string): never {
  throw new Error(`"${text}" is not an address range such as 10.0.0.0/8`);
}
