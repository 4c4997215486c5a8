import { z } from 'zod';
import { flag, intOrString, labelsAndAnnotations, opaque, text, textMap, texts } from './fields.ts';

const address = text("The server's URL. It may hold a user and password, as in `https://me:{{args.password}}@host`.");
const insecure = flag("Skips the check of the server's TLS certificate, and of tokenUrl's.");
const timeoutSeconds = z.int().optional();

const headers = z
  .array(z.object({ key: z.string().describe("The header's name."), value: z.string().describe('Its value.') }))
  .optional()
  .describe('HTTP headers to send. Values are trimmed and sent as UTF-8, and one with a line break inside is refused.');

const authentication = z
  .object({
    basicAuth: z
      .object({ username: text('The user.'), password: text('The password. Pass it as an argument from a Secret.') })
      .optional()
      .describe('Uses HTTP basic authentication.'),
    oauth2: z
      .object({
        tokenUrl: text('Where tokens are issued.'),
        clientId: text("The client's ID."),
        clientSecret: text("The client's secret. Pass it as an argument from a Secret."),
        scopes: texts('The scopes to ask for.'),
      })
      .optional()
      .describe(
        'Uses OAuth 2 client credentials. A token is reused until 10 seconds before it expires, or until it gets a 401.',
      ),
    sigv4: z
      .object({
        region: text("The AWS region. Default: the one in the host's name."),
        profile: text("The AWS profile to sign with. Default: the controller's AWS identity."),
        roleArn: text('A role to assume first.'),
      })
      .optional()
      .describe('Signs requests for Amazon Managed Service for Prometheus. The web provider refuses it.'),
  })
  .optional()
  .describe('How to authenticate: at most one of basicAuth, oauth2 and sigv4.');

const prometheus = z.object({
  address: text("The server's URL, which may have a path. Default: the controller's ARGO_ROLLOUTS_PROMETHEUS_ADDRESS."),
  query: text(
    "The PromQL query. It is sent by POST, and again by GET if that gets 403, 405 or 501. The metric's metadata.ResolvedPrometheusQuery shows it as sent, and a measurement's metadata.warnings has the server's warnings.",
  ),
  rangeQuery: z
    .object({
      start: text('An expression for the start time, such as `now() - duration("5m")`.'),
      end: text('An expression for the end time, such as `now()`.'),
      step: text('The time between samples, such as 1m.'),
    })
    .optional()
    .describe(
      'Queries a range of time in place of an instant. The result is every sample of every series, in one list.',
    ),
  timeout: timeoutSeconds.describe('How many seconds to wait for an answer. Default: 30.'),
  headers,
  authentication,
  insecure,
});

const counters = z.object({
  total: z.string().describe('A series selector for the counters of all requests, with no function or range.'),
  bad: text('A series selector for the counters of bad requests.'),
  good: text('A series selector for the counters of good requests, such as a histogram bucket, in place of bad.'),
});

const compare = z.object({
  prometheus: prometheus.omit({ query: true, rangeQuery: true }).optional().describe('How to reach Prometheus.'),
  canary: counters.describe("The new version's requests."),
  baseline: counters.describe('The requests to compare them with.'),
  alpha: text("The chance of failing a canary that is no worse, shared by the run's comparisons. Default: 5%."),
  beta: text('The chance of passing a canary that is beyond both tolerance and cleanRate. Default: 5%.'),
  tolerance: text(
    "A canary passes once its odds of a bad request are shown to be less than this much above the baseline's. It is at least 10%. Default: 50%.",
  ),
  cleanRate: text(
    'A canary also passes once its share of bad requests is shown to be below this. 0% turns that off. Default: 0.1%.',
  ),
  deadline: text('How much traffic, in time, to look at before the result is Inconclusive. Default: 1h.'),
  lag: text('How long a sample may take to reach Prometheus. Default: 30s.'),
});

