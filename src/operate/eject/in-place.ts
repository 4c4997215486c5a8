// Hands back a Deployment that is released in place. The person takes away what asks for Serin, and the controller does the rest.

import { isGenerated } from '../../api/in-place/rollout.ts';
import { describeRef, type Ref, ROLLOUT, SERVICE } from '../../api/kinds.ts';
import { CANARY } from '../../api/labels.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Cluster } from '../../cluster/port.ts';
import { holdsTemplateBack, isUpdateOpen, lacksPolicies } from '../../core/model/in-place.ts';
import { hasHash, managerOf } from '../../core/observe/claims.ts';
import { areRunByKubernetes, labelledStable, newReplicaSetAmong } from '../../workloads/deployment/index.ts';
import { isMarked } from '../../workloads/marks.ts';
import type { Revision } from '../../workloads/workload.ts';
import { readAll, readDeploymentRevisions, unlessForbidden } from '../read.ts';
import { releasersAmong } from '../target.ts';
import { type Awaited, type HandBack, NO_CONTROLLER, notEjected, remove, unpromoted } from './hand-back.ts';

export class InPlaceHandBack implements HandBack {
  readonly workload: Ref;
  readonly rollouts: Rollout[];
  readonly timeoutMs: number = 60_000;
  readonly removed: Set<string> = new Set();
  readonly #cluster: Cluster;

  constructor(cluster: Cluster, workload: Ref, rollouts: Rollout[]) {
    this.#cluster = cluster;
    this.workload = workload;
    this.rollouts = rollouts;
  }

  async advance(): Promise<Awaited | undefined> {
    const [cluster, ref] = [this.#cluster, this.workload];
    const deployment = await cluster.get<Deployment>(ref);
    const all = await readAll<Rollout>(cluster, ROLLOUT, { namespace: ref.namespace });
    const rollouts = releasersAmong(all, ref.name, deployment);
    const revisions = deployment ? await readDeploymentRevisions(cluster, deployment) : [];
    const isSerins =
      rollouts.length > 0 || (deployment && isMarked(deployment)) || revisions.some(({ isHeld }) => isHeld);
    if (!isSerins) return this.#servicesReleased();
    const obstacle = deployment && obstacleTo(deployment, revisions, rollouts[0]);
    if (obstacle) throw notEjected(ref, obstacle);

    // The annotation goes first, or the controller would generate a Rollout in the place of one that is deleted.
    if (deployment?.metadata.annotations?.[CANARY] !== undefined) {
      const { resourceVersion } = deployment.metadata;
      await cluster.patch(ref, { metadata: { resourceVersion, annotations: { [CANARY]: null } } });
      this.removed.add(`the annotation ${CANARY}`);
    }
    for (const rollout of rollouts) if (!deployment || !isGenerated(rollout)) await remove(cluster, rollout, this);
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

function obstacleTo(deployment: Deployment, revisions: Revision[], rollout: Rollout | undefined): string | undefined {
  const { metadata, spec } = deployment;
  const current = newReplicaSetAmong(revisions, spec.template);
  const running = revisions.filter(({ size }) => size > 0).sort((a, b) => a.number - b.number);
  // The policies hold a template that came with the annotation before any ReplicaSet has a record of Serin's.
  const isHeldEarly = areRunByKubernetes(revisions) && !current && running.length > 0;
  const isHeld = (rollout ? isUpdateOpen : holdsTemplateBack)(deployment, revisions);
  if (!isHeld && !(isHeldEarly && !(rollout && lacksPolicies(rollout)))) return undefined;

  const stable = isHeldEarly ? running[0] : labelledStable(revisions);
  if (stable && stable === current) {
    const others = running.filter((each) => each !== stable).map(({ number }) => number);
    return `its update is not over, since revision ${others.join(' and ')} still has pods. Ask again once those have gone`;
  }
  if (rollout) return unpromoted(rollout, stable?.number);
  const undo = `kubectl rollout undo deployment/${metadata.name}${stable ? ` --to-revision=${stable.number}` : ''}`;
  return `its template is held and has not been promoted, and Kubernetes would release it. Go back with \`${undo}\`, or release it in steps with ${CANARY} and a running controller`;
}
