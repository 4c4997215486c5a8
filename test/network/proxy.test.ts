// Nothing is sent. Each expectation is the choice of Go's golang.org/x/net/http/httpproxy for the same variables.
import { expect, test } from 'vitest';
import { proxyFor } from '../../src/network/proxy.ts';

test.each([
  ['http://a.test', { HTTP_PROXY: 'proxy.test:3128' }, 'http://proxy.test:3128/'],
  ['https://a.test', { https_proxy: 'http://proxy.test' }, 'http://proxy.test/'],
  ['https://a.test', { HTTPS_PROXY: 'http://upper.test', https_proxy: 'http://lower.test' }, 'http://upper.test/'],
  ['https://a.test', { HTTPS_PROXY: 'socks5h://proxy.test:1080' }, 'socks5://proxy.test:1080'],
  ['https://a.test', { HTTPS_PROXY: 'http://proxy.test', no_proxy: 'a.test' }, undefined],
  ['https://a.test', { HTTP_PROXY: 'http://proxy.test' }, undefined],
])('%s with %j goes by %s', (url, env, href) => {
  expect(proxyFor(env, new URL(url))?.url.href).toBe(href);
});

test.each([
  ['localhost:9090', '', 'directly'],
  ['127.8.0.1', '', 'directly'],
  ['[::1]:9090', '', 'directly'],
  ['a.test', 'b.test, *', 'directly'],
  ['a.test', 'A.TEST', 'directly'],
  ['b.a.test', 'a.test', 'directly'],
  ['ba.test', 'a.test', 'by proxy'],
  ['b.a.test', '.a.test', 'directly'],
  ['b.a.test', '*.a.test', 'directly'],
  ['a.test', '.a.test', 'by proxy'],
  ['a.test', '*.a.test', 'by proxy'],
  ['a.test', 'a.test:443', 'directly'],
  ['a.test:6443', 'a.test:443', 'by proxy'],
  ['a.test', 'https://a.test', 'by proxy'],
  ['a.test', 'a.test b.test', 'by proxy'],
  ['a.test', ',,:443', 'by proxy'],
  ['bücher.test', 'bücher.test', 'directly'],
  ['192.0.2.7', '.svc, 192.0.2.0/24', 'directly'],
  ['192.0.2.7', '192.0.2.99/24', 'directly'],
  ['192.0.2.7', '192.0.2.8', 'by proxy'],
  ['192.0.2.7', '192.0.2.7:443', 'directly'],
  ['192.0.2.7:6443', '192.0.2.7:443', 'by proxy'],
  ['192.0.2.7', '.2.7', 'by proxy'],
  ['192.0.2.7', '::/0', 'by proxy'],
  ['a.test', '0.0.0.0/0', 'by proxy'],
  ['[2001:db8::1]', '2001:db8::/32', 'directly'],
  ['[2001:db8::1]', '2001:DB8:0::1', 'directly'],
  ['[2001:db8::1]:6443', '[2001:db8::1]:6443', 'directly'],
  ['[2001:db8::1]', '[2001:db8::1]:6443', 'by proxy'],
])('https://%s with NO_PROXY=%j is reached %s', (host, NO_PROXY, way) => {
  const proxy = proxyFor({ HTTPS_PROXY: 'proxy.test', NO_PROXY }, new URL(`https://${host}`));
  expect(proxy ? 'by proxy' : 'directly').toBe(way);
});

test('a malformed proxy is named without its password', () => {
  expect(() => proxyFor({ https_proxy: 'ftp://me:sesame@proxy.test' }, new URL('https://a.test'))).toThrow(
    /^https_proxy must be a URL that starts with http:\/\/ or https:\/\/ or socks5:\/\/\.$/,
  );
});
