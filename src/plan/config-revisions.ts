// The configuration of the revisions in a world.

import { DEFAULT_CONFIG_SETTLE_SECONDS, entryFor } from '../api/config.ts';
import { REPLICA_SET } from '../api/kinds.ts';
import { controllerOf, type PodTemplate } from '../api/objects.ts';
import { snapshottedIn } from '../workloads/config/references.ts';
import { workloadRef } from '../workloads/referenced.ts';
import { replicaSets } from '../workloads/replica-sets/index.ts';
import type { Revision } from '../workloads/workload.ts';
import { configChanges, type Side } from './config-changes.ts';
import type { ConfigChange, ConfigPlan } from './report.ts';
import { templateOf } from './workload.ts';
import type { World } from './world.ts';

/** The Rollout's own, or its workload's. */
export function templateIn({ rollout, others }: World): PodTemplate | undefined {
  const ref = workloadRef(rollout);
  if (!ref) return rollout.spec.template;
  const workload = others.find(({ kind, object }) => kind.kind === ref.kind.kind && object.metadata.name === ref.name);
  return workload && templateOf(workload.object);
}

/** A Deployment's ReplicaSets are not among them, and have no copies. */
export function revisionsIn({ rollout, others }: World): Revision[] {
  return others
    .filter(({ kind, object }) => kind.kind === REPLICA_SET.kind && controllerOf(object)?.uid === rollout.metadata.uid)
    .map(({ object }) => replicaSets.revisionOf(object));
}

/** How the copies of the current revision differ from the stable's. Null if either revision is gone. */
export function changesIn(world: World): ConfigChange[] | null {
  const { spec, status } = world.rollout;
  if (status?.stableRS === status?.currentPodHash) return [];
  const revisions = revisionsIn(world);
  const [stable, current] = [status?.stableRS, status?.currentPodHash].map((wanted): Side | undefined => {
    const revision = revisions.find(({ hash }) => hash === wanted);
    const template = revision?.submittedTemplate();
    if (!revision || !template) return undefined;
    return {
      template,
      contentOf(named) {
        const copy = entryFor(revision.copies, named)?.copy;
        return world.others.find(({ kind, object }) => kind.kind === named.kind && object.metadata.name === copy)
          ?.object;
      },
    };
  });
  return stable && current ? configChanges(stable, current, spec.config) : null;
}

/** Undefined for a Rollout that takes no snapshot. `waits` is whether the update has yet to settle. */
export function configPlanOf(world: World, waits: boolean, changes: ConfigPlan['changes']): ConfigPlan | undefined {
  const { config } = world.rollout.spec;
  const snapshots = snapshottedIn(templateIn(world), config).map(({ kind, name }) => ({ kind, name }));
  if (snapshots.length === 0 && !changes?.length) return undefined;
  const seconds = config?.settleSeconds ?? DEFAULT_CONFIG_SETTLE_SECONDS;
  return { snapshots, settleSeconds: waits && snapshots.length > 0 ? seconds : 0, changes };
}