const web = z.object({
  url: z.string().describe('The URL to call.'),
  method: text('GET, POST or PUT. Default: GET.'),
  body: text('The request body, as text.'),
  jsonBody: opaque.optional().describe('The request body, as JSON, in place of body. It sets Content-Type.'),
  jsonPath: text(
    "Picks the result out of the response in kubectl's JSONPath, such as `{$.data.ok}`, in up to 1,000 characters. The result is the first match, and no match is an error. Default: the whole response.",
  ),
  timeoutSeconds: timeoutSeconds.describe('How many seconds to wait for an answer. Default: 10.'),
  headers,
  authentication,
  insecure,
});

const job = z.object({
  metadata: labelsAndAnnotations.optional().describe('Labels and annotations for the Job.'),
  spec: opaque.describe('A Job spec: see `kubectl explain job.spec`.'),
});

const datadog = z.object({
  apiVersion: text("Datadog's API: v1 or v2. v1 takes only query. Default: v1."),
  query: text('The one query to run. With v1, the result is the last point with data of its first series.'),
  queries: textMap('With v2, several queries by name, in place of query.'),
  formula: text('With v2, combines the named queries, such as `errors / all`.'),
  aggregator: text(
    'With v2, reduces a series to one value: avg, min, max, sum, last, percentile, mean, l2norm or area. Default: last.',
  ),
  interval: text('How far back to look. Default: 5m.'),
  requestTimeout: text('How long to wait for an answer. Default: 10s.'),
  secretRef: z
    .object({
      name: text("The Secret's name."),
      namespaced: flag("Looks in the run's namespace, not the controller's."),
    })
    .optional()
    .describe(
      "The Secret that holds api-key, app-key and, for a site other than api.datadoghq.com, address. Without it, the controller's DD_API_KEY, DD_APP_KEY and DD_ADDRESS are used if all are set, and otherwise the Secret named datadog in its namespace.",
    ),
});

const period = intOrString.optional().describe('How many seconds each data point covers.');

const cloudWatchMetric = z.object({
  namespace: text("The metric's namespace, such as AWS/ApplicationELB."),
  metricName: text("The metric's name."),
  dimensions: z
    .array(z.object({ name: text("The dimension's name."), value: text('Its value.') }))
    .optional()
    .describe('Narrows the metric down to one series.'),
});

const cloudWatchQuery = z.object({
  id: text('The name by which expressions refer to this query.'),
  label: text('A name for people.'),
  expression: text('Metric math over the other queries, in place of metricStat.'),
  metricStat: z
    .object({
      metric: cloudWatchMetric.optional().describe('The metric to read.'),
      stat: text('The statistic, such as Sum or p99.'),
      unit: text('Reads only data in this unit.'),
      period,
    })
    .optional()
    .describe('One statistic of one metric.'),
  period,
  returnData: flag("Whether this query's data is part of the result."),
});

const cloudWatch = z.object({
  metricDataQueries: z
    .array(cloudWatchQuery)
    .describe(
      "The queries for GetMetricData. Up to ten pages are joined. A series that is Forbidden or has an InternalError is an error, and one with PartialData is judged. A measurement's metadata.messages has the codes of CloudWatch's messages.",
    ),
  interval: text('How far back to look. Default: 5m.'),
});

const kayentaScope = z.object({
  scope: z.string().describe('Selects the series in the metric store.'),
  region: z.string().describe('The region to read from.'),
  step: z.int().describe('The seconds between samples.'),
  start: text('When the data starts. Default: one interval ago, or with lookback when the run began.'),
  end: text('When the data ends. Default: now.'),
});

