import { type Kind, REPLICA_SET, type Ref, ROLLOUT, SERVICE } from '../api/kinds.ts';
import { INSTANCE_ID, MANAGED_BY } from '../api/labels.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import { Cache } from './cache.ts';
import { Executor } from './executor.ts';
import { Interests } from './interests.ts';
import { type Prober, Probes } from './probes/probes.ts';
import { type Outcome, Queue } from './queue.ts';
import { type Machinery, Reconciler } from './reconciler.ts';
import { Recorder } from './recorder.ts';
import { releasePass } from './releaser.ts';
import type { Runtime } from './runtime.ts';

export const DEFAULT_SETTLE_SECONDS = 5;

export interface ControllerSettings extends Runtime {
  settleSeconds?: number | undefined;
  /** Have load balancers confirm weights, through `probers`. */
  verifyWeights?: boolean | undefined;
  probers?: Record<string, Prober> | undefined;
  /** Runs only the Rollouts with this instance-id label. Without one, only those that have no such label. */
  instanceId?: string | undefined;
}

/** Runs the cluster's Rollouts. Resolves once the signal has aborted and the writes under way have ended. */
export async function runController(settings: ControllerSettings): Promise<void> {
  const {
    settleSeconds = DEFAULT_SETTLE_SECONDS,
    verifyWeights = false,
    probers = {},
    instanceId = '',
    ...runtime
  } = settings;
  const interests = new Interests();
  const recorder = new Recorder(runtime);
  const queue = new Queue(runtime, pass);
  const cache = new Cache(runtime, { changed, listed: (kind) => wake(interests.inKind(kind)) });
  const executor = new Executor(runtime, cache, recorder);
  const machinery: Machinery = {
    runtime,
    options: { settleSeconds, verifyWeights },
    cache,
    interests,
    executor,
    recorder,
  };
  const reconcilers = new Map<string, Reconciler>();

  function isOurs(rollout: KubeObject): boolean {
    return (rollout.metadata.labels?.[INSTANCE_ID] ?? '') === instanceId;
  }

  function wake(keys: string[]): void {
    for (const key of keys) queue.add(key);
  }

  function changed(kind: Kind, object: KubeObject): void {
    const { namespace, name, annotations } = object.metadata;
    const owner = controllerOf(object);
    if (kind === ROLLOUT) queue.add(`${namespace}/${name}`);
    if (owner?.kind === ROLLOUT.kind) queue.add(`${namespace}/${owner.name}`);
    if (kind === SERVICE && annotations?.[MANAGED_BY] !== undefined) queue.add(`${namespace}/${name}/service`);
    wake(interests.inObject(kind, object));
  }

  async function pass(key: string): Promise<Outcome> {
    const [namespace = '', name = '', isService] = key.split('/');
    if (isService) return releasePass(machinery, isOurs, key, { kind: SERVICE, namespace, name });
    const ref: Ref = { kind: ROLLOUT, namespace, name };
    const rollout = cache.get(ref);
    if (!rollout || !isOurs(rollout)) {
      reconcilers.delete(key);
      interests.forget(key);
      return {};
    }
    const reconciler =
      reconcilers.get(key) ?? new Reconciler(key, ref, machinery, new Probes(runtime, probers, () => queue.add(key)));
    reconcilers.set(key, reconciler);
    return reconciler.pass();
  }

  for (const kind of [ROLLOUT, REPLICA_SET, SERVICE]) cache.watch(kind);
  if (!runtime.signal.aborted)
    await new Promise((resolve) => runtime.signal.addEventListener('abort', resolve, { once: true }));
  await queue.stopped();
  await Promise.all([cache.stopped(), recorder.stopped()]);
}
