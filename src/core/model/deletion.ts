// What is observed of a Rollout that is being deleted, and of what one has left behind.

import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { List, Lookup, Routing } from '../../routers/router.ts';
import type { ReferencedWorkload } from '../../workloads/referenced.ts';
import type { PodGroup } from '../../workloads/workload.ts';
import type { Installed } from './plugins.ts';

/** A Rollout's routes, as its Services have them on record. */
export interface RecordedRoutes {
  routing: Routing;
  /** They know all that `routeSources` names. */
  get: Lookup;
  list: List;
  /** Those of the namespace. */
  rollouts: readonly KubeObject[];
  installed: Installed | undefined;
}

/** A Rollout that has scaled its workload down is being deleted. Its finalizer keeps its pods until the workload's serve. */
export interface HandBackState {
  now: number;
  /** It need not be valid. */
  rollout: Rollout;
  /** Undefined if no pods are owed to it, or it is not there to be given them. */
  referenced: ReferencedWorkload | undefined;
  /** The Rollout's pods stay for as long as the finalizer does, so a wait keeps requests served. */
  keepsPods: boolean;
  /** The workload has the stable revision's template. */
  isApproved: boolean;
  /** Revisions that are neither the stable nor the workload's have pods, which a Service without a hash would select too. */
  hasOtherRevisions: boolean;
  /** The workload has had its size back, and from then on that is its autoscaler's to change. */
  isRestored: boolean;
  /** Its Services and DestinationRule. */
  claimed: readonly KubeObject[];
  routes: RecordedRoutes | undefined;
  /** Why the workload, a Service or a route could not be read, and so is missing here. */
  trouble: string | undefined;
  /** When the last change will have reached every proxy. */
  settlesAt: number;
}

/** A Service or DestinationRule that a Rollout has claimed, and may need no longer. */
export interface Claim {
  object: KubeObject;
  /** Those of the namespace, as the API server has them. */
  rollouts: readonly KubeObject[];
  installed: Installed | undefined;
  /** Once the Rollout has gone: all that it has claimed, and the pods that those select. */
  left?: { claimed: readonly KubeObject[]; pods: readonly PodGroup[] } | undefined;
  routes?: RecordedRoutes | undefined;
}
