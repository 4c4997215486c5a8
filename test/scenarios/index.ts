import { deadlines } from './basic/deadlines.ts';
import { durations } from './basic/durations.ts';
import { interventions } from './basic/interventions.ts';
import { kstatus } from './basic/kstatus.ts';
import { pauses } from './basic/pauses.ts';
import { podCounts } from './basic/pod-counts.ts';
import { refusals } from './basic/refusals.ts';
import { revisions } from './basic/revisions.ts';
import { rollbacks } from './basic/rollbacks.ts';
import { scaling } from './basic/scaling.ts';
import { status } from './basic/status.ts';
import { updates } from './basic/updates.ts';
import { blueGreenAborts } from './blue-green/aborts.ts';
import { blueGreenDelays } from './blue-green/delays.ts';
import { promotions } from './blue-green/promotions.ts';
import { blueGreenScaling } from './blue-green/scaling.ts';
import { strategyChanges } from './blue-green/strategy-changes.ts';
import { backgroundAnalysis } from './checks/background.ts';
import { promotionAnalysis } from './checks/blue-green.ts';
import { experiments } from './checks/experiments.ts';
import { pluginSteps } from './checks/plugins.ts';
import { analysisSteps } from './checks/steps.ts';
import { configFaults } from './config/faults.ts';
import { configUpdates } from './config/updates.ts';
import { commands } from './evidence/commands.ts';
import { lostStable } from './evidence/lost-stable.ts';
import { lostStatus } from './evidence/lost-status.ts';
import { measurements } from './evidence/measurements.ts';
import { selectedPods } from './evidence/selected-pods.ts';
import { soaks } from './evidence/soaks.ts';
import { causes } from './guard/causes.ts';
import { crashes } from './guard/crashes.ts';
import { crashingStable } from './guard/stable.ts';
import { annotation } from './in-place/annotation.ts';
import { deployments } from './in-place/deployments.ts';
import { inPlaceVariants } from './in-place/variants.ts';
import { ownership } from './ownership/ownership.ts';
import { workloads } from './ownership/workloads.ts';
import { antiAffinity } from './pods/anti-affinity.ts';
import { podMetadata } from './pods/metadata.ts';
import { restarts } from './pods/restarts.ts';
import { approvals } from './policies/approvals.ts';
import { freezes } from './policies/freezes.ts';
import { backToWorkload } from './retreat/back-to-workload.ts';
import { retreats } from './retreat/faults.ts';
import { formerRoutes } from './retreat/former-routes.ts';
import { aborts } from './routed/aborts.ts';
import { applies } from './routed/applies.ts';
import { autoscalers } from './routed/autoscalers.ts';
import { confirmations } from './routed/confirmations.ts';
import { delays } from './routed/delays.ts';
import { managedRoutes } from './routed/managed-routes.ts';
import { podsBeforeTraffic } from './routed/pods-before-traffic.ts';
import { repairs } from './routed/repairs.ts';
import { routers } from './routed/routers.ts';
import { routerSettings } from './routed/settings.ts';
import { sizes } from './routed/sizes.ts';
import type { Scenario } from './vocabulary.ts';

/** The real cluster starts them in this order: the most pods first, and those with short deadlines once it is calmer. */
export const SCENARIOS: Record<string, Scenario[]> = {
  'basic pod counts': podCounts,
  'pods before traffic': podsBeforeTraffic,
  'routed pod counts': sizes,
  'traffic before pods': delays,
  routers,
  experiments,
  'analysis steps': analysisSteps,
  'plugin steps': pluginSteps,
  'background analysis': backgroundAnalysis,
  'blue-green analysis': promotionAnalysis,
  'header routes and mirrors': managedRoutes,
  repairs,
  confirmations,
  'server-side apply': applies,
  autoscalers,
  'router settings': routerSettings,
  workloadRef: workloads,
  restarts,
  'configuration: updates': configUpdates,
  'configuration: faults and modes': configFaults,
  'blue-green promotions': promotions,
  'blue-green delays': blueGreenDelays,
  'blue-green scaling': blueGreenScaling,
  'changes of strategy': strategyChanges,
  'evidence: a lost status': lostStatus,
  'evidence: a lost stable': lostStable,
  'evidence: selected pods': selectedPods,
  'evidence: commands': commands,
  'retreat: under faults': retreats,
  'retreat: former routes': formerRoutes,
  'retreat: to the workload': backToWorkload,
  'pod metadata': podMetadata,
  'anti-affinity': antiAffinity,
  'rollback window': rollbacks,
  'status.duration': durations,
  ownership,
  updates,
  pauses,
  'promote, abort and retry': interventions,
  scaling,
  revisions,
  status,
  kstatus,
  refusals,
  'routed aborts': aborts,
  'blue-green aborts': blueGreenAborts,
  'evidence: measurements': measurements,
  'evidence: soaks': soaks,
  'policies: approvals': approvals,
  'policies: freezes': freezes,
  'crash guard': crashes,
  'a crashing stable': crashingStable,
  'causes of failures': causes,
  'progress deadline': deadlines,
};

/** Those that were written for a Deployment in place, and all of the others that can be played with one. */
export const SCENARIOS_IN_PLACE: Record<string, Scenario[]> = {
  ...Object.fromEntries(
    Object.entries(SCENARIOS)
      .map(([topic, scenarios]) => [`in place: ${topic}`, inPlaceVariants(scenarios)] as const)
      .filter(([, scenarios]) => scenarios.length > 0),
  ),
  'in place: the annotation': annotation,
  'in place: the Deployment': deployments,
};
