import { z } from 'zod';
import { type Problems, problem } from '../../../api/checks/problems.ts';
import { durationMs } from '../../../api/duration.ts';
import type { Call } from '../../../http/client.ts';
import {
  endpoint,
  FIRST_FAULT_ONLY,
  headersFrom,
  isSuccess,
  jsonOf,
  type Reply,
  refusal,
  serverAt,
} from '../../../http/message.ts';
import type { Provider } from '../../provider.ts';
import { awaitReset, type RateLimit } from '../../rate-limit.ts';
import { checkDuration, type Network, source } from '../../source.ts';
import { type Account, findAccount } from './account.ts';
import { checkQuestion, type DatadogSettings, type Question, questionFor } from './api.ts';

const failure = z.object({ errors: z.array(z.string()) });

export function datadogProvider(http: Network): Provider {
  return source('datadog', check, async (datadog, { pending }, tools) => {
    const to = Math.floor(tools.clock.now() / 1000);
    const from = to - Math.ceil((durationMs(datadog.interval || '5m') ?? 0) / 1000);
    const timeoutMs = durationMs(datadog.requestTimeout || '10s') ?? 0;
    const question = questionFor(datadog, { from, to });
    const account = await findAccount(datadog.secretRef ?? {}, http.env, tools);
    const reply = await http.call(callFor(question, account, timeoutMs), tools);
    if (reply.status === 429) return awaitReset(reply, limitIn(reply), pending, tools.clock.now());
    if (!isSuccess(reply))
      throw refusal(reply, failure.safeParse(jsonOf(reply), FIRST_FAULT_ONLY).data?.errors.join('; '));
    return question.observe(reply);
  });
}

function* check(datadog: DatadogSettings): Problems {
  const { interval, requestTimeout, secretRef } = datadog;
  yield* checkQuestion(datadog);
  yield* checkDuration('interval', interval);
  yield* checkDuration('requestTimeout', requestTimeout);
  if (secretRef?.namespaced && !secretRef.name) yield problem(['secretRef'], 'is namespaced but has no name; add one');
}

function callFor({ path, parameters, body }: Question, { address, apiKey, appKey }: Account, timeoutMs: number): Call {
  const { name, url } = serverAt('Datadog', "Datadog's address", address);
  const headers = headersFrom([
    { key: 'DD-API-KEY', value: apiKey },
    { key: 'DD-APPLICATION-KEY', value: appKey },
    { key: 'Content-Type', value: 'application/json' },
  ]);
  const method = body ? 'POST' : 'GET';
  return { name, url: endpoint(url, path, parameters), method, headers, body: body && JSON.stringify(body), timeoutMs };
}

function limitIn({ headers }: Reply): RateLimit {
  return { vendor: 'Datadog', name: 'the rate limit on queries', seconds: Number(headers['x-ratelimit-reset']) };
}
