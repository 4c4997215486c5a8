import { wholeNumber } from '../../api/annotation.ts';
import { safeHash } from '../../api/hash.ts';
import { DEPLOYMENT, REPLICA_SET, refTo } from '../../api/kinds.ts';
import {
  DEPLOYMENT_DESIRED_REPLICAS,
  DEPLOYMENT_MAX_REPLICAS,
  DEPLOYMENT_REVISION,
  TEMPLATE_HASH,
} from '../../api/labels.ts';
import { applyPatch, diff, type MergePatch } from '../../api/merge-patch.ts';
import { controlledBy, controllerOf, type Deployment, type Labels, type ReplicaSet } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import { withoutTemplateHash } from '../../workloads/deployment/index.ts';
import { rollingLimits } from '../../workloads/deployment/settings.ts';
import { storedTemplate } from '../../workloads/template.ts';
import { ApiError } from '../port.ts';
import { withCondition } from './deployment-conditions.ts';
import { deniesReplicaSet, deniesStatus } from './policies.ts';
import type { Store } from './store.ts';

const NOT_INHERITED = /^(deployment\.kubernetes\.io\/|kubectl\.kubernetes\.io\/last-applied-configuration$)/;

/** One look at a Deployment, and the writes that the Deployment controller can make in it. A denied one throws an ApiError. */
export class Sync {
  readonly now: number;
  readonly replicas: number;
  deployment: Deployment;
  /** Oldest first. */
  all: ReplicaSet[];
  readonly #store: Store;
  readonly #policies: boolean;

  constructor(store: Store, deployment: Deployment, policies: boolean, now: number) {
    this.now = now;
    this.replicas = deployment.spec.replicas ?? 1;
    this.deployment = deployment;
    this.#store = store;
    this.#policies = policies;
    this.all = this.#ownedBy(deployment.metadata.uid);
  }

  get new(): ReplicaSet | undefined {
    const wanted = storedTemplate(this.deployment.spec.template);
    return this.all.find(({ spec }) => storedTemplate(withoutTemplateHash(spec.template)) === wanted);
  }

  get old(): ReplicaSet[] {
    const current = this.new;
    return this.all.filter((each) => each !== current);
  }

  get active(): ReplicaSet[] {
    return this.all.filter(({ spec }) => spec.replicas > 0);
  }

  adoptOrphans(): void {
    const { metadata, spec } = this.deployment;
    const orphans = this.#ownedBy(undefined).filter((each) => matches(spec.selector, each.metadata.labels));
    const patch = { metadata: { ownerReferences: [controlledBy(this.deployment)] } };
    for (const orphan of orphans) this.#store.patch(refTo(REPLICA_SET, orphan), patch);
    if (orphans.length > 0) this.all = this.#ownedBy(metadata.uid);
  }

