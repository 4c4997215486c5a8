import { POD, type Ref, refTo } from '../../api/kinds.ts';
import { controlledBy, type KubeObject, type ReplicaSet } from '../../api/objects.ts';
import type { Clock } from '../clock.ts';
import { timestamp } from './admission.ts';
import type { Cohort } from './pods.ts';
import { type Store, sameKind } from './store.ts';

/** Hears of a pod that someone other than its ReplicaSet deleted. */
type OnLoss = (replicaSet: ReplicaSet, pod: Cohort) => void;

/** Keeps an object in the store for each pod that it is given. A pod stops at once: none is ever seen terminating. */
export class PodObjects {
  readonly #store: Store;
  readonly #clock: Clock;
  /** By the pod's name, which is unique across namespaces. */
  readonly #running = new Map<string | undefined, { ref: Ref; pod: Cohort; replicaSet: ReplicaSet }>();
  #named = 0;

  constructor(store: Store, clock: Clock, onLoss: OnLoss) {
    this.#store = store;
    this.#clock = clock;
    store.onChange(({ kind, before, after }) => {
      const lost = !after && sameKind(kind, POD) && this.#running.get(before?.metadata.name);
      if (!lost) return;
      this.#running.delete(lost.pod.name);
      onLoss(lost.replicaSet, lost.pod);
    });
  }

  /** The cohort's pods, each with a name. They have yet to be created. */
  name({ metadata }: ReplicaSet, cohort: Cohort): Cohort[] {
    const nextName = (): string => `${metadata.name}-${(++this.#named).toString(36).padStart(5, '0')}`;
    return Array.from({ length: cohort.count }, () => ({ ...cohort, count: 1, name: nextName() }));
  }

  create(replicaSet: ReplicaSet, pod: Cohort): void {
    const object = objectFor(replicaSet, pod);
    this.#running.set(pod.name, { ref: refTo(POD, object), pod, replicaSet });
    this.#store.create(POD, object, pod.createdAt);
    this.report(pod);
    const startsIn = pod.readyAt - this.#clock.now();
    if (startsIn > 0 && startsIn < Infinity) this.#clock.after(startsIn, () => this.report(pod));
  }

  /** Writes the pod's status, as a kubelet would. */
  report({ name, readyAt, createdAt, failedAt }: Cohort): void {
    const ref = this.#running.get(name)?.ref;
    if (!ref) return;
    const ready = readyAt <= this.#clock.now();
    const lastTransitionTime = timestamp(ready ? readyAt : (failedAt ?? createdAt));
    const conditions = [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime }];
    const phase = ready || failedAt !== undefined ? 'Running' : 'Pending';
    this.#store.patch(ref, { status: { phase, conditions } }, 'status');
  }

  delete({ name }: Cohort): void {
    const ref = this.#running.get(name)?.ref;
    this.#running.delete(name);
    if (ref) this.#store.delete(ref);
  }
}

function objectFor(replicaSet: ReplicaSet, { name = '', template }: Cohort): KubeObject {
  const { labels, annotations } = template.metadata ?? {};
  const { namespace } = replicaSet.metadata;
  const metadata = { name, namespace, labels, annotations, ownerReferences: [controlledBy(replicaSet)] };
  return { apiVersion: POD.apiVersion, kind: POD.kind, metadata, spec: template.spec };
}
