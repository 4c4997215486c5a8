// A controller restarts the steps when their hash changes, so Serin's must equal Argo Rollouts' for either to take over
// from the other. That fixes the order of the fields below and which are written when empty. Serin's own fields are
// missing on purpose, since Argo Rollouts never sees them. The exception is `nodeSelector`, which only a DaemonSet's steps have.
import { always, type Encoder, json, map, omitEmpty, slice, struct } from './go-json.ts';
import { safeHash } from './hash.ts';
import type { CanaryStep } from './rollout.ts';

const name = always('');
const optional = omitEmpty();
const listOf = (fields: Record<string, Encoder>): Encoder => omitEmpty(slice(struct(fields)));

const metadata = struct({ labels: optional, annotations: optional });
const stringMatch = struct({ exact: optional, prefix: optional, regex: optional });
const dryRun = listOf({ metricName: name });
const args = listOf({
  name,
  value: optional,
  valueFrom: struct({ podTemplateHashValue: json, fieldRef: struct({ fieldPath: name }) }),
});

const experimentTemplate = struct({
  name,
  specRef: name,
  replicas: json,
  metadata: always({}, metadata),
  selector: struct({
    matchLabels: optional,
    matchExpressions: listOf({ key: name, operator: name, values: optional }),
  }),
  weight: json,
  service: struct({ name: optional }),
});

const stepList = listOf({
  setWeight: json,
  pause: struct({ duration: json }),
  experiment: struct({
    templates: always(null, slice(experimentTemplate)),
    duration: optional,
    analyses: listOf({ name, templateName: name, clusterScope: json, args, requiredForCompletion: optional }),
    dryRun,
    analysisRunMetadata: always({}, metadata),
    scaleDownDelaySeconds: json,
  }),
  analysis: struct({
    templates: listOf({ templateName: name, clusterScope: json }),
    args,
    dryRun,
    measurementRetention: listOf({ metricName: name, limit: always(0) }),
    analysisRunMetadata: metadata,
  }),
  setCanaryScale: struct({ weight: json, replicas: json, matchTrafficWeight: optional }),
  setHeaderRoute: struct({
    name: optional,
    match: listOf({ headerName: name, headerValue: always(null, stringMatch) }),
  }),
  setMirrorRoute: struct({
    name,
    match: listOf({ method: stringMatch, path: stringMatch, headers: omitEmpty(map(stringMatch)) }),
    percentage: json,
  }),
  plugin: struct({ name, config: json }),
  nodeSelector: optional,
});

/** The value of `status.currentStepHash`. An empty list of steps hashes as no list does. */
export function stepHash(steps: readonly CanaryStep[] | undefined): string {
  return safeHash(stepList(steps) ?? 'null');
}
