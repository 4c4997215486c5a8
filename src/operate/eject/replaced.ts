// Hands back a workload that a Rollout has replaced. The workload's pods serve before any of the Rollout's go.
import { describeRef, type Ref, ROLLOUT, refTo } from '../../api/kinds.ts';
import type { Deployment } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { Cluster } from '../../cluster/port.ts';
import { unseenConfig } from '../../status/config.ts';
import { isInvalid, isUpdating, unseenSpec } from '../../status/update.ts';
import {
  hasFinalizer,
  hasTemplateOf,
  podsOfReferenced,
  type ReferencedWorkload,
  scalesWorkloadDown,
} from '../../workloads/referenced.ts';
import type { Revision } from '../../workloads/workload.ts';
import { unlessChanged } from '../command.ts';
import { withOriginals } from '../config/read.ts';
import { readObject, readRevisions } from '../read.ts';
import { workloadIn } from '../state/objects.ts';
import { revisionsIn } from '../state/revisions.ts';
import { configObstacle } from './config.ts';
import { type Awaited, type HandBack, NO_CONTROLLER, notEjected, remove, unpromoted } from './hand-back.ts';

export class ReplacedHandBack implements HandBack {
  readonly workload: Ref;
  readonly rollouts: Rollout[];
  /** Its pods have to start. */
  readonly timeoutMs: number = 600_000;
  readonly removed: Set<string> = new Set();
  readonly #cluster: Cluster;
  readonly #ref: Ref;

  constructor(cluster: Cluster, workload: Ref, rollout: Rollout) {
    this.#cluster = cluster;
    this.#ref = refTo(ROLLOUT, rollout);
    this.workload = workload;
    this.rollouts = [rollout];
  }

  async advance(): Promise<Awaited | undefined> {
    const stored = await this.#cluster.get<Rollout>(this.#ref);
    if (!stored || stored.metadata.uid !== this.rollouts[0]?.metadata.uid) return undefined;
    if (stored.metadata.deletionTimestamp) return this.#delete(stored);

    const objects = await withOriginals(this.#cluster, await readRevisions(this.#cluster, this.#ref));
    const rollout = objects.subject;
    const object = workloadIn(objects)?.object ?? (await readObject(this.#cluster, this.workload));
    const workload = { ref: this.workload, object } as ReferencedWorkload;
    const revisions = revisionsIn(objects);
    // Under its finalizer, the controller takes the same steps as below, and needs nobody to stay and watch.
    const isByController = scalesWorkloadDown(rollout) && hasFinalizer(rollout);
    const unseen = unseenConfig(rollout, objects.originals);
    if (unseen) return { what: `the controller to see ${unseen}`, fix: NO_CONTROLLER };
    const obstacle = configObstacle(objects, workload) ?? obstacleTo(rollout, workload, revisions, isByController);
    if (obstacle) throw notEjected(this.workload, obstacle);

    const awaited = isByController ? undefined : await this.#changeOver(rollout, workload, revisions);
    return awaited ?? this.#delete(rollout);
  }

  /** A Rollout that is scaled to 0 beside its workload takes the hashes off its Services before it removes a pod. */
  async #changeOver(
    rollout: Rollout,
    workload: ReferencedWorkload,
    revisions: Revision[],
  ): Promise<Awaited | undefined> {
    const name = describeRef(this.workload);
    const hasPods = revisions.some(({ size }) => size > 0);
    if (scalesWorkloadDown(rollout)) {
      await this.#cluster.patch(this.#ref, unlessChanged(rollout, { spec: { workloadRef: { scaleDown: 'never' } } }));
      return { what: `the controller to leave ${name} alone`, fix: NO_CONTROLLER };
    }
    if (hasPods && unseenSpec(rollout)) return { what: "the controller to see the Rollout's spec", fix: NO_CONTROLLER };

    const { size, available } = podsOfReferenced(workload);
    const needed = rollout.spec.replicas ?? size;
    if (size < needed)
      await this.#cluster.patch(this.workload, unlessChanged(workload.object, { spec: { replicas: needed } }));
    if (size < needed || available < needed)
      return { what: `pods of ${name}: ${available} of ${needed} are available`, fix: this.#podsFix };
    if (!hasPods && rollout.spec.replicas === 0) return undefined;
    if (rollout.spec.replicas !== 0)
      await this.#cluster.patch(this.#ref, unlessChanged(rollout, { spec: { replicas: 0 } }));
    return { what: `the traffic to move to ${name}, and the Rollout's pods to go`, fix: NO_CONTROLLER };
  }

  async #delete(rollout: Rollout): Promise<Awaited> {
    await remove(this.#cluster, rollout, this);
    const said = /the deletion is waiting for (.*?)(\. To delete the Rollout .*)?$/s.exec(
      rollout.status?.message ?? '',
    )?.[1];
    if (said) return { what: said, fix: this.#podsFix };
    return { what: `${describeRef(this.#ref)} to go`, fix: NO_CONTROLLER };
  }

  get #podsFix(): string {
    const { kind, name } = this.workload;
    return `The Rollout's pods go on serving; see \`kubectl describe ${kind.kind.toLowerCase()}/${name}\`.`;
  }
}

function obstacleTo(
  rollout: Rollout,
  workload: ReferencedWorkload,
  revisions: Revision[],
  isByController: boolean,
): string | undefined {
  const stable = revisions.find(({ hash }) => hash === rollout.status?.stableRS);
  if (isUpdating(rollout) || (stable && !hasTemplateOf(workload, stable))) return unpromoted(rollout, stable?.number);
  if (workload.object.metadata.deletionTimestamp) return 'it is being deleted. Create it again first';
  // A paused Deployment makes no ReplicaSet for its template, and would give the pods to an earlier one.
  if ((workload.object as Deployment).spec.paused)
    return `it is paused. First run \`kubectl rollout resume deployment/${workload.ref.name}\``;
  if (!isByController && isInvalid(rollout) && revisions.some(({ size }) => size > 0))
    return `the Rollout's spec is invalid, so its traffic cannot be moved safely. \`serin why ${rollout.metadata.name}\` says what to correct`;
  return undefined;
}
