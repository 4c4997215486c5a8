// The providers that ask a server. None imports the HTTP client or an SDK, so that lint can load them all.
import type { Metric } from '../../api/analysis.ts';
import type { Problem } from '../../api/problem.ts';
import { providersOf } from '../../core/analysis/limits.ts';
import type { Providers } from '../provider.ts';
import type { Network } from '../source.ts';
import { cloudWatchProvider } from './cloudwatch/provider.ts';
import { datadogProvider } from './datadog/provider.ts';
import { graphiteProvider } from './graphite.ts';
import { influxdbProvider } from './influxdb/provider.ts';
import { kayentaProvider } from './kayenta/provider.ts';
import { newRelicProvider } from './new-relic.ts';
import { prometheusProvider } from './prometheus/provider.ts';
import { skywalkingProvider } from './skywalking.ts';
import { wavefrontProvider } from './wavefront.ts';
import { webProvider } from './web/provider.ts';

export function sourcesOn(http: Network): Providers {
  return {
    prometheus: prometheusProvider(http),
    web: webProvider(http),
    datadog: datadogProvider(http),
    newRelic: newRelicProvider(http),
    cloudWatch: cloudWatchProvider(http),
    graphite: graphiteProvider(http),
    influxdb: influxdbProvider(http),
    wavefront: wavefrontProvider(http),
    skywalking: skywalkingProvider(http),
    kayenta: kayentaProvider(http),
  };
}

const offline = new Map(
  Object.entries(sourcesOn({ env: {}, call: () => Promise.reject(new Error('a check may not use the network')) })),
);

/** The settings with which no controller could take a measurement. The metric must have the right shape. */
export function checkSettings(metric: Metric): Problem[] {
  return providersOf(metric).flatMap((name) => offline.get(name)?.check?.(metric) ?? []);
}
