import { z } from 'zod';
import { durationMs } from '../../api/duration.ts';
import { own } from '../../lang/expr/values/values.ts';
import { isJson } from '../../lang/template/values/values.ts';
import { fields, flag, optional, text, whole } from '../schema/shapes.ts';
import { post, urlIn } from './request.ts';
import { service } from './service.ts';

/** A bare number is Go's: nanoseconds. */
const wait = text
  .transform((written) => (/^\d+$/.test(written) ? Number(written) / 1e6 : durationMs(written)))
  .refine((ms) => ms !== undefined, 'must be a duration such as 5s')
  .optional();

export const webhook = service({
  settings: fields({
    url: text,
    headers: z.array(fields({ name: text, value: text.default('') })).default([]),
    basicAuth: fields({ username: optional, password: optional }).optional(),
    insecureSkipVerify: flag,
    retryMax: whole.optional(),
    retryWaitMin: wait,
    retryWaitMax: wait,
  }),
  block: z.record(text, fields({ method: optional, path: optional, body: optional })),
  hasBlockPerName: true,
  formats: () => ({ body: 'body', message: 'body' }),
  retries: ({ retryMax, retryWaitMin, retryWaitMax }) => ({
    most: retryMax,
    firstWaitMs: retryWaitMin,
    longestWaitMs: retryWaitMax,
  }),
  async send({ name, settings, message, block }, tools) {
    const { method = 'GET', path, body = message } = own(block, name) ?? {};
    if (!/^(GET|POST|PUT|PATCH|DELETE)$/i.test(method))
      throw new Error('method must be GET, POST, PUT, PATCH or DELETE');
    const headers = {
      ...(isJson(body) && { 'content-type': 'application/json' }),
      ...Object.fromEntries(settings.headers.map((header) => [header.name, header.value])),
    };
    const { basicAuth, insecureSkipVerify: insecure } = settings;
    const request = {
      name: 'the webhook',
      url: urlOf(settings.url, path),
      method: method.toUpperCase(),
      headers,
      body,
    };
    await post({ ...request, insecure, authentication: { basicAuth } }, tools);
  },
});

/** Values in the path must not lead the service's credentials anywhere but below its own URL. */
function urlOf(address: string, path: string | undefined): URL {
  const base = urlIn('url', address);
  if (path === undefined) return base;
  const relative = path.trim().replace(/[\t\r\n]/g, encodeURIComponent);
  const [, pathname = '', query = ''] = /^\/*([^?]*)\??(.*)$/s.exec(relative) ?? [];
  if (/(^|[/\\])(\.|%2e){2}([/\\]|$)/i.test(pathname)) throw new Error('path must not have .. in it');
  const url = new URL(base);
  url.pathname = `${base.pathname.replace(/\/$/, '')}/${pathname}`;
  url.search = [base.search.slice(1), query].filter(Boolean).join('&');
  return url;
}
