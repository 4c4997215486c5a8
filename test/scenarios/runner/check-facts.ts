import { checksOf } from '../../checker/checks.ts';
import type { ObservedState } from '../../checker/observed-state.ts';
import { experimentBackendsOf, experimentReplicaSet } from '../../checker/promises/experiment-backends.ts';

export interface CheckFacts {
  /** The AnalysisRuns and Experiments that the Rollout has, oldest first, as `web-v2-2-1 Successful`. */
  checks: string[];
  /** By the name of each Service that an Experiment has had: its percentage of requests, and its pods. */
  experimentBackends: Record<string, { share: number; pods: number; service: boolean }>;
}

export function checkFactsOf(state: ObservedState, named: (text: string) => string): CheckFacts {
  const checks = checksOf(state).filter(({ object }) => object);
  const backends = experimentBackendsOf(state).map(({ service, hash }) => {
    const share = Math.round(state.traffic.experimentShare(service, 'written') * 100);
    return [
      service,
      { share, pods: experimentReplicaSet(state, hash)?.spec.replicas ?? 0, service: hash !== undefined },
    ];
  });
  return {
    checks: checks.map(({ name, outcome = 'Running' }) => `${named(name)} ${outcome}`),
    experimentBackends: Object.fromEntries(backends),
  };
}
