// Which Secrets in the controller's namespace a metric may use. Any namespace can name one, so its owner must have meant it for that.
import type { Metric } from '../../api/analysis.ts';

/** By provider, the names that Argo Rollouts documents. Whoever creates one of these means it as a profile. */
export const DEFAULT_PROFILES = {
  datadog: 'datadog',
  newRelic: 'newrelic',
  influxdb: 'influxdb',
  wavefront: 'wavefront-api-tokens',
} as const;

/** The label that the Secret must have, with the value `true`. Undefined for the provider's default, which needs none. */
export function profileLabel(provider: string, secret: string): string | undefined {
  const isDefault = Object.entries(DEFAULT_PROFILES).some(([owner, name]) => owner === provider && name === secret);
  return isDefault ? undefined : `profile.serin.dev/${provider}`;
}

/** The Secret in the controller's namespace that a built-in provider's settings name, if they name one. */
export function profileNamedBy({ provider }: Metric): { provider: string; secret: string } | undefined {
  const { datadog, newRelic, influxdb } = provider;
  const named = {
    datadog: datadog?.secretRef?.namespaced ? undefined : datadog?.secretRef?.name,
    newRelic: newRelic?.profile,
    influxdb: influxdb?.profile,
  };
  return Object.entries(named).flatMap(([provider, secret]) => (secret ? { provider, secret } : []))[0];
}
