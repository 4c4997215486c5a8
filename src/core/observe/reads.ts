import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  EXPERIMENT,
  HORIZONTAL_POD_AUTOSCALER,
  type Kind,
  POD,
  SERVICE,
  VERTICAL_POD_AUTOSCALER,
} from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { routersOf } from '../../routers/built-in/index.ts';
import { type Routing, UnusableObject } from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import { workloadRef } from '../../workloads/referenced.ts';
import type { Workload } from '../../workloads/workload.ts';
import { hasChecks } from '../checks/roles.ts';
import { type Installed, NO_PLUGINS } from '../model/plugins.ts';
import { routingOf, servicesOf } from '../model/routing.ts';
import { recordedStrategy } from '../model/strategy.ts';
import { readsPods } from './pods.ts';
import { type Model, withoutFaults, withStrategy } from './usable-spec.ts';
import { checkRollout } from './validity.ts';

/** Any pod template will do in place of a faulty one, since the kinds do not depend on it. */
const STAND_IN: Model = {
  size: 0,
  selector: { matchLabels: { any: 'any' } },
  submittedTemplate: () => ({
    metadata: { labels: { any: 'any' } },
    spec: { containers: [{ name: 'any', image: 'any' }] },
  }),
};

/** The kinds that `decide` may read for this Rollout, which must have been listed first. The Rollout need not be valid. */
export function kindsRead(object: KubeObject, workload: Workload, installed = NO_PLUGINS): Kind[] {
  const stored = object as Rollout;
  const checked = checkRollout(object, installed);
  const rollout = 'rollout' in checked ? checked.rollout : withoutFaults(stored, STAND_IN, installed);
  if (!rollout) return [workload.kind];
  const recorded = recordedStrategy(rollout);
  const former = recorded && withStrategy(rollout, recorded, installed);
  return [workload.kind, ...kindsOf(rollout, installed), ...(former ? kindsOf(former, installed) : [])];
}

function kindsOf(rollout: Rollout, installed: Installed): Kind[] {
  const routing = routingOf(rollout, 'ping', false);
  const workload = workloadRef(rollout);
  return [
    ...(BACKENDS.some((backend) => servicesOf(rollout, 'ping')[backend]) ? [SERVICE] : []),
    ...(readsPods(rollout) ? [POD] : []),
    ...(hasChecks(rollout) ? [ANALYSIS_RUN, EXPERIMENT, ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE, SERVICE] : []),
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
