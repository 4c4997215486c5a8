// How many replicas one metric asks for, by the HorizontalPodAutoscaler's documented algorithm.
import { parseQuantity } from '../../api/schema/quantity.ts';

export interface MetricTarget {
  type: 'Utilization' | 'Value' | 'AverageValue';
  averageUtilization?: number;
  averageValue?: string | number;
  value?: string | number;
}

/** The target's scale subresource. */
export interface Scale {
  wanted: number;
  reported: number;
}

/** Pods with the same measurement. `unready` ones are set aside; `missing` ones have no sample. */
export interface Sample {
  pods: number;
  value: number | 'unready' | 'missing';
}

/** For a metric that each pod has. Undefined when no pod has a sample. */
export function replicasForPodMetric(
  samples: Sample[],
  target: MetricTarget,
  { wanted }: Scale,
  tolerance: number,
): number | undefined {
  const goal = goalOf(target);
  const pods = { measured: 0, unready: 0, missing: 0 };
  let sum = 0;
  for (const sample of samples) {
    if (typeof sample.value === 'number') sum += sample.pods * sample.value;
    pods[typeof sample.value === 'number' ? 'measured' : sample.value] += sample.pods;
  }
  if (pods.measured === 0) return undefined;
  // Kubernetes cuts utilization to a whole percentage, and anything else to thousandths.
  const grain = target.type === 'Utilization' ? 1 : 1000;
  const ratioOver = (count: number, total: number): number => Math.floor((total * grain) / count) / (goal * grain);

  const first = ratioOver(pods.measured, sum);
  // Pods without a sample damp the change: idle on the way up, and busy on the way down.
  const assumed = first > 1 ? pods.missing + pods.unready : first < 1 ? pods.missing : 0;
  const busy = target.type === 'Utilization' ? Math.max(100, goal) : goal;
  const ratio = ratioOver(pods.measured + assumed, sum + (first < 1 ? assumed * busy : 0));
  if (isTolerated(ratio, tolerance) || ratio > 1 !== first > 1) return wanted;
  const replicas = Math.ceil(ratio * (pods.measured + assumed));
  if (assumed === 0) return replicas;
  return ratio > 1 ? Math.max(replicas, wanted) : Math.min(replicas, wanted);
}

/** For an Object or External metric. */
export function replicasForSingleValue(
  value: number,
  readyPods: number,
  target: MetricTarget,
  { wanted, reported }: Scale,
  tolerance: number,
): number {
  const ratio = value / goalOf(target);
  if (target.type === 'AverageValue') return isTolerated(ratio / reported, tolerance) ? reported : Math.ceil(ratio);
  return isTolerated(ratio, tolerance) ? wanted : Math.ceil(ratio * readyPods);
}

function isTolerated(ratio: number, tolerance: number): boolean {
  return ratio >= 1 - tolerance && ratio <= 1 + tolerance;
}

function goalOf({ type, averageUtilization, averageValue, value }: MetricTarget): number {
  return parseQuantity(type === 'Utilization' ? averageUtilization : type === 'Value' ? value : averageValue) ?? NaN;
}
