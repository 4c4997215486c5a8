import { type Kind, REPLICA_SET, type Ref, ROLLOUT, refTo } from '../api/kinds.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import { Cache } from './cache.ts';
import { Executor } from './executor.ts';
import { Interests } from './interests.ts';
import { type Prober, Probes } from './probes/probes.ts';
import { type Outcome, Queue } from './queue.ts';
import { type Machinery, Reconciler } from './reconciler.ts';
import { Recorder } from './recorder.ts';
import type { Runtime } from './runtime.ts';

export const DEFAULT_SETTLE_SECONDS = 5;

export interface ControllerSettings extends Runtime {
  settleSeconds?: number | undefined;
  /** Have load balancers confirm weights, through `probers`. */
  verifyWeights?: boolean | undefined;
  probers?: Record<string, Prober> | undefined;
}

/** Runs every Rollout in the cluster. Resolves once the signal has aborted and the writes under way have ended. */
export async function runController(settings: ControllerSettings): Promise<void> {
  const { settleSeconds = DEFAULT_SETTLE_SECONDS, verifyWeights = false, probers = {}, ...runtime } = settings;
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

  function wake(keys: string[]): void {
    for (const key of keys) queue.add(key);
  }

  function changed(kind: Kind, object: KubeObject): void {
    const owner = controllerOf(object);
    const name = kind === ROLLOUT ? object.metadata.name : owner?.kind === ROLLOUT.kind ? owner.name : undefined;
    if (name !== undefined) queue.add(`${object.metadata.namespace}/${name}`);
    wake(interests.inObject(refTo(kind, object)));
  }

  async function pass(key: string): Promise<Outcome> {
    const [namespace = '', name = ''] = key.split('/');
    const ref: Ref = { kind: ROLLOUT, namespace, name };
    if (!cache.get(ref)) {
      reconcilers.delete(key);
      interests.forget(key);
      return {};
    }
    const reconciler =
      reconcilers.get(key) ?? new Reconciler(key, ref, machinery, new Probes(runtime, probers, () => queue.add(key)));
    reconcilers.set(key, reconciler);
    return reconciler.pass();
  }

  cache.watch(ROLLOUT);
  cache.watch(REPLICA_SET);
  if (!runtime.signal.aborted)
    await new Promise((resolve) => runtime.signal.addEventListener('abort', resolve, { once: true }));
  await queue.stopped();
  await Promise.all([cache.stopped(), recorder.stopped()]);
}
