// CloudWatch's GetMetricData in AWS's JSON protocol, which needs a signature and no client library.

import { z } from 'zod';
import { durationMs } from '../../../api/duration.ts';
import { oneOf, SafeError } from '../../../core/analysis/safe-error.ts';
import type { Call } from '../../../http/client.ts';
import { isSuccess, jsonOf, type Reply, read, refusal, serverAt } from '../../../http/message.ts';
import { AWS_ERRORS } from '../../../http/sigv4.ts';
import type { Environment } from '../../../network/proxy.ts';
import type { Provider } from '../../provider.ts';
import { awaitReset, BACK_OFF_SECONDS } from '../../rate-limit.ts';
import { type Network, source } from '../../source.ts';
import { checkCloudWatch, inAwsSpelling } from './queries.ts';
import { observationOf, type Page, page } from './results.ts';

const HEADERS = {
  'content-type': 'application/x-amz-json-1.0',
  'x-amz-target': 'GraniteServiceVersion20100801.GetMetricData',
};
const TIMEOUT_MS = 30_000;
const MOST_PAGES = 10;
const RATE = { vendor: 'AWS', name: 'the rate limit on GetMetricData', seconds: BACK_OFF_SECONDS };

const failure = z.object({ __type: z.string(), message: z.string().optional(), Message: z.string().optional() });

export function cloudWatchProvider(http: Network): Provider {
  return source('cloudWatch', checkCloudWatch, async ({ interval, metricDataQueries }, { pending }, tools) => {
    const call = callFor(http.env);
    const EndTime = Math.floor(tools.clock.now() / 1000);
    const StartTime = EndTime - Math.ceil((durationMs(interval || '5m') ?? 0) / 1000);
    const question = { StartTime, EndTime, MetricDataQueries: metricDataQueries.map(inAwsSpelling) };
    const pages: Page[] = [];
    do {
      if (pages.length === MOST_PAGES)
        throw new SafeError(`${call.name} has over ${MOST_PAGES} pages of data; ask for less`);
      const body = JSON.stringify({ ...question, NextToken: pages.at(-1)?.NextToken });
      const reply = await http.call({ ...call, body }, tools);
      if (!isSuccess(reply)) {
        const { code, reason } = failureIn(reply);
        if (reply.status !== 429 && !code.startsWith('Throttling'))
          throw refusal(reply, reason, '', oneOf(AWS_ERRORS, code));
        return awaitReset(reply, RATE, pending, tools.clock.now());
      }
      pages.push(read(reply, page));
    } while (pages.at(-1)?.NextToken);
    return observationOf(
      pages,
      metricDataQueries.flatMap(({ id }) => id ?? []),
    );
  });
}

/** By the variables that AWS's SDKs read. */
export function callFor(env: Environment): Call {
  const region = (env.AWS_REGION || env.AWS_DEFAULT_REGION)?.trim() ?? '';
  if (!/^[a-z\d-]+$/.test(region))
    throw new SafeError("CloudWatch needs the controller's AWS_REGION, such as us-east-1");
  const regional = `https://monitoring.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  const address = env.AWS_ENDPOINT_URL_CLOUDWATCH || env.AWS_ENDPOINT_URL || regional;
  const server = serverAt('CloudWatch', 'AWS_ENDPOINT_URL_CLOUDWATCH or AWS_ENDPOINT_URL', address);
  const signed = { awsService: 'monitoring', authentication: { sigv4: { region } } };
  return { ...server, ...signed, method: 'POST', headers: HEADERS, timeoutMs: TIMEOUT_MS };
}

/** Of a signature error only the code, since its text repeats the request. */
function failureIn(reply: Reply): { code: string; reason: string } {
  const { __type = '', Message, message = Message } = failure.safeParse(jsonOf(reply)).data ?? {};
  const code = __type.replace(/^.*#/, '');
  return { code, reason: message && !code.includes('Signature') ? `${code}: ${message}` : code };
}
