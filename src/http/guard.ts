// Which addresses providers may connect to. A template's author picks the URL, but the controller's network sends it.
import { isIPv4, matcher } from '../network/ranges.ts';

/** Link-local addresses, where clouds hand out a node's credentials, and the IPv6 range in which AWS does. */
export const DENIED_BY_DEFAULT: readonly string[] = ['169.254.0.0/16', 'fe80::/10', 'fd00:ec2::/32'];

export interface AddressRules {
  /** Ranges to deny besides the default ones. */
  deny?: readonly string[] | undefined;
  /** Exceptions, which win over any denial. */
  allow?: readonly string[] | undefined;
}

const isUnspecified = matcher(['0.0.0.0', '::']);

/** Says whether an IP address may be connected to. */
export function addressGuard({ deny = [], allow = [] }: AddressRules): (address: string) => boolean {
  const [isDenied, isExcepted] = [matcher([...DENIED_BY_DEFAULT, ...deny]), matcher(allow)];
  const permits = (address: string): boolean => !isDenied(address) || isExcepted(address);
  return (zoned) => {
    const address = zoned.replace(/%.*/, '');
    // A connection to the unspecified address arrives at loopback.
    return permits(address) && (!isUnspecified(address) || permits(isIPv4(address) ? '127.0.0.1' : '::1'));
  };
}
