import type { Problem } from '../api/problem.ts';
import type { Manifest } from '../manifests/manifests.ts';
import type { Place } from '../manifests/source.ts';

export type Severity = 'error' | 'warning';

/** Scripts and `--ignore` depend on these names, so none may change. Each description says what is found, and what to do. */
export const RULES = {
  'unreadable-file': [
    'error',
    'A file is missing, may not be read, or is not text. Check its path and permissions, and save it as UTF-8.',
  ],
  'empty-input': [
    'error',
    'Standard input or a pipe holds no object, or all the files are empty. Check whether the command that rendered the manifests has failed.',
  ],
  'invalid-yaml': [
    'error',
    'A document is not YAML or JSON that kubectl can read, or was pasted with a code fence or no-break spaces. Mend it at the place shown. In a Secret only the line is shown.',
  ],
  'duplicate-key': [
    'error',
    'A mapping has the same key twice, and kubectl would silently drop the first. Remove one, or put `---` between two objects.',
  ],
  'unrendered-template': ['error', 'A file is a Helm template and not a manifest. Lint the output of `helm template`.'],
  'input-limit': [
    'error',
    'A file is over 8 MiB, has over 1,000,000 YAML tokens, is nested over 100 levels deep, or has aliases that stand for over 100,000 values. Pass only the Rollouts and their objects.',
  ],
  'unknown-kind': ['error', 'The `kind` or `apiVersion` is missing or misspelt. Write the one that the message names.'],
  'unknown-field': [
    'error',
    'A field does not exist, so an API server would drop or refuse it. Correct its spelling, or remove it.',
  ],
  'misplaced-field': ['error', 'A field exists, but somewhere else. Move it to the place that the message names.'],
  'invalid-spec': [
    'error',
    'The API server or the controller would refuse a value, a required field is missing, or an analysis could not start with the templates in the files. The message says what to change.',
  ],
  'invalid-condition': [
    'error',
    'A `successCondition` or `failureCondition` cannot be evaluated. Correct its syntax, or the name that it uses.',
  ],
  'unusable-object': [
    'error',
    'A Service would not select the pods or is named by two Rollouts of one file, a route does not lead to the Services, or a workload has a bad template. Make the object and the Rollout agree.',
  ],
  'invalid-annotation': [
    'error',
    'The annotation `serin.dev/canary` or `serin.dev/status-format` is malformed, misspelt, or in the labels or the pod template. Correct it, in the `metadata.annotations` of the object itself.',
  ],
  'rollout-conflict': [
    'error',
    "In one file, two Rollouts release one workload, or the name that an annotated workload's Rollout needs is taken. Remove or rename one.",
  ],
  'unsupported-feature': [
    'error',
    'The Rollout uses App Mesh, which Argo Rollouts supports and Serin does not. Use another router.',
  ],
  'lint-failure': ['error', 'A fault in Serin stopped the checks of one object. Please report it.'],
  'share-far-from-weight': [
    'warning',
    'Without a router, the pod counts give a share that is 10 points or more from the weight, or at least double it and 3 points more. For example, `setWeight: 1` at 3 replicas gives 25%. Add `trafficRouting`, or run more pods.',
  ],
  'single-pod': [
    'warning',
    'A router sends traffic to a canary or a stable that has one pod, so those requests fail while it is down. Set `minPodsPerReplicaSet` to 2, or to 1 to accept that.',
  ],
  'pin-too-small': [
    'warning',
    'A `setCanaryScale` step leaves each canary pod with 1.2 times the usual load or more. Set `matchTrafficWeight: true` before the weight rises.',
  ],
  'ignored-cap': [
    'warning',
    'Behind a router, `maxSurge` is ignored and up to twice the replicas run. Set `dynamicStableScale: true` to make it count, or remove it.',
  ],
  'stable-only-rule': [
    'warning',
    "A route's rule leads only to the stable, which therefore keeps all its pods in spite of `dynamicStableScale`. List both the stable and the canary in the rule.",
  ],
  'no-effect': [
    'warning',
    'A field does nothing with these settings, such as `minPodsPerReplicaSet` without a router, or a condition on a Job. Remove it, or change the setting that the message names.',
  ],
  'autoscaler-conflict': [
    'warning',
    'During an update behind a router, an autoscaler would misread its metrics, as when it has both a CPU and a memory metric, or a `scaleSelector` that does not suit them. The usual fix is `dynamicStableScale: true`.',
  ],
  'autoscaler-target': [
    'warning',
    'An autoscaler scales an object whose replicas do not count. Target the workload if it is released in place, and otherwise the Rollout.',
  ],
  'ignored-annotation': [
    'warning',
    "The annotation `serin.dev/canary` does nothing, because a written Rollout wins over it or because it is on another project's kind. Remove it.",
  ],
  'possible-conflict': [
    'warning',
    'Two files of one folder would give a `rollout-conflict` if both were applied. Apply only one.',
  ],
  'helm-name-clash': [
    'warning',
    "A chart's Rollout has the name of the one that Serin makes for an annotated workload, and Helm will not take that one over. Give the Rollout another name.",
  ],
  'helm-cannot-wait': [
    'warning',
    "Helm 4 and Flux would time out waiting for this chart's Rollout. Set the annotation `serin.dev/status-format` to `kstatus`, or to `argo` to keep the default. Ignore the rule if the controller runs with `--status-format kstatus`.",
  ],
  'wrong-hash-label': [
    'warning',
    'A metric, an argument or the pod spec uses a revision label that pods lack when they are released in place. Use `pod-template-hash` for a Deployment, and `controller-revision-hash` for a StatefulSet or DaemonSet.',
  ],
  'contested-update-strategy': [
    'warning',
    'A StatefulSet states a `partition`, or a DaemonSet the type `RollingUpdate`. Serin writes over it and a GitOps tool puts it back, so pods can be updated before their step. Remove it.',
  ],
  'unusable-budget': [
    'warning',
    "A PodDisruptionBudget over a DaemonSet's pods has `maxUnavailable` or a percentage, so Kubernetes refuses every eviction. Use a whole number as `minAvailable`.",
  ],
  'budget-blocks-eviction': [
    'warning',
    "A PodDisruptionBudget allows no eviction of a StatefulSet's or DaemonSet's pods, or two budgets select them, so no update can go on. Keep one budget, which lets at least one pod go.",
  ],
  'unmatched-node-selector': [
    'warning',
    "A step's `nodeSelector` contradicts that of the DaemonSet's template, so the update would wait there. Choose nodes on which the DaemonSet runs.",
  ],
  'checksum-without-snapshot': [
    'warning',
    "The pod template has an annotation such as `checksum/config`, but the ConfigMap is not snapshotted. The stable's new pods get a change too, and an abort does not take it back. In `spec.config.overrides`, choose `Snapshot`, or `Live` to accept that. In place, give each content a new name.",
  ],
  'checksum-over-secret': [
    'warning',
    'A checksum annotation is over a snapshotted Secret. The update does not need it, and whoever can read pods can test guesses against it. Remove it.',
  ],
  'snapshot-stops-reload': [
    'warning',
    'A mounted file will not reload in running pods, because its ConfigMap or Secret is snapshotted. In `spec.config.overrides`, choose `Live`, or `Snapshot` to accept that.',
  ],
  'unmatched-override': [
    'warning',
    'An entry of `spec.config.overrides` names an object that the pod template does not. Use the name that the template has, since Kustomize does not rename objects there.',
  ],
  'ended-freeze': ['warning', "The `until` of a policy's freeze has passed. Remove the freeze."],
  'avoidable-policy': [
    'warning',
    "A policy with freezes or approval has a `selector`, whose labels a Rollout's author can leave off. Bind whole namespaces.",
  ],
  'open-group': [
    'warning',
    'A policy lets every user, or a group of service accounts, approve or override. Name a group of people.',
  ],
  'bound-by-policy': [
    'warning',
    "A policy in the files freezes this object's updates, asks for approval, or gives it a strategy. The message says when, and who must approve. Nothing is wrong, so ignore the rule if you do not want the reminder.",
  ],
  'skipped-by-policy': [
    'warning',
    "A policy's `strategy` matches a Deployment that cannot have it, because it has the strategy `Recreate` or the name of another Rollout. Use `RollingUpdate`, or write a Rollout with another name.",
  ],
  'ignored-opt-out': [
    'warning',
    'The label `serin.dev/opt-out` does nothing, because the policy lacks `allowOptOut` or the value is neither "true" nor "false". Correct or remove it.',
  ],
  'missing-condition': [
    'warning',
    'A metric has neither `successCondition` nor `failureCondition`, so every value passes. Add one, or write `successCondition: "true"` if that is meant.',
  ],
  'unreachable-limit': [
    'warning',
    'A metric fails only on going past its `failureLimit` or `inconclusiveLimit`, and this one takes too few measurements for that. Lower the limit, or raise `count`.',
  ],
  'endless-analysis': [
    'warning',
    'An update waits for a metric that has an `interval` and no `count`, and so never passes. Set `count` or `consecutiveSuccessLimit`.',
  ],
  'measures-stable': [
    'warning',
    'An analysis names the canary or preview Service while the new revision has no pods, so it measures the stable. Give the canary pods first, with `setCanaryScale`. In an experiment, select by `{{templates.NAME.podTemplateHash}}`.',
  ],
  'vector-comparison': [
    'warning',
    'A condition such as `result >= 0.95` is on a Prometheus query that gives a list, so every measurement is an error. Write `result[0]`, or wrap the query in `scalar()`.',
  ],
  'undeclared-argument': [
    'warning',
    'A template uses `{{args.NAME}}` without declaring it, or a Rollout passes an argument that no template declares. Add it to the `args` of the template. Where a Rollout in the files runs such a template, that is an `invalid-spec`.',
  ],
  'missing-address': [
    'warning',
    'A Prometheus metric has no `address`. Add one, or give the controller `ARGO_ROLLOUTS_PROMETHEUS_ADDRESS`.',
  ],
  'needs-plugin': [
    'warning',
    'A router, metric or step names a plugin, and lint cannot know which ones the controller has. Install the plugin, and ignore the rule.',
  ],
  'unknown-setting': [
    'warning',
    "A built-in router plugin's settings have a key that it passes over. Correct or remove the key.",
  ],
  'unknown-pod-field': [
    'warning',
    'A pod or Job has a field that Kubernetes 1.34 lacks, and a cluster that lacks it refuses the pods. Remove it, unless your cluster is newer.',
  ],
  'merge-order': [
    'warning',
    'A merge key (`<<`) is below a key that it also brings, and kubectl takes the merged value over the written one. Put `<<` first in its mapping.',
  ],
  'lost-character': [
    'warning',
    'A key or value has a character that is not UTF-8, which kubectl would replace with U+FFFD. Save the file as UTF-8, and check the text.',
  ],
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