  /** The new ReplicaSet, if there is one, gets the Deployment's annotations and the highest revision. */
  updateNew(): void {
    const current = this.new;
    if (!current) return;
    const annotations = this.#annotationsForNew(current);
    this.#patch(current, {
      metadata: { annotations },
      spec: { minReadySeconds: this.deployment.spec.minReadySeconds ?? null },
    });
    this.saveStatus(this.deployment.status, annotations[DEPLOYMENT_REVISION]);
  }

  createNew(replicas: number): void {
    const { metadata, spec } = this.deployment;
    const hash = safeHash(`${storedTemplate(spec.template)}${this.all.length}`);
    const labels = { ...spec.template.metadata?.labels, [TEMPLATE_HASH]: hash };
    const object: ReplicaSet = {
      apiVersion: REPLICA_SET.apiVersion,
      kind: REPLICA_SET.kind,
      metadata: {
        name: `${metadata.name}-${hash}`,
        namespace: metadata.namespace,
        labels,
        annotations: { ...this.#annotationsForNew(undefined), ...this.#sizeAnnotations() },
        ownerReferences: [controlledBy(this.deployment)],
      },
      spec: {
        replicas,
        minReadySeconds: spec.minReadySeconds,
        selector: { ...spec.selector, matchLabels: { ...spec.selector.matchLabels, [TEMPLATE_HASH]: hash } },
        template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
      },
    };
    const isDenied = this.#policies && deniesReplicaSet(undefined, object);
    if (!isDenied) this.all.push(this.#store.create(REPLICA_SET, object));
    this.saveStatus(
      withCondition(this, this.deployment.status, isDenied ? 'ReplicaSetCreateError' : 'NewReplicaSetCreated'),
    );
    this.#refuse(isDenied);
  }

  resize(replicaSet: ReplicaSet, replicas: number): void {
    this.#patch(replicaSet, { metadata: { annotations: this.#sizeAnnotations() }, spec: { replicas } });
  }

  pruneHistory(): void {
    const old = this.old.sort((a, b) => numberOf(a) - numberOf(b));
    for (const each of old.slice(0, Math.max(0, old.length - (this.deployment.spec.revisionHistoryLimit ?? 10)))) {
      if (each.spec.replicas + (each.status?.replicas ?? 0) > 0) continue;
      this.#refuse(deniesReplicaSet(each, undefined));
      this.#store.delete(refTo(REPLICA_SET, each));
      this.all = this.all.filter((other) => other !== each);
    }
  }

  saveStatus(status: Deployment['status'], revision?: string): void {
    this.#refuse(deniesStatus(this.deployment, { ...this.deployment, status }));
    const metadata = revision === undefined ? undefined : { annotations: { [DEPLOYMENT_REVISION]: revision } };
    const patch = { metadata, status: diff(this.deployment.status ?? {}, status ?? {}) };
    this.deployment = this.#store.patch(refTo(DEPLOYMENT, this.deployment), patch, 'status');
  }

  #patch(before: ReplicaSet, patch: MergePatch): void {
    this.#refuse(deniesReplicaSet(before, applyPatch(before, patch) as ReplicaSet));
    const after = this.#store.patch<ReplicaSet>(refTo(REPLICA_SET, before), patch);
    this.all = this.all.map((each) => (each.metadata.uid === after.metadata.uid ? after : each));
  }

  #refuse(isDenied: boolean): void {
    if (isDenied && this.#policies) throw new ApiError(422, "Serin's admission policies deny it");
  }

  #ownedBy(uid: string | undefined): ReplicaSet[] {
    const { namespace } = this.deployment.metadata;
    const age = ({ metadata }: ReplicaSet): string => `${metadata.creationTimestamp} ${metadata.name}`;
    return this.#store
      .list<ReplicaSet>(REPLICA_SET, { namespace })
      .filter((each) => controllerOf(each)?.uid === uid)
      .sort((a, b) => (age(a) < age(b) ? -1 : 1));
  }

  #annotationsForNew(current: ReplicaSet | undefined): Labels {
    const inherited = Object.entries(this.deployment.metadata.annotations ?? {}).filter(
      ([key]) => !NOT_INHERITED.test(key),
    );
    const number = Math.max(1, ...this.all.map((each) => numberOf(each) + (each === current ? 0 : 1)));
    return { ...Object.fromEntries(inherited), [DEPLOYMENT_REVISION]: String(number) };
  }

  #sizeAnnotations(): Labels {
    const most = this.replicas + rollingLimits(this.deployment, this.replicas).maxSurge;
    return { [DEPLOYMENT_DESIRED_REPLICAS]: String(this.replicas), [DEPLOYMENT_MAX_REPLICAS]: String(most) };
  }
}

export function total(
  replicaSets: readonly ReplicaSet[],
  count: (replicaSet: ReplicaSet) => number | undefined,
): number {
  return replicaSets.reduce((sum, each) => sum + (count(each) ?? 0), 0);
}

function numberOf({ metadata }: ReplicaSet): number {
  return wholeNumber(metadata.annotations?.[DEPLOYMENT_REVISION]) ?? 0;
}
