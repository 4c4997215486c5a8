// Writes a history by hand, for the checker's own tests. Revisions are named by their hashes: v1, v2, v3.
import { POD_HASH } from '../../src/api/labels.ts';
import { applyPatch } from '../../src/api/merge-patch.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import type { Delivered } from './change.ts';
import { Checker, type CheckerOptions } from './checker.ts';
import { keyOf } from './history.ts';
import type { Canary, Status } from './manifest.ts';

export const ROUTED: Canary = {
  stableService: 'stable',
  canaryService: 'canary',
  trafficRouting: { plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: 'web' } } },
};
export const DYNAMIC: Canary = { ...ROUTED, dynamicStableScale: true };
export const PAUSED: Status = {
  pauseConditions: [{ reason: 'CanaryPauseStep' }],
  phase: 'Paused',
  duration: { manualPauseStartedAt: '1970-01-01T00:01:00Z' },
};

/** Starts at rest, with 10 pods of v1. Each method is a write by Serin, except within `others`. */
export class Story {
  readonly checker: Checker;
  now = 0;
  /** What Serin's watches have delivered. Default: everything. */
  delivered: Delivered | undefined;
  readonly #objects = new Map<string, KubeObject>();
  #version = 0;
  #bySerin = true;

  constructor(canary: Canary, options: Partial<CheckerOptions> = {}) {
    this.checker = new Checker({ name: 'web', ...options });
    const status = { stableRS: 'v1', currentPodHash: 'v1', phase: 'Healthy', observedGeneration: '1' };
    const spec = { replicas: 10, template: templateOf('v1'), strategy: { canary } };
    this.others(() => {
      this.write('Rollout', 'web', { metadata: { generation: 1 }, spec, status });
      this.size('v1', 10).select('stable', 'v1').select('canary', 'v1').weight(0);
    });
    this.available('v1', 10).wait(60);
  }

  /** The rules that have been broken. */
  get broken(): string[] {
    return this.checker.violations.map(({ promise, rule }) => `${promise} ${rule}`);
  }

  get time(): string {
    return new Date(this.now).toISOString();
  }

  object(kind: string, name: string): KubeObject | undefined {
    return this.#objects.get(keyOf(kind, name));
  }

  write(kind: string, name: string, patch: object): this {
    const before = this.object(kind, name);
    const metadata = { name, resourceVersion: String(++this.#version) };
    const after = applyPatch(applyPatch(before, patch), { kind, metadata }) as KubeObject;
    this.#objects.set(keyOf(kind, name), after);
    const delivered = this.delivered && [this.delivered];
    this.checker.observe({ at: this.now, before, after, bySerin: this.#bySerin, delivered });
    return this;
  }

  /** Somebody else deletes an object. */
  remove(kind: string, name: string): this {
    this.checker.observe({ at: this.now, before: this.object(kind, name), bySerin: false });
    this.#version++;
    this.#objects.delete(keyOf(kind, name));
    return this;
  }

  others(write: (story: this) => unknown): this {
    this.#bySerin = false;
    write(this);
    this.#bySerin = true;
    return this;
  }

  /** From now on, Serin's watch on the kind delivers nothing. */
  lag(kind: string): this {
    this.delivered = { ...this.delivered, [kind]: this.#version };
    return this;
  }

  wait(seconds: number): this {
    this.now += seconds * 1000;
    return this;
  }

  edit(spec: object): this {
    return this.others(() => this.write('Rollout', 'web', { spec }));
  }

  /** A person's patch of the status. */
  command(status: object): this {
    return this.others(() => this.status(status));
  }

  status(status: object): this {
    return this.write('Rollout', 'web', { status });
  }

  /** A new template, which Serin takes up at this step. */
  update(hash: string, currentStepIndex = 0, more: Status = {}): this {
    this.edit({ template: templateOf(hash) });
    const duration = { rolloutStartedAt: this.time, finishedAt: null };
    return this.status({
      currentPodHash: hash,
      currentStepIndex,
      phase: 'Progressing',
      message: 'waiting',
      duration,
      ...more,
    });
  }

  size(hash: string, replicas: number): this {
    const metadata = { labels: { [POD_HASH]: hash }, ownerReferences: [{ name: 'web', controller: true }] };
    return this.write('ReplicaSet', hash, { metadata, spec: { replicas, template: templateOf(hash) } });
  }

  available(hash: string, availableReplicas: number): this {
    return this.others(() => this.write('ReplicaSet', hash, { status: { availableReplicas } }));
  }

  /** Sizes a revision, and its pods come up. */
  grow(hash: string, replicas: number): this {
    return this.size(hash, replicas).available(hash, replicas);
  }

  /** A ready pod, created now. */
  pod(hash: string, name: string, labels = {}): this {
    const metadata = { labels, creationTimestamp: this.time, ownerReferences: [{ name: hash, controller: true }] };
    return this.others(() =>
      this.write('Pod', name, { metadata, status: { conditions: [{ type: 'Ready', status: 'True' }] } }),
    );
  }

  evict(name: string): this {
    return this.write('Pod', name, { metadata: { deletionTimestamp: this.time } });
  }

  select(service: string, hash: string | null): this {
    return this.write('Service', service, { spec: { selector: { [POD_HASH]: hash } } });
  }

  weight(weight: number, { stable = 100 - weight, header = false } = {}): this {
    const canary = { name: 'canary', weight };
    const byHeader = { matches: [{ headers: [{ name: 'x', value: 'y' }] }], backendRefs: [{ name: 'canary' }] };
    const split = { backendRefs: [{ name: 'stable', weight: stable }, canary] };
    return this.write('HTTPRoute', 'web', { spec: { rules: header ? [byHeader, split] : [split] } });
  }

  /** An update to v2 that has come, by the book, to this weight. */
  canaryAt(weight: number): this {
    return this.update('v2')
      .grow('v2', Math.ceil(weight / 10))
      .select('canary', 'v2')
      .wait(5)
      .weight(weight)
      .wait(5);
  }
}

export function templateOf(image: string): object {
  return { spec: { containers: [{ image }] } };
}