const kayenta = z.object({
  address: z.string().describe("Kayenta's URL. It may hold a user and password."),
  application: z.string().describe('The application under test.'),
  canaryConfigName: z.string().describe('The canary configuration to judge by.'),
  configurationAccountName: z.string().describe('The account that holds that configuration.'),
  metricsAccountName: z.string().describe('The account that supplies metrics.'),
  storageAccountName: z.string().describe('The account that stores results.'),
  lookback: flag("Where a scope has no start, judges from the start of the run, not the metric's last interval."),
  threshold: z
    .object({
      pass: z.int().describe('The lowest score that succeeds.'),
      marginal: z.int().describe('The lowest score that is inconclusive, not failed.'),
    })
    .describe("What the score means. The metric's conditions have no effect."),
  scopes: z
    .array(
      z.object({
        name: z.string().describe("The scope's name in the canary configuration."),
        controlScope: kayentaScope.describe("The baseline's data."),
        experimentScope: kayentaScope.describe("The canary's data."),
      }),
    )
    .describe('What to compare.'),
});

export const metricProvider = z.object({
  prometheus: prometheus
    .optional()
    .describe(
      'Runs a PromQL query. NaN and infinities stay as they are, and a string or a native histogram is an error.',
    ),
  compare: compare
    .optional()
    .describe('Compares a canary with its baseline, by a sequential test on counts from Prometheus. Serin only.'),
  web: web.optional().describe('Calls a URL. Any status but 2xx is an error.'),
  job: job.optional().describe('Runs a Job, and succeeds if it does.'),
  datadog: datadog.optional().describe('Queries Datadog.'),
  cloudWatch: cloudWatch
    .optional()
    .describe(
      'Queries Amazon CloudWatch. The controller needs AWS_REGION, and an identity that may call cloudwatch:GetMetricData. Only AWS_ENDPOINT_URL_CLOUDWATCH chooses another endpoint, such as a FIPS one.',
    ),
  kayenta: kayenta
    .optional()
    .describe(
      'Has Kayenta compare a canary with a baseline. Set initialDelay, so that the first measurement has data. A measurement is polled every 15 seconds for up to an hour, and a restarted controller goes on from its metadata.canaryExecutionId.',
    ),
  newRelic: z
    .object({
      query: z
        .string()
        .describe("The NRQL query to run. The metric's metadata.ResolvedNewRelicQuery shows it as sent."),
      profile: text(
        "The Secret in the controller's namespace that holds personal-api-key (a user key) and account-id. It may also hold region (us unless it says eu, jp, gov, fedramp or staging), or base-url-nerdgraph for another URL. Default: newrelic.",
      ),
      timeout: timeoutSeconds.describe('How many seconds the query may run. The reply may take 10 more. Default: 5.'),
    })
    .optional()
    .describe('Queries New Relic.'),
  graphite: z
    .object({
      address,
      query: text(
        'The text after `/render?`, such as `target=shop.failed&from=-5min`. All white space is removed, so write a space as %20, and a plus as %2B. Without from, Graphite looks back 24 hours.',
      ),
    })
    .optional()
    .describe('Queries Graphite.'),
  influxdb: z
    .object({
      profile: text(
        "The Secret in the controller's namespace that holds address, authToken and org. Default: influxdb.",
      ),
      query: text('The Flux query to run.'),
    })
    .optional()
    .describe('Runs a Flux query on InfluxDB 2.'),
  wavefront: z
    .object({
      address: text(
        "The instance's host name, such as example.wavefront.com, which is reached by HTTPS. The Secret wavefront-api-tokens in the controller's namespace holds its token, under that name as the key.",
      ),
      query: text('The query to run. Each series gives its point nearest to the present.'),
    })
    .optional()
    .describe(
      "Queries Wavefront. A measurement's value shows two decimals, while conditions see them all. Its metadata has the points' timestamps, their drift from the present in seconds, and any warnings.",
    ),
  skywalking: z
    .object({
      address,
      query: text(
        "The GraphQL query to run. Its variable $duration is the last interval, by the minute, in the server's time zone.",
      ),
      interval: text('How far back to look, such as 3m. It is required.'),
    })
    .optional()
    .describe('Queries Apache SkyWalking.'),
  plugin: opaque
    .optional()
    .describe('Settings for a metric plugin, under its name. The controller must have that plugin.'),
});
