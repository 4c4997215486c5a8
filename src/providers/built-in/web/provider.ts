import { type Problems, problem } from '../../../api/checks/problems.ts';
import { quoted } from '../../../api/words.ts';
import { SafeError } from '../../../core/analysis/safe-error.ts';
import { isSet } from '../../../http/authentication.ts';
import type { Call } from '../../../http/client.ts';
import { headersFrom, isSuccess, refusal, serverAt } from '../../../http/message.ts';
import { documentIn } from '../../document.ts';
import type { Provider } from '../../provider.ts';
import { checkUrl, type Network, type SettingsOf, source } from '../../source.ts';
import { compileJsonPath } from './json-path.ts';

type WebSettings = SettingsOf<'web'>;

const METHODS = ['GET', 'POST', 'PUT'];
const DEFAULT_TIMEOUT_SECONDS = 10;
const DOT_IN_QUOTES = /\[['"][^'"\\]*\./;

export function webProvider(http: Network): Provider {
  return source('web', check, async (web, _, tools) => {
    const reply = await http.call(callFor(web), tools);
    if (!isSuccess(reply)) throw refusal(reply);
    const document = documentIn(reply);
    if (document === undefined) {
      if (web.jsonPath)
        throw new SafeError(`${reply.from} sent a reply that is not JSON; to judge its text, remove jsonPath`);
      return { type: 'result', result: reply.text, value: reply.text };
    }
    const result = web.jsonPath ? compileJsonPath(web.jsonPath)(document) : document;
    if (result === undefined) {
      const fix = DOT_IN_QUOTES.test(web.jsonPath ?? '')
        ? "; a dot in a member's name is written \\., even between quotes"
        : '';
      throw new SafeError(`jsonPath ${web.jsonPath} matches nothing in the reply${fix}`);
    }
    return { type: 'result', result, value: JSON.stringify(result) };
  });
}

function* check({ url, method: written, body, jsonBody, jsonPath, authentication }: WebSettings): Problems {
  yield* checkUrl('url', url);
  const method = written || 'GET';
  if (!METHODS.includes(method)) yield problem(['method'], `is ${quoted(method)}; use GET, POST or PUT`);
  if (body && jsonBody) yield problem([], 'has both body and jsonBody; keep one');
  if ((body || jsonBody) && method === 'GET') {
    yield problem([body ? 'body' : 'jsonBody'], 'is set, but a GET has no body; set method to POST or PUT');
  }
  if (isSet(authentication?.sigv4)) yield problem(['authentication', 'sigv4'], 'is only for Prometheus; remove it');
  try {
    if (jsonPath) compileJsonPath(jsonPath);
  } catch (error) {
    yield problem(['jsonPath'], (error as Error).message);
  }
}

function callFor(web: WebSettings): Call {
  const { url, timeoutSeconds = 0, authentication, insecure } = web;
  const method = web.method || 'GET';
  const json = web.jsonBody == null ? undefined : JSON.stringify(web.jsonBody);
  const body = web.body || json;
  const headers = { ...headersFrom(web.headers), ...(json && { 'content-type': 'application/json' }) };
  const timeoutMs = (timeoutSeconds > 0 ? timeoutSeconds : DEFAULT_TIMEOUT_SECONDS) * 1000;
  return { ...serverAt('the server', 'web.url', url), method, headers, body, timeoutMs, authentication, insecure };
}
