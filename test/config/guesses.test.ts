import { expect, test } from 'vitest';
import { fnv, search } from './guesses.ts';

test.each([
  [32, '1', '31f0b262'],
  [32, '1a', 'bf9cf968'],
  [64, '1', '340d8765a4dda9c2'],
  [64, '1a', '85944171f73967e8'],
] as const)('FNV of %i bits, variant %s, gives the usual test vector', (bits, variant, hex) => {
  expect(fnv('foobar', bits, variant).toString('hex')).toBe(hex);
});

// The digests are those that md5sum, sha1sum, sha256sum and sha512sum print.
test.each([
  ['password', 'the value, plain'],
  ['cGFzc3dvcmQ=', 'the value, base64'],
  ['70617373776f7264', 'the value, hex'],
  ['web-5f4dcc3b', 'md5 of the value, hex'],
  ['web-5baa61e4', 'sha1 of the value, hex'],
  ['web-5e884898', 'sha256 of the value, hex'],
  ['web-b109f3bb', 'sha512 of the value, hex'],
])('the search finds %s', (text, what) => {
  expect(search([['a name', text]], ['password'])).toContain(`a name has ${what}`);
  expect(search([['a name', text]], ['another one'])).toEqual([]);
});
