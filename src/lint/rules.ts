import type { Problem } from '../api/problem.ts';
import type { Manifest } from '../manifests/manifests.ts';
import type { Place } from '../manifests/source.ts';

export type Severity = 'error' | 'warning';

/** Scripts and `--ignore` depend on these names, so none may change. */
export const RULES = {
  'unreadable-file': ['error', 'A file is missing, may not be read, or is not UTF-8.'],
  'invalid-yaml': ['error', 'A document is not YAML or JSON that kubectl can read.'],
  'duplicate-key': ['error', 'A mapping has the same key twice.'],
  'unrendered-template': ['error', 'A file is a Helm template, not a manifest.'],
  'input-limit': ['error', 'A file is too large, is nested too deep, or has runaway aliases.'],
  'unknown-kind': ['error', 'The kind or apiVersion is missing or misspelt.'],
  'unknown-field': ['error', 'A field does not exist.'],
  'misplaced-field': ['error', 'A field belongs somewhere else.'],
  'invalid-spec': ['error', 'The API server or the controller would refuse a value.'],
  'invalid-condition': ['error', 'A successCondition or failureCondition cannot be evaluated.'],
  'unusable-object': ['error', 'A Service, route or workload in the files does not fit the Rollout that names it.'],
  'invalid-annotation': ['error', 'A serin.dev annotation is malformed, misspelt or misplaced.'],
  'rollout-conflict': ['error', 'Two Rollouts release one workload, or one has the name that an annotation needs.'],
  'unsupported-feature': ['error', 'Argo Rollouts has this feature, and Serin does not.'],
  'lint-failure': ['error', 'Lint itself failed on an object.'],
  'share-far-from-weight': ['warning', 'Without a router, the pod counts give a share far from the weight.'],
  'single-pod': ['warning', 'A router sends a share of the traffic to a side that has one pod.'],
  'pin-too-small': ['warning', 'setCanaryScale holds the canary below the pods that its weight needs.'],
  'ignored-cap': ['warning', 'maxSurge is set on a routed canary without dynamicStableScale.'],
  'stable-only-rule': ['warning', 'A rule leads only to the stable, so dynamicStableScale cannot shrink it.'],
  'no-effect': ['warning', 'A field has no effect with these settings.'],
  'autoscaler-conflict': ['warning', "No choice of pods, or not the one made, suits all of an autoscaler's metrics."],
  'autoscaler-target': ['warning', 'An autoscaler targets a Rollout or a workload whose replicas do not count.'],
  'ignored-annotation': ['warning', 'The annotation serin.dev/canary has no effect where it is.'],
  'possible-conflict': ['warning', 'Two files of a folder have Rollouts that conflict if both are applied.'],
  'helm-name-clash': ['warning', "A chart's Rollout has the name of the one that Serin makes for an annotation."],
  'helm-cannot-wait': ['warning', "A chart's Rollout has a status that Helm 4 and Flux cannot read."],
  'wrong-hash-label': ['warning', 'A query or a pod template relies on a label that pods lack in place.'],
  'contested-update-strategy': [
    'warning',
    'A StatefulSet or DaemonSet states an update strategy that Serin writes over.',
  ],
  'unusable-budget': ['warning', "A budget over a DaemonSet's pods has a limit that Kubernetes cannot work out."],
  'budget-blocks-eviction': ['warning', "A budget allows no eviction of a StatefulSet's or DaemonSet's pods."],
  'unmatched-node-selector': ['warning', 'A step chooses nodes on which the DaemonSet does not run.'],
  'checksum-without-snapshot': ['warning', 'A checksum annotation is over a ConfigMap that is not snapshotted.'],
  'checksum-over-secret': ['warning', 'A checksum annotation gives away a digest of a Secret that is snapshotted.'],
  'snapshot-stops-reload': ['warning', 'A mounted file no longer reloads, since its object is snapshotted.'],
  'unmatched-override': ['warning', 'spec.config.overrides names an object that the pod template does not.'],
  'ended-freeze': ['warning', "A policy's freeze has ended."],
  'avoidable-policy': [
    'warning',
    "A policy with freezes or approval selects by labels that a Rollout's author chooses.",
  ],
  'open-group': ['warning', 'A policy lets every user, or service accounts, approve or override.'],
  'bound-by-policy': ['warning', 'A policy in the files holds the updates of this object, or gives it a strategy.'],
  'skipped-by-policy': ['warning', "A policy's strategy is meant for a Deployment that cannot have it."],
  'ignored-opt-out': ['warning', "The label serin.dev/opt-out does not leave a Deployment out of a policy's strategy."],
  'unreachable-limit': ['warning', 'A metric ends before it can pass its failureLimit or inconclusiveLimit.'],
  'endless-analysis': ['warning', 'An update waits for a metric that has an interval and no count.'],
  'measures-stable': ['warning', 'An analysis names the canary or preview Service while that selects the stable.'],
  'vector-comparison': ['warning', 'A condition compares a Prometheus vector with a number.'],
  'undeclared-argument': ['warning', 'An argument is used or passed, but no template declares it.'],
  'missing-address': ['warning', 'A Prometheus metric has no address.'],
  'needs-plugin': ['warning', 'A router, metric or step needs a plugin, which the controller may not have.'],
  'unknown-setting': ['warning', "A built-in plugin's settings have a key that is passed over."],
  'unknown-pod-field': ['warning', 'A pod or Job has a field that lint does not know, and that resembles no other.'],
  'merge-order': ['warning', 'A merge key replaces a value that is written above it.'],
} as const satisfies Record<string, readonly [Severity, string]>;

export type Rule = keyof typeof RULES;

/** What a check has to say about a field. The message gives the cause and then the fix. */
export interface Remark extends Problem {
  rule: Rule;
  /** Where the field is, if not in the object that was checked. */
  manifest?: Manifest;
}

export interface Finding extends Place {
  severity: Severity;
  rule: Rule;
  message: string;
}

export function remark(rule: Rule, path: Problem['path'], message: string): Remark {
  return { rule, path, message };
}

/** A problem that one of the controller's checks found. */
export function refusal({ path, message }: Problem): Remark {
  if (message.startsWith('is not supported by')) return remark('unsupported-feature', path, message);
  return remark(
    /^(?:success|failure)Condition$/.test(String(path.at(-1))) ? 'invalid-condition' : 'invalid-spec',
    path,
    message,
  );
}
