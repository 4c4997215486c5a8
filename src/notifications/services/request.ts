// How services use the providers' HTTP client.
import { z } from 'zod';
import { SafeError, safeMessageOf } from '../../core/analysis/safe-error.ts';
import type { Call } from '../../http/client.ts';
import { headersFrom, isSuccess, type Reply, refusal, serverAt } from '../../http/message.ts';
import { SEE_THE_REPLY, Setback, TIMEOUT_MS, type Tools } from './service.ts';

export const objects = z.array(z.record(z.string(), z.unknown()));

export interface Exchange extends Partial<Pick<Call, 'method' | 'body' | 'insecure' | 'authentication' | 'timeoutMs'>> {
  /** What messages call the server. Never its address, since they go into events in other people's namespaces. */
  name: string;
  url: URL;
  headers?: Record<string, string>;
  json?: unknown;
}

export function urlIn(setting: string, address: string): URL {
  return serverAt('', setting, address).url;
}

/** A reply of any status. A POST unless it says otherwise. */
export async function exchange({ json, headers = {}, ...request }: Exchange, tools: Tools): Promise<Reply> {
  const all = { ...(json !== undefined && { 'content-type': 'application/json; charset=utf-8' }), ...headers };
  const checked = headersFrom(Object.entries(all).map(([key, value]) => ({ key, value })));
  const call = { method: 'POST', timeoutMs: TIMEOUT_MS, body: JSON.stringify(json), ...request, headers: checked };
  // Servers echo the path and the query alone, and a webhook's are its credential.
  const { pathname, searchParams } = request.url;
  for (const part of [...pathname.split('/'), ...searchParams.values()]) if (part.length >= 16) tools.conceal(part);
  try {
    return await tools.http.call(call, tools);
  } catch (error) {
    const safeMessage = safeMessageOf(error) ?? `the request to ${request.name} failed`;
    throw new Setback(new SafeError(safeMessage, (error as Error).message));
  }
}

/** Its safe message has only the status and a fix. */
export function refusalIn(reply: Reply, fix = fixFor(reply.status)): SafeError {
  return new SafeError(`${reply.from} answered ${reply.status}; ${fix}`, refusal(reply, reply.text).message);
}

function fixFor(status: number): string {
  if (status === 401 || status === 403) return 'check the credentials';
  if (status === 404 || status === 410) return 'check the address and the recipient';
  if (status === 405) return 'check the method';
  if (status === 413) return 'shorten the message';
  if (status === 429) return 'send fewer notifications';
  return status >= 500 ? "see the server's log" : `check the template, and ${SEE_THE_REPLY}`;
}

/** Throws unless the reply is a success. */
export function accepted(reply: Reply): Reply {
  if (isSuccess(reply)) return reply;
  const error = refusalIn(reply);
  if (reply.status < 500 && reply.status !== 429 && reply.status !== 408) throw error;
  throw new Setback(error, Number(reply.headers['retry-after']) * 1000 || 0);
}

export async function post(request: Exchange, tools: Tools): Promise<Reply> {
  return accepted(await exchange(request, tools));
}
