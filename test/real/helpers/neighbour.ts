import { createServer } from 'node:http';
import type { Kind } from '../../../src/api/kinds.ts';
import { ANALYSIS_TEMPLATE, REPLICA_SET, ROLLOUT } from '../../../src/api/kinds.ts';
import type { Rig } from '../../rig/rig.ts';
import { counting, rolloutOf } from './loads.ts';

const REPLICAS = 4;
const STEPS = {
  updated: [{ setWeight: 25 }, { analysis: { templates: [{ templateName: 'success-rate' }] } }],
  aborted: [{ setWeight: 50 }, { pause: {} }],
};
const PATIENCE_MS = 120_000;

/** A well-behaved namespace, with one Rollout to update and one to abort. It waits on watches, so its times are exact. */
export class Neighbour {
  readonly namespace: string;
  readonly #rig: Rig;
  #images = 0;

  static async deploy(rig: Rig): Promise<Neighbour> {
    const neighbour = new Neighbour(rig, await rig.namespace());
    const server = await counting((listener) => createServer(listener), '{"successRate":0.99}');
    rig.onStop(server.stop);
    const web = { url: `http://127.0.0.1:${server.port}` };
    const metrics = [{ name: 'success', successCondition: 'result.successRate > 0.9', provider: { web } }];
    const { apiVersion, kind } = ANALYSIS_TEMPLATE;
    await rig.cluster.apply(neighbour.namespace, {
      apiVersion,
      kind,
      metadata: { name: 'success-rate' },
      spec: { metrics },
    });
    await Promise.all([neighbour.#release('updated', 'Healthy'), neighbour.#release('aborted', 'Healthy')]);
    return neighbour;
  }

  private constructor(rig: Rig, namespace: string) {
    this.#rig = rig;
    this.namespace = namespace;
  }

  /** Gives the milliseconds from a new image, through one analysis, until it is Healthy. */
  update(): Promise<number> {
    return this.#release('updated', 'Healthy');
  }

  /** Starts the update that `abort` is to end. */
  async pause(): Promise<void> {
    await this.#release('aborted', 'Paused');
  }

  /** Gives the milliseconds from the command until the canary is scaled to zero. */
  async abort(): Promise<number> {
    const ref = { kind: ROLLOUT, namespace: this.namespace, name: 'aborted' };
    const canary = `aborted-${(await this.#rig.cluster.get<any>(ref)).status.currentPodHash}`;
    return this.#timed(
      REPLICA_SET,
      canary,
      () => this.#rig.cluster.patch(ref, { status: { abort: true } }, 'status'),
      ({ spec }) => spec.replicas === 0,
    );
  }

  #release(name: keyof typeof STEPS, phase: string): Promise<number> {
    const image = `v${++this.#images}`;
    return this.#timed(
      ROLLOUT,
      name,
      () => this.#rig.cluster.apply(this.namespace, rolloutOf(name, image, REPLICAS, STEPS[name])),
      ({ metadata, spec, status }) =>
        spec.template.spec.containers[0].image === image &&
        status?.observedGeneration === String(metadata.generation) &&
        status.phase === phase,
    );
  }

  async #timed(
    kind: Kind,
    name: string,
    act: () => Promise<unknown>,
    isDone: (object: any) => boolean,
  ): Promise<number> {
    const { cluster, crashed } = this.#rig;
    const scope = { namespace: this.namespace, name };
    const { resourceVersion } = await cluster.list(kind, scope);
    const done = new AbortController();
    const patience = setTimeout(() => done.abort(), PATIENCE_MS);
    const signal = AbortSignal.any([done.signal, crashed]);
    const began = performance.now();
    let [last, tookMs]: [any?, number?] = [];
    const watch = cluster.watch(kind, { ...scope, resourceVersion, signal }, (event) => {
      if (event.type === 'BOOKMARK' || tookMs !== undefined) return;
      last = event.object;
      if (!isDone(last)) return;
      tookMs = performance.now() - began;
      done.abort();
    });
    await Promise.all([watch, act()]).finally(() => clearTimeout(patience));
    crashed.throwIfAborted();
    if (tookMs === undefined) throw new Error(`${name} did not finish. Its status: ${JSON.stringify(last?.status)}`);
    return tookMs;
  }
}
