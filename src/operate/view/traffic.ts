import { EXPERIMENT } from '../../api/kinds.ts';
import { describeProblem } from '../../api/problem.ts';
import { sum } from '../../core/model/limits.ts';
import { shareOf, touches } from '../../core/model/shares.ts';
import { totalWeight } from '../../core/model/steps.ts';
import type { Traffic } from '../../core/model/traffic.ts';
import { knownExperimentBackends } from '../../core/observe/experiment-backends.ts';
import { observeTraffic } from '../../core/observe/traffic.ts';
import { checkRollout } from '../../core/observe/validity.ts';
import { UnusableObject } from '../../routers/router.ts';
import { asRouted, ownedBy, type RolloutObjects, resolved, snapshotOf } from '../state/objects.ts';
import type { ReplicaSetView } from './pods.ts';

export interface TrafficView {
  /** What the shares were read from. `status` is the controller's word, for when routers or Services cannot be read. */
  source: 'routers' | 'services' | 'pods' | 'status';
  /** Why they cannot. */
  problem?: string;
  /** The percentage of requests that reaches each pod hash. One that is not here has none. */
  shares: Record<string, number>;
  /** The percentage that goes to each group of an Experiment's pods, out of the stable's share. */
  arms: { service: string; hash: string | undefined; share: number }[];
  /** Each router's object, with the percentage that it sends to the canary backend, and its header routes and mirrors. */
  routes: { kind: string; name: string; weight: number; managedRoutes: string[] }[];
  /**
   * Each Service or subset, with the pod hash that it selects. `lane` says which backend it is, `stable` or `canary`.
   * Blue-green's active Service is the stable backend.
   */
  selectors: { kind: string; name: string; lane: string; hash: string | null }[];
}

export function trafficView(objects: RolloutObjects, replicaSets: ReplicaSetView[]): TrafficView {
  const rollout = asRouted(resolved(objects));
  const { canary, blueGreen } = rollout.spec.strategy ?? {};
  if (!blueGreen && !canary?.trafficRouting) return byPods(replicaSets);
  const checked = checkRollout(asRouted(objects.subject));
  if ('problems' in checked) return byStatus(objects, checked.problems.map(describeProblem).join('. '));
  try {
    const side = rollout.status?.canary?.stablePingPong === 'pong' ? 'pong' : 'ping';
    const experimentBackends = knownExperimentBackends(rollout, ownedBy(objects, EXPERIMENT, rollout));
    const traffic = observeTraffic(snapshotOf(objects), rollout, side, experimentBackends);
    // The controller goes on with the objects that remain, but shares read from only some of them would mislead.
    if (traffic.lost.length > 0) return byStatus(objects, traffic.faults.map(({ message }) => message).join('. '));
    return observed(traffic, replicaSets);
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    return byStatus(objects, error.message);
  }
}

function observed(traffic: Traffic, replicaSets: ReplicaSetView[]): TrafficView {
  const percent = (weight: number): number => (100 * weight) / traffic.total;
  const arms = traffic.experimentBackends
    .map(({ service, hash }) => {
      const weights = traffic.splitters.map((splitter) => splitter.arms?.[service] ?? 0);
      return { service, hash, share: percent(Math.max(0, ...weights)) };
    })
    .filter(({ share }) => share > 0);
  const lent = (hash: string): number => (touches(traffic, 'stable', hash) ? sum(arms, ({ share }) => share) : 0);
  return {
    source: traffic.splitters.length > 0 ? 'routers' : 'services',
    shares: sharesOf(replicaSets.map(({ hash }) => [hash, percent(shareOf(traffic, hash).weight) - lent(hash)])),
    arms,
    routes: traffic.splitters
      .filter(({ onlyRoute, routes }) => onlyRoute === undefined || routes.length > 0)
      .map(({ ref, weights, routes }) => ({
        kind: ref.kind.kind,
        name: ref.name,
        weight: percent(Math.max(0, ...weights)),
        managedRoutes: routes,
      })),
    selectors: traffic.selectors.flatMap(({ ref, hashes }) =>
      Object.entries(hashes).map(([backend, hash]) => ({ kind: ref.kind.kind, name: ref.name, lane: backend, hash })),
    ),
  };
}

function byPods(replicaSets: ReplicaSetView[]): TrafficView {
  const total = sum(replicaSets, ({ available }) => available);
  const shares = sharesOf(replicaSets.map(({ hash, available }) => [hash, (100 * available) / total]));
  return { source: 'pods', shares, arms: [], routes: [], selectors: [] };
}

function byStatus({ subject: { spec, status = {} } }: RolloutObjects, problem: string): TrafficView {
  const { canary, stable, additional = [] } = status.canary?.weights ?? {};
  const total = totalWeight(spec.strategy?.canary ?? {}) || 100;
  const shares = sharesOf(
    canary && stable
      ? [canary, stable].map(({ podTemplateHash, weight }) => [podTemplateHash, (100 * weight) / total])
      : [[status.blueGreen?.activeSelector ?? status.stableRS, 100]],
  );
  const arms = additional.map(({ serviceName = '', podTemplateHash, weight }) => ({
    service: serviceName,
    hash: podTemplateHash,
    share: (100 * weight) / total,
  }));
  return { source: 'status', problem, shares, arms, routes: [], selectors: [] };
}

function sharesOf(parts: [hash: string | undefined, percent: number][]): TrafficView['shares'] {
  const shares = new Map<string, number>();
  for (const [hash, part] of parts) if (hash && part > 0) shares.set(hash, (shares.get(hash) ?? 0) + part);
  return Object.fromEntries(shares);
}
