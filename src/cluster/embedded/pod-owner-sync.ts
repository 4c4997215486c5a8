// What the StatefulSet and DaemonSet controllers do alike in one look at a workload. A write that a policy denies throws.

import { safeHash } from '../../api/hash.ts';
import { type ControllerRevision, isStatefulSet, type PodOwner } from '../../api/in-place/objects.ts';
import { CONTROLLER_REVISION, type Kind, POD, refTo } from '../../api/kinds.ts';
import { REVISION_HASH } from '../../api/labels.ts';
import { applyPatch, diff } from '../../api/merge-patch.ts';
import { controlledBy, controllerOf, type KubeObject, type Pod, type PodTemplate } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { parseTime } from '../../api/time.ts';
import { ownerRef } from '../../workloads/pod-owner/changes.ts';
import { hashOf } from '../../workloads/pod-owner/placement.ts';
import { storedTemplate } from '../../workloads/template.ts';
import { ApiError } from '../port.ts';
import type { OwnedPods } from './owned-pods.ts';
import { deniesCurrentRevision, deniesDeletion, deniesRevision } from './policies.ts';
import type { Store } from './store.ts';

export interface Surroundings {
  store: Store;
  kubelets: OwnedPods;
  hasPolicies: boolean;
  now: number;
}

export class Sync<Owner extends PodOwner = PodOwner> {
  readonly owner: Owner;
  readonly store: Store;
  readonly #surroundings: Surroundings;

  constructor(owner: Owner, surroundings: Surroundings) {
    this.owner = owner;
    this.store = surroundings.store;
    this.#surroundings = surroundings;
  }

  /** Those that are stopping too. */
  get pods(): Pod[] {
    return this.#owned(POD) as Pod[];
  }

  /** Oldest first. */
  get revisions(): ControllerRevision[] {
    return (this.#owned(CONTROLLER_REVISION) as ControllerRevision[]).sort((a, b) => a.revision - b.revision);
  }

  adoptOrphans(): void {
    const { metadata, spec } = this.owner;
    for (const kind of [CONTROLLER_REVISION, POD])
      for (const each of this.store.list(kind, { namespace: metadata.namespace }))
        if (!controllerOf(each) && !each.metadata.deletionTimestamp && matches(spec.selector, each.metadata.labels))
          this.store.patch(refTo(kind, each), { metadata: { ownerReferences: [controlledBy(this.owner)] } });
  }

  /** The revision of the template, which is created or given the highest number. */
  recordTemplate(): ControllerRevision {
    const { metadata, spec } = this.owner;
    const { revisions } = this;
    const next = (revisions.at(-1)?.revision ?? 0) + 1;
    const known = revisions.findLast((each) => storedTemplate(templateOf(each)) === storedTemplate(spec.template));
    if (known)
      return known === revisions.at(-1)
        ? known
        : this.store.patch(refTo(CONTROLLER_REVISION, known), { revision: next });
    const hash = safeHash(storedTemplate(spec.template));
    const revision = {
      apiVersion: CONTROLLER_REVISION.apiVersion,
      kind: CONTROLLER_REVISION.kind,
      metadata: {
        name: `${metadata.name}-${hash}`,
        namespace: metadata.namespace,
        labels: {
          ...spec.template.metadata?.labels,
          [isStatefulSet(this.owner) ? 'controller.kubernetes.io/hash' : REVISION_HASH]: hash,
        },
        annotations: metadata.annotations,
        ownerReferences: [controlledBy(this.owner)],
      },
      revision: next,
      data: { spec: { template: { ...spec.template, $patch: 'replace' } } },
    };
    this.#admit(deniesRevision(revision));
    return this.store.create(CONTROLLER_REVISION, revision);
  }

  /** What the revision's pods have as their label. */
  hashOf({ metadata }: ControllerRevision): string {
    return isStatefulSet(this.owner) ? metadata.name : (metadata.labels?.[REVISION_HASH] ?? '');
  }

  createPod(revision: ControllerRevision, place: { name: string } | { nodeName: string }): void {
    const spec = 'nodeName' in place ? place : {};
    const template = applyPatch(templateOf(revision), {
      metadata: { labels: { [REVISION_HASH]: this.hashOf(revision) } },
      spec,
    });
    this.#surroundings.kubelets.create(this.owner, template as PodTemplate, 'name' in place ? place.name : undefined);
  }

  /** Tries them all, as the real controllers do, before it gives up. */
  delete(kind: Kind, objects: readonly KubeObject[]): void {
    const denied = objects.filter((each) => this.#surroundings.hasPolicies && deniesDeletion(each));
    for (const each of objects) if (!denied.includes(each)) this.store.delete(refTo(kind, each));
    this.#admit(denied.length > 0);
  }

  /** A revision that has pods, or is among `inUse`, is never pruned. */
  pruneHistory(inUse: readonly ControllerRevision[]): void {
    const live = new Set([...this.pods.map(hashOf), ...inUse.map((each) => this.hashOf(each))]);
    const unused = this.revisions.filter((each) => !live.has(this.hashOf(each)));
    const counted = isStatefulSet(this.owner) ? unused.length : this.revisions.length - 1;
    const excess = Math.max(0, counted - (this.owner.spec.revisionHistoryLimit ?? 10));
    for (const each of unused.slice(0, excess)) this.delete(CONTROLLER_REVISION, [each]);
  }

  saveStatus(fields: object): void {
    const status = { ...fields, observedGeneration: this.owner.metadata.generation };
    const patch = diff(this.owner.status ?? {}, status);
    this.#admit(deniesCurrentRevision(this.owner, status));
    if (patch) this.store.patch(ownerRef(this.owner), { status: patch }, 'status');
  }

  /** Infinity for a pod that is not ready. */
  availableAt(pod: Pod): number {
    const ready = pod.status?.conditions?.find(({ type, status }) => type === 'Ready' && status === 'True');
    return ready
      ? (parseTime(ready.lastTransitionTime) ?? 0) + (this.owner.spec.minReadySeconds ?? 0) * 1000
      : Infinity;
  }

  isReady(pod: Pod): boolean {
    return this.availableAt(pod) < Infinity;
  }

  isAvailable(pod: Pod): boolean {
    return this.availableAt(pod) <= this.#surroundings.now;
  }

  #owned(kind: Kind): KubeObject[] {
    const { namespace, uid } = this.owner.metadata;
    return this.store.list(kind, { namespace }).filter((each) => controllerOf(each)?.uid === uid);
  }

  #admit(isDenied: boolean): void {
    if (isDenied && this.#surroundings.hasPolicies) throw new ApiError(422, 'an admission policy denies that');
  }
}

function templateOf({ data }: ControllerRevision): PodTemplate {
  return applyPatch(data?.spec?.template, { $patch: null }) as PodTemplate;
}
