// What a strategy adds to the pods: metadata for each role, and anti-affinity.
import { POD_HASH } from '../labels.ts';
import type { CanaryStrategy, PodMetadata, RolloutSpec } from '../rollout.ts';
import { matches } from '../selector.ts';
import { checkLabel } from './names.ts';
import { type Problems, problem, under } from './problems.ts';

export function* checkAdditions(spec: RolloutSpec): Problems {
  const { canary, blueGreen } = spec.strategy ?? {};
  for (const field of ['canaryMetadata', 'stableMetadata'] as const) {
    yield* under(['canary', field], checkMetadata(canary?.[field], spec));
  }
  for (const field of ['activeMetadata', 'previewMetadata'] as const) {
    yield* under(['blueGreen', field], checkMetadata(blueGreen?.[field], spec));
  }
  yield* under(['canary', 'antiAffinity'], checkAntiAffinity(canary?.antiAffinity));
  yield* under(['blueGreen', 'antiAffinity'], checkAntiAffinity(blueGreen?.antiAffinity));
}

function* checkMetadata({ labels = {} }: PodMetadata = {}, { selector, template }: RolloutSpec): Problems {
  for (const [key, value] of Object.entries(labels)) yield* under(['labels'], checkLabel(key, [value]));
  const own = template?.metadata?.labels;
  const unselects = selector && own && matches(selector, own) && !matches(selector, { ...own, ...labels });
  if (unselects || POD_HASH in labels) {
    yield problem(['labels'], 'changes a label that selects the pods, which would cut them loose; use other labels');
  }
}

function* checkAntiAffinity(rule: CanaryStrategy['antiAffinity']): Problems {
  if (!rule) return;
  const preferred = rule.preferredDuringSchedulingIgnoredDuringExecution;
  if (!preferred === !rule.requiredDuringSchedulingIgnoredDuringExecution) {
    yield problem([], `has ${preferred ? 'both' : 'neither'} of its two rules; give exactly one`);
  } else if (preferred && (preferred.weight < 1 || preferred.weight > 100)) {
    const path = ['preferredDuringSchedulingIgnoredDuringExecution', 'weight'];
    yield problem(path, `is ${preferred.weight}, out of range; use 1 to 100`);
  }
}
