// The only code that changes a Rollout or anything that it manages.
import type { Change } from '../api/changes.ts';
import { POD, type Ref, ROLLOUT, refTo } from '../api/kinds.ts';
import { FENCE } from '../api/labels.ts';
import { applyPatch, diff, type MergePatch } from '../api/merge-patch.ts';
import type { KubeObject, ObjectMeta } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { ApiError } from '../cluster/port.ts';
import type { Write } from '../core/gate/gate.ts';
import type { Decision } from '../core/report/decision.ts';
import type { Cache } from './cache.ts';
import type { Recorder } from './recorder.ts';
import type { Runtime } from './runtime.ts';

export interface Failure {
  ref: Ref;
  error: unknown;
}

export interface Execution {
  /** The Decision's status is the stored one. */
  saved: boolean;
  /** Whether any object changed. */
  wrote: boolean;
  failures: Failure[];
  /** The writes that timed out or were cut off, which may yet land. */
  unanswered: Change[];
}

/** The cluster's Rollout CRD is not Serin's, so nothing that the promises rest on can be remembered. */
export class ForeignCrd extends Error {
  constructor() {
    super("the Rollout CRD drops status.serin; install Serin's CRDs with `serin crds | kubectl apply -f -`");
  }
}

const PATIENCE_MS = 2000;

export class Executor {
  readonly #runtime: Runtime;
  readonly #cache: Cache;
  readonly #recorder: Recorder;

  constructor(runtime: Runtime, cache: Cache, recorder: Recorder) {
    this.#runtime = runtime;
    this.#cache = cache;
    this.#recorder = recorder;
  }

  /** Saves the status if it changed, and only then makes the moves. Each answer goes into the cache for the next pass. */
  async execute(rollout: KubeObject, decision: Decision): Promise<Execution> {
    const execution: Execution = { saved: true, wrote: false, failures: [], unanswered: [] };
    const ref = refTo(ROLLOUT, rollout);
    const status = diff(rollout.status ?? {}, decision.status);
    let version = rollout.metadata.resourceVersion;
    try {
      if (status) version = await this.#saveStatus(ref, status, version);
    } catch (error) {
      return { ...execution, saved: false, failures: [{ ref, error }] };
    }
    execution.wrote = version !== rollout.metadata.resourceVersion;
    const saved = asSaved(rollout, decision, version);
    if (execution.wrote) for (const event of decision.events) this.#recorder.record(saved, event);

    // The status write has moved the Rollout's own version on, and nothing else had changed it.
    const rebased = (write: Write): Change =>
      write.verb === 'patch' && write.ref.kind === ROLLOUT ? { ...write, resourceVersion: version ?? '' } : write;
    const started = this.#runtime.clock.now();
    for (const chain of decision.chains) {
      // Pod metadata comes last, and can wait for the next pass. An abort cannot.
      const canWait = chain.every((write) => write.ref.kind === POD && write.verb === 'patch');
      if (canWait && this.#runtime.clock.now() - started > PATIENCE_MS) return { ...execution, wrote: true };
      await this.#runChain(saved, chain.map(rebased), execution);
    }
    return execution;
  }

  /** Moves the object's version on, after which a write that was decided on the old one cannot land. */
  async fence(ref: Ref, version: string): Promise<void> {
    await this.#patch(ref, { metadata: { annotations: { [FENCE]: version } } }, version);
  }

  async #runChain(rollout: KubeObject, chain: Change[], execution: Execution): Promise<void> {
    for (const write of chain) {
      if (this.#runtime.signal.aborted) return;
      try {
        if (await this.#send(write)) execution.wrote = true;
      } catch (error) {
        execution.failures.push({ ref: write.ref, error });
        if (!(error instanceof ApiError) || error.status === 504) execution.unanswered.push(write);
        return;
      }
      if (write.event) this.#recorder.record(rollout, write.event);
    }
  }

  /** False if the server found nothing to change, as when it prunes a field: trying again would then never end. */
  write(write: Write): Promise<boolean> {
    return this.#send(write);
  }

  async #send(write: Change): Promise<boolean> {
    const { cluster } = this.#runtime;
    const store = this.#cache.store(write.ref.kind, write.ref.namespace);
    switch (write.verb) {
      case 'create':
        store.learn(await cluster.create(write.ref.kind, write.object));
        return true;
      case 'patch':
        return (await this.#patch(write.ref, write.patch, write.resourceVersion)) !== write.resourceVersion;
      case 'evict':
        // The answer does not hold the pod. The journal has the next pass read it, unless the watch is quicker.
        await cluster.evict(write.ref, { resourceVersion: write.resourceVersion });
        return true;
      case 'delete': {
        const known = this.#cache.get(write.ref);
        await cluster.delete(write.ref, { resourceVersion: write.resourceVersion });
        if (known) store.bury(known);
        return true;
      }
    }
  }

  async #saveStatus(ref: Ref, status: MergePatch, version: string | undefined): Promise<string | undefined> {
    const saved = await this.#patch(ref, { status }, version, 'status');
    const cached = this.#cache.get(ref) as Rollout | undefined;
    if (status.serin && cached && cached.metadata.resourceVersion === saved && !cached.status?.serin)
      throw new ForeignCrd();
    return saved;
  }

  /** Gives the object's new version. */
  async #patch(
    ref: Ref,
    patch: MergePatch,
    resourceVersion: string | undefined,
    subresource?: 'status',
  ): Promise<string | undefined> {
    const guarded = applyPatch(patch, { metadata: { resourceVersion } }) as MergePatch;
    const object = await this.#runtime.cluster.patch(ref, guarded, subresource);
    this.#cache.store(ref.kind, ref.namespace).learn(object);
    return object.metadata.resourceVersion;
  }
}

/** What a pass's events are about. It has the annotations that the pass writes next, so its revision fits its status. */
function asSaved(rollout: KubeObject, { status, chains }: Decision, resourceVersion: string | undefined): KubeObject {
  const own = chains.flat().find((write) => write.ref.kind === ROLLOUT);
  const metadata = applyPatch(rollout.metadata, own?.verb === 'patch' ? (own.patch.metadata ?? {}) : {}) as ObjectMeta;
  return { ...rollout, metadata: { ...metadata, resourceVersion }, status };
}
