// Kubernetes' Deployment controller: when it looks at a Deployment, and what it then tries, in the same order as the real one.

import { wholeNumber } from '../../api/annotation.ts';
import { DEPLOYMENT, REPLICA_SET, type Ref, refTo } from '../../api/kinds.ts';
import { DEPLOYMENT_DESIRED_REPLICAS } from '../../api/labels.ts';
import { controllerOf, type Deployment, type KubeObject, type ReplicaSet } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import type { Clock } from '../clock.ts';
import { ApiError } from '../port.ts';
import { countsOf, deadlineOf, isComplete, notePause, withProgress } from './deployment-status.ts';
import { recreate, rollingUpdate, scale } from './deployment-strategies.ts';
import { Sync } from './deployment-sync.ts';
import { type Store, sameKind } from './store.ts';
import { WorkQueue } from './work-queue.ts';

const FIRST_RETRY_MS = 5;
/** After so many failures it leaves a Deployment alone until something changes. */
const MOST_RETRIES = 15;

export class Deployments {
  /** Whether Serin's admission policies are in force. */
  policies = true;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #reactionMs: number;
  readonly #queue: WorkQueue;

  constructor(store: Store, clock: Clock, reactionMs: number) {
    this.#store = store;
    this.#clock = clock;
    this.#queue = new WorkQueue(clock, (ref, failures) => this.#attempt(ref, failures));
    this.#reactionMs = reactionMs;
    store.onChange(({ kind, before, after }) => {
      const object = (after ?? before) as KubeObject;
      if (sameKind(kind, DEPLOYMENT)) this.#queue.add(refTo(DEPLOYMENT, object), reactionMs);
      if (sameKind(kind, REPLICA_SET)) for (const ref of this.#concernedBy(object)) this.#queue.add(ref, reactionMs);
    });
  }

  #concernedBy(replicaSet: KubeObject): Ref[] {
    const { namespace = '', labels } = replicaSet.metadata;
    const owner = controllerOf(replicaSet);
    if (owner) return owner.kind === DEPLOYMENT.kind ? [{ kind: DEPLOYMENT, namespace, name: owner.name }] : [];
    const deployments = this.#store.list<Deployment>(DEPLOYMENT, { namespace });
    return deployments.filter(({ spec }) => matches(spec.selector, labels)).map((each) => refTo(DEPLOYMENT, each));
  }

  #attempt(ref: Ref, failures: number): void {
    const deployment = this.#store.get<Deployment>(ref);
    if (!deployment) return;
    try {
      const sync = new Sync(this.#store, deployment, this.policies, this.#clock.now());
      run(sync);
      const dueAt = deadlineOf(sync.deployment);
      if (dueAt !== undefined) this.#queue.add(ref, Math.max(0, dueAt - sync.now) + 1000);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (failures === MOST_RETRIES) return;
      this.#queue.retry(ref, failures + 1, this.#reactionMs + FIRST_RETRY_MS * 2 ** failures);
    }
  }
}

/** A write that is refused ends it. */
function run(sync: Sync): void {
  const { metadata, spec } = sync.deployment;
  if (!metadata.deletionTimestamp) sync.adoptOrphans();
  notePause(sync);
  sync.updateNew();
  const isScaled = ({ metadata }: ReplicaSet): boolean =>
    (wholeNumber(metadata.annotations?.[DEPLOYMENT_DESIRED_REPLICAS]) ?? sync.replicas) !== sync.replicas;
  if (metadata.deletionTimestamp || spec.paused || sync.active.some(isScaled)) {
    if (!metadata.deletionTimestamp) scale(sync);
    if (spec.paused) sync.pruneHistory();
    sync.saveStatus(countsOf(sync));
    return;
  }
  if (spec.strategy?.type === 'Recreate') recreate(sync);
  else rollingUpdate(sync);
  if (isComplete(sync.deployment, sync.deployment.status)) sync.pruneHistory();
  sync.saveStatus(withProgress(sync, countsOf(sync)));
}
