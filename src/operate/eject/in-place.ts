// Hands back a workload that is released in place. The person takes away what asks for Serin, and the controller does the rest.

import { type InPlaceWorkload, isStatefulSet } from '../../api/in-place/objects.ts';
import { isGenerated } from '../../api/in-place/rollout.ts';
import { describeRef, type Ref, ROLLOUT, SERVICE } from '../../api/kinds.ts';
import { CANARY, UPDATE_STRATEGY } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Cluster } from '../../cluster/port.ts';
import { holdsTemplateBack, isUpdateOpen } from '../../core/model/in-place.ts';
import { hasHash, managerOf } from '../../core/observe/claims.ts';
import { isLeftToKubernetes } from '../../status/in-place.ts';
import { hasRestoreMark } from '../../status/pod-owner.ts';
import { areRunByKubernetes, labelledStable } from '../../workloads/deployment/index.ts';
import { isMarked } from '../../workloads/marks.ts';
import { readAll, unlessForbidden } from '../read.ts';
import { readWorkloadRevisions, type WorkloadRevisions } from '../read-workload.ts';
import { argumentFor, releasersAmong } from '../target.ts';
import { type Awaited, type HandBack, NO_CONTROLLER, notEjected, remove, unpromoted } from './hand-back.ts';
import { policyObstacle } from './policy.ts';

export class InPlaceHandBack implements HandBack {
  readonly workload: Ref;
  readonly rollouts: Rollout[];
  readonly timeoutMs: number = 60_000;
  readonly removed: Set<string> = new Set();
  readonly advice: Set<string> = new Set();
  readonly #cluster: Cluster;

  constructor(cluster: Cluster, workload: Ref, rollouts: Rollout[]) {
    this.#cluster = cluster;
    this.workload = workload;
    this.rollouts = rollouts;
  }

  async advance(): Promise<Awaited | undefined> {
    const [cluster, ref] = [this.#cluster, this.workload];
    const workload = await cluster.get<InPlaceWorkload>(ref);
    const all = await readAll<Rollout>(cluster, ROLLOUT, { namespace: ref.namespace });
    const rollouts = releasersAmong(all, ref, workload);
    const revisions = workload && (await readWorkloadRevisions(cluster, workload));
    const isSerins =
      rollouts.length > 0 || (workload && isMarked(workload)) || revisions?.all.some(({ isHeld }) => isHeld);
    if (!isSerins) return this.#servicesReleased();
    const obstacle =
      workload &&
      revisions &&
      ((await policyObstacle(cluster, workload, rollouts)) ?? obstacleTo(ref, workload, revisions, rollouts[0]));
    if (obstacle) throw notEjected(ref, obstacle);
    if (workload && hasRestoreMark(workload))
      this.advice.add(
        'If your manifests still have the aborted template, revert that, or the next apply releases it with no steps.',
      );

    // The annotation goes first, or the controller would generate a Rollout in the place of one that is deleted.
    if (workload?.metadata.annotations?.[CANARY] !== undefined) {
      const { resourceVersion } = workload.metadata;
      await cluster.patch(ref, { metadata: { resourceVersion, annotations: { [CANARY]: null } } });
      this.removed.add(`the annotation ${CANARY}`);
    }
    for (const rollout of rollouts) if (!workload || !isGenerated(rollout)) await remove(cluster, rollout, this);
    const held = 'Until one does, a new template may be held.';
    return { what: `the controller to take its marks off ${describeRef(ref)}`, fix: `${NO_CONTROLLER} ${held}` };
  }

  /** A Service that kept its hash would select no pod after Kubernetes' next update. */
  async #servicesReleased(): Promise<Awaited | undefined> {
    if (this.rollouts.length === 0) return undefined;
    const { namespace } = this.workload;
    const services = await readAll(this.#cluster, SERVICE, { namespace }).catch(unlessForbidden);
    const isClaimed = (service: KubeObject): boolean =>
      hasHash(service) && this.rollouts.some(({ metadata }) => metadata.name === managerOf(service));
    const name = services?.find(isClaimed)?.metadata.name;
    return name === undefined
      ? undefined
      : { what: `Service "${name}" to select every revision again`, fix: NO_CONTROLLER };
  }
}

function obstacleTo(
  ref: Ref,
  workload: InPlaceWorkload,
  revisions: WorkloadRevisions,
  rollout: Rollout | undefined,
): string | undefined {
  const { all, current, running } = revisions;
  const isEarly = areRunByKubernetes(all) && isHeldEarly(workload, revisions);
  const isHeld = (rollout ? isUpdateOpen : holdsTemplateBack)(workload, all);
  if (!isHeld && !(isEarly && !(rollout && isLeftToKubernetes(rollout)))) return undefined;

  const stable = isEarly ? running[0] : labelledStable(all);
  if (stable && stable === current) {
    const others = running.filter((each) => each !== stable).map(({ number }) => number);
    return `its update is not over, since revision ${others.join(' and ')} still has pods. Ask again once those have gone`;
  }
  if (rollout) return unpromoted(rollout, stable?.number);
  const undo = `kubectl rollout undo ${argumentFor(ref)}${stable ? ` --to-revision=${stable.number}` : ''}`;
  return `its template is held and has not been promoted, and Kubernetes would release it. Go back with \`${undo}\`, or release it in steps with ${CANARY} and a running controller`;
}

/** A template that came with the annotation is held before any revision has a record of Serin's. */
function isHeldEarly(workload: InPlaceWorkload, { current, running }: WorkloadRevisions): boolean {
  // Serin does not adopt such a StatefulSet, and Kubernetes replaces none of its pods.
  if (isStatefulSet(workload) && workload.spec.updateStrategy?.type === 'OnDelete') return false;
  const hasSerinsStrategy = workload.metadata.annotations?.[UPDATE_STRATEGY] !== undefined;
  return (!current || hasSerinsStrategy) && running.some((each) => each !== current);
}
