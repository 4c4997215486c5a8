import { deadlines } from './basic/deadlines.ts';
import { interventions } from './basic/interventions.ts';
import { pauses } from './basic/pauses.ts';
import { podCounts } from './basic/pod-counts.ts';
import { refusals } from './basic/refusals.ts';
import { revisions } from './basic/revisions.ts';
import { scaling } from './basic/scaling.ts';
import { status } from './basic/status.ts';
import { updates } from './basic/updates.ts';
import { aborts } from './routed/aborts.ts';
import { autoscalers } from './routed/autoscalers.ts';
import { coverage } from './routed/coverage.ts';
import { delays } from './routed/delays.ts';
import { managedRoutes } from './routed/managed-routes.ts';
import { repairs } from './routed/repairs.ts';
import { routers } from './routed/routers.ts';
import { sizes } from './routed/sizes.ts';
import type { Scenario } from './vocabulary.ts';

/** The real cluster starts them in this order: the most pods first, and those with short deadlines once it is calmer. */
export const SCENARIOS: Record<string, Scenario[]> = {
  'basic pod counts': podCounts,
  'pods before traffic': coverage,
  'routed pod counts': sizes,
  'traffic before pods': delays,
  routers,
  'header routes and mirrors': managedRoutes,
  repairs,
  autoscalers,
  updates,
  pauses,
  'promote, abort and retry': interventions,
  scaling,
  revisions,
  status,
  refusals,
  'routed aborts': aborts,
  'progress deadline': deadlines,
};
