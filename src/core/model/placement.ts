import type { PodDisruptionBudget } from '../../api/in-place/objects.ts';
import type { Placement } from '../../workloads/pod-owner/placement.ts';

/** Where the pods of a StatefulSet or DaemonSet are, and what bears on replacing them. */
export interface ObservedPlacement extends Placement {
  /** That of the revision with the workload's template, which need not be the current one. Undefined until there is one. */
  templateHash: string | undefined;
  /** Those of the namespace, as far as they can be read. The API server enforces them in any case. */
  budgets: readonly PodDisruptionBudget[];
}
