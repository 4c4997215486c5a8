// Kubernetes' Deployment controller: when it looks at a Deployment, and what it then tries, in the same order as the real one.

import { wholeNumber } from '../../api/annotation.ts';
import { DEPLOYMENT, REPLICA_SET, type Ref, refKey, refTo } from '../../api/kinds.ts';
import { DEPLOYMENT_DESIRED_REPLICAS } from '../../api/labels.ts';
import { controllerOf, type Deployment, type KubeObject, type ReplicaSet } from '../../api/objects.ts';
import { matches } from '../../api/selector.ts';
import type { Clock } from '../clock.ts';
import { ApiError } from '../port.ts';
import { countsOf, deadlineOf, isComplete, notePause, withProgress } from './deployment-status.ts';
import { recreate, rollingUpdate, scale } from './deployment-strategies.ts';
import { Sync } from './deployment-sync.ts';
import { type Store, sameKind } from './store.ts';

const FIRST_RETRY_MS = 5;
/** After so many failures it leaves a Deployment alone until something changes. */
const MOST_RETRIES = 15;

export class Deployments {
  /** Whether Serin's admission policies are in force. */
  policies = true;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #reactionMs: number;
  readonly #due = new Map<string, { at: number; cancel(): void }>();
  readonly #failures = new Map<string, number>();

  constructor(store: Store, clock: Clock, reactionMs: number) {
    this.#store = store;
    this.#clock = clock;
    this.#reactionMs = reactionMs;
    store.onChange(({ kind, before, after }) => {
      const object = (after ?? before) as KubeObject;
      if (sameKind(kind, DEPLOYMENT)) this.#syncIn(refTo(DEPLOYMENT, object), reactionMs);
      if (sameKind(kind, REPLICA_SET)) for (const ref of this.#concernedBy(object)) this.#syncIn(ref, reactionMs);
    });
  }

  #concernedBy(replicaSet: KubeObject): Ref[] {
    const { namespace = '', labels } = replicaSet.metadata;
    const owner = controllerOf(replicaSet);
    if (owner) return owner.kind === DEPLOYMENT.kind ? [{ kind: DEPLOYMENT, namespace, name: owner.name }] : [];
    const deployments = this.#store.list<Deployment>(DEPLOYMENT, { namespace });
    return deployments.filter(({ spec }) => matches(spec.selector, labels)).map((each) => refTo(DEPLOYMENT, each));
  }

  #syncIn(ref: Ref, ms: number): void {
    const [key, at] = [refKey(ref), this.#clock.now() + ms];
    const due = this.#due.get(key);
    if (due && due.at <= at) return;
    due?.cancel();
    this.#due.set(key, { at, cancel: this.#clock.after(ms, () => this.#attempt(ref, key)) });
  }

  #attempt(ref: Ref, key: string): void {
    const failures = this.#failures.get(key) ?? 0;
    this.#due.delete(key);
    this.#failures.delete(key);
    const deployment = this.#store.get<Deployment>(ref);
    if (!deployment) return;
    try {
      const sync = new Sync(this.#store, deployment, this.policies, this.#clock.now());
      run(sync);
      const dueAt = deadlineOf(sync.deployment);
      if (dueAt !== undefined) this.#syncIn(ref, Math.max(0, dueAt - sync.now) + 1000);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (failures === MOST_RETRIES) return;
      this.#failures.set(key, failures + 1);
      this.#syncIn(ref, this.#reactionMs + FIRST_RETRY_MS * 2 ** failures);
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
