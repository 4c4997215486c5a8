import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  EXPERIMENT,
  HORIZONTAL_POD_AUTOSCALER,
  type Kind,
  POD,
  REPLICA_SET,
  SERVICE,
  VERTICAL_POD_AUTOSCALER,
} from '../../api/kinds.ts';
import type { KubeObject, ReplicaSet } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { routersOf } from '../../routers/built-in/index.ts';
import { type Routing, UnusableObject } from '../../routers/router.ts';
import { type Installed, NO_PLUGINS } from '../plugins.ts';
import { readsPods } from '../pods/pods.ts';
import { LANES, routingOf, servicesOf } from '../traffic/routing.ts';
import { checkRollout } from './check.ts';
import { recordedStrategy } from './strategy.ts';
import { hasTrials } from './trials/roles.ts';
import { withoutFaults, withStrategy } from './usable-spec.ts';
import { workloadRef } from './workload.ts';

/** Any pod template will do in place of a faulty one, since the kinds do not depend on it. */
const STAND_IN: ReplicaSet = {
  ...REPLICA_SET,
  metadata: { name: 'any' },
  spec: {
    replicas: 0,
    selector: { matchLabels: { any: 'any' } },
    template: { metadata: { labels: { any: 'any' } }, spec: { containers: [{ name: 'any', image: 'any' }] } },
  },
};

/** The kinds that `decide` may read for this Rollout, which must have been listed first. The Rollout need not be valid. */
export function kindsRead(object: KubeObject, installed = NO_PLUGINS): Kind[] {
  const stored = object as Rollout;
  const checked = checkRollout(object, installed);
  const rollout = 'rollout' in checked ? checked.rollout : withoutFaults(stored, STAND_IN, installed);
  if (!rollout) return [REPLICA_SET];
  const recorded = recordedStrategy(rollout);
  const former = recorded && withStrategy(rollout, recorded, installed);
  return former ? [...kindsOf(rollout, installed), ...kindsOf(former, installed)] : kindsOf(rollout, installed);
}

function kindsOf(rollout: Rollout, installed: Installed): Kind[] {
  const routing = routingOf(rollout, 'ping', false);
  const workload = workloadRef(rollout);
  return [
    REPLICA_SET,
    ...(LANES.some((lane) => servicesOf(rollout, 'ping')[lane]) ? [SERVICE] : []),
    ...(readsPods(rollout) ? [POD] : []),
    ...(hasTrials(rollout) ? [ANALYSIS_RUN, EXPERIMENT, ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE, SERVICE] : []),
    ...(workload ? [workload.kind] : []),
    ...(routing ? [...routerKinds(routing, installed), HORIZONTAL_POD_AUTOSCALER, VERTICAL_POD_AUTOSCALER] : []),
  ];
}

function routerKinds(routing: Routing, { routers }: Installed): Kind[] {
  try {
    return routersOf(routing.config, routers)
      .flatMap((router) => [...router.reads(routing), ...(router.lists?.(routing) ?? [])])
      .map(({ kind }) => kind);
  } catch (error) {
    // A plugin has failed, which `decide` will meet and report.
    if (error instanceof UnusableObject) return [];
    throw error;
  }
}
