// Requests to GitHub's REST API, and what its refusals mean.
import type { z } from 'zod';
import { endpoint, isSuccess, type Reply } from '../../http/message.ts';
import { fields, flag, optional, text } from '../schema/shapes.ts';
import { accepted, exchange, refusalIn, urlIn } from './request.ts';
import { Setback, type Tools } from './service.ts';

export const settings = fields({
  appID: text,
  installationID: text,
  privateKey: text,
  enterpriseBaseURL: optional,
  insecureSkipVerify: flag,
});

export type Settings = z.output<typeof settings>;

/** A POST if it has `json`, and otherwise a GET. */
export interface Operation {
  path: string;
  query?: Record<string, string>;
  json?: object;
  /** By status. */
  fixes: Record<number, string>;
}

const GITHUB = 'https://api.github.com';
/** What GitHub asks of a client that met a rate limit and was given no time. */
const RATE_LIMIT_WAIT_MS = 60_000;

/** A reply of any status. */
export function ask({ path, query, json }: Operation, token: string, settings: Settings, tools: Tools): Promise<Reply> {
  const url = endpoint(urlIn('enterpriseBaseURL', settings.enterpriseBaseURL || GITHUB), path, query);
  const headers = { accept: 'application/vnd.github+json', authorization: `Bearer ${token}` };
  const method = json ? 'POST' : 'GET';
  return exchange({ name: 'GitHub', method, url, headers, json, insecure: settings.insecureSkipVerify }, tools);
}

/** Throws unless the operation was done. Only a 201 says that of a POST: after a 202 or a redirect, nothing was created. */
export function done({ json, fixes }: Operation, reply: Reply, { clock }: Tools): Reply {
  if (reply.status === (json ? 201 : 200)) return reply;
  const waitMs = rateLimitWaitMs(reply, clock.now());
  if (waitMs !== undefined) throw new Setback(refusalIn(reply, 'send fewer notifications through this app'), waitMs);
  const fix = fixes[reply.status];
  if (fix || isSuccess(reply)) throw refusalIn(reply, fix ?? 'it created nothing, so check enterpriseBaseURL');
  return accepted(reply);
}

/** A rate limit may come as a 403, which otherwise means a missing permission. */
function rateLimitWaitMs({ status, headers, text }: Reply, now: number): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const askedMs = Number(headers['retry-after']) * 1000;
  if (askedMs > 0) return askedMs;
  if (headers['x-ratelimit-remaining'] === '0')
    return Math.max(Number(headers['x-ratelimit-reset']) * 1000 - now, 0) || RATE_LIMIT_WAIT_MS;
  return status === 429 || /rate limit/i.test(text) ? RATE_LIMIT_WAIT_MS : undefined;
}
