import { inPlaceKindOf, isInPlace, replacesPods } from '../../api/in-place/rollout.ts';
import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  COPIES,
  DAEMON_SET,
  EXPERIMENT,
  HORIZONTAL_POD_AUTOSCALER,
  IN_PLACE_DEPLOYMENT,
  type Kind,
  NODE,
  POD_DISRUPTION_BUDGET,
  REVISION_POD,
  SERVICE,
  VERTICAL_POD_AUTOSCALER,
} from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { withoutOwnersFields } from '../../workloads/pod-owner/settings.ts';
import type { Workload } from '../../workloads/workload.ts';
import { hasChecks } from '../checks/roles.ts';
import { copyKindsOf } from '../model/config.ts';
import { type Installed, NO_PLUGINS } from '../model/plugins.ts';
import { recordedStrategy } from '../model/strategy.ts';
import { readsPods } from './pods.ts';
import { referencesOf } from './references.ts';
import { type Model, withoutFaults, withStrategy } from './usable-spec.ts';
import { checkRollout } from './validity.ts';

/** Any pod template will do in place of a faulty one, since the kinds do not depend on it. */
const STAND_IN: Model = {
  size: 0,
  copies: [],
  selector: { matchLabels: { any: 'any' } },
  submittedTemplate: () => ({
    metadata: { labels: { any: 'any' } },
    spec: { containers: [{ name: 'any', image: 'any' }] },
  }),
};

/** The kinds that `decide` may read for this Rollout, which must have been listed first. The Rollout need not be valid. */
export function kindsRead(object: KubeObject, workload: Workload, installed = NO_PLUGINS): Kind[] {
  const own = [workload.kind, ...kindsInPlace(inPlaceKindOf(object))];
  const checked = checkRollout(object, installed);
  const rollout = 'rollout' in checked ? checked.rollout : withoutFaults(onItsOwn(object), STAND_IN, installed);
  if (!rollout) return own;
  const recorded = recordedStrategy(rollout);
  const former = recorded && withStrategy(rollout, recorded, installed);
  return [...own, ...[rollout, ...(former ? [former] : [])].flatMap((each) => kindsOf(each, workload, installed))];
}

function kindsInPlace(kind: Kind | undefined): Kind[] {
  if (!kind) return [];
  if (kind === IN_PLACE_DEPLOYMENT) return [kind];
  return [kind, REVISION_POD, POD_DISRUPTION_BUDGET, ...(kind === DAEMON_SET ? [NODE] : [])];
}

/** What is at fault only in place does not change the kinds either. */
function onItsOwn(object: KubeObject): Rollout {
  const rollout = object as Rollout;
  if (replacesPods(rollout)) return withoutOwnersFields(rollout);
  return isInPlace(rollout) ? { ...rollout, spec: { ...rollout.spec, workloadRef: undefined } } : rollout;
}

function kindsOf(rollout: Rollout, { podKind }: Workload, installed: Installed): Kind[] {
  const { services, workload, routers } = referencesOf(rollout, installed.routers);
  const isRouted = rollout.spec.strategy?.canary?.trafficRouting !== undefined;
  return [
    ...(services.length > 0 ? [SERVICE] : []),
    ...(readsPods(rollout) ? [podKind] : []),
    ...(hasChecks(rollout) ? [ANALYSIS_RUN, EXPERIMENT, ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE, SERVICE] : []),
    ...(workload ? [workload.kind] : []),
    ...copyKindsOf(rollout).map((kind) => COPIES[kind]),
    ...routers.flatMap(({ objects, lists }) => [...objects, ...lists].map(({ kind }) => kind)),
    ...(isRouted ? [HORIZONTAL_POD_AUTOSCALER, VERTICAL_POD_AUTOSCALER] : []),
  ];
}
