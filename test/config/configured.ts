// A Rollout whose pods take their environment from ConfigMaps and Secrets, and what those pods get.
import { expect } from 'vitest';
import { CONFIG_MAP, COPIES, ORIGINALS, POD, REPLICA_SET, ROLLOUT, refTo, SECRET } from '../../src/api/kinds.ts';
import { COPY, COPY_FOR } from '../../src/api/labels.ts';
import type { Venue } from './venue.ts';

export type Place = Pick<Venue, 'cluster' | 'namespace' | 'eventually'>;

export const base64 = (text: string) => Buffer.from(text).toString('base64');
export const configMapRef = (name: string) => ({ configMapRef: { name } });
export const secretRef = (name: string) => ({ secretRef: { name } });

/** Writes the object with one key, `value`, and with the annotation in which `kubectl apply` repeats it. */
export async function put({ cluster, namespace }: Place, kind: keyof typeof ORIGINALS, name: string, value: string) {
  const data = { value: kind === 'Secret' ? base64(value) : value };
  const applied = { apiVersion: 'v1', kind, metadata: { name, namespace }, data };
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(applied) };
  const object = { ...applied, metadata: { name, namespace, annotations } };
  const ref = { kind: ORIGINALS[kind], namespace, name };
  return (await cluster.get(ref)) ? cluster.patch(ref, object) : cluster.create(ref.kind, object);
}

export function templateWith(name: string, image: string, envFrom: object[]) {
  return { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'web', image, envFrom }] } };
}

/** An update pauses with half of its two pods. */
export function rolloutWith(name: string, envFrom: object[], spec: object, image = 'v1') {
  return {
    apiVersion: ROLLOUT.apiVersion,
    kind: ROLLOUT.kind,
    metadata: { name },
    spec: {
      replicas: 2,
      selector: { matchLabels: { app: name } },
      template: templateWith(name, image, envFrom),
      strategy: { canary: { steps: [{ setWeight: 50 }, { pause: {} }] } },
      ...spec,
    },
  };
}

/** The objects that a pod or a template names, as `Kind/name`. */
export function namedBy({ spec }: any): string[] {
  return spec.containers[0].envFrom.map(({ configMapRef, secretRef }) =>
    secretRef ? `Secret/${secretRef.name}` : `ConfigMap/${configMapRef.name}`,
  );
}

export class Configured {
  readonly place: Place;
  readonly name: string;

  static async create(place: Place, name: string, envFrom: object[], spec: object): Promise<Configured> {
    const { cluster, namespace } = place;
    await cluster.create(ROLLOUT, { ...rolloutWith(name, envFrom, spec), metadata: { name, namespace } });
    return new Configured(place, name);
  }

  constructor(place: Place, name: string) {
    this.place = place;
    this.name = name;
  }

  get ref() {
    return { kind: ROLLOUT, namespace: this.place.namespace, name: this.name };
  }

  rollout(): Promise<any> {
    return this.place.cluster.get(this.ref);
  }

  set(spec: object) {
    return this.place.cluster.patch(this.ref, { spec });
  }

  setTemplate(image: string, envFrom: object[]) {
    return this.set({ template: templateWith(this.name, image, envFrom) });
  }

  promote() {
    return this.place.cluster.patch(this.ref, { status: { pauseConditions: null } }, 'status');
  }

  abort() {
    return this.place.cluster.patch(this.ref, { status: { abort: true } }, 'status');
  }

  retry() {
    return this.place.cluster.patch(this.ref, { status: { abort: false } }, 'status');
  }

  replicaSets(): Promise<any[]> {
    return this.#own(REPLICA_SET);
  }

  async pods(): Promise<any[]> {
    return (await this.#own(POD)).filter(({ metadata }) => !metadata.deletionTimestamp);
  }

  /** As `Kind/name`, in order. */
  async copies(kinds: (keyof typeof COPIES)[] = ['ConfigMap', 'Secret']): Promise<string[]> {
    const { cluster, namespace } = this.place;
    const lists = await Promise.all(kinds.map((kind) => cluster.list(COPIES[kind], { namespace, hasLabel: COPY })));
    return lists
      .flatMap(({ items }) => items)
      .filter(({ metadata }) => metadata.annotations?.[COPY_FOR] === this.name)
      .map(({ kind, metadata }) => `${kind}/${metadata.name}`)
      .sort();
  }

  /** Its image and the value of each object that it names, such as `v1 blue`. No kubelet runs, so this is what it would read. */
  async contentOf(pod: any): Promise<string> {
    const { cluster, namespace } = this.place;
    const values = namedBy(pod).map(async (key) => {
      const [kind, name] = key.split('/');
      const object: any = await cluster.get({ kind: kind === 'Secret' ? SECRET : CONFIG_MAP, namespace, name });
      if (!object) return `(no ${key})`;
      return kind === 'Secret' ? Buffer.from(object.data.value, 'base64').toString() : object.data.value;
    });
    return [pod.spec.containers[0].image, ...(await Promise.all(values))].join(' ');
  }

  /** How many pods have each content. */
  async census(): Promise<Record<string, number>> {
    const counts: Record<string, number> = {};
    for (const each of await Promise.all((await this.pods()).map((pod) => this.contentOf(pod))))
      counts[each] = (counts[each] ?? 0) + 1;
    return counts;
  }

  /** Waits for this phase with exactly these pods, and gives the status. */
  reaches(phase: string, pods: Record<string, number>): Promise<any> {
    return this.place.eventually(async () => {
      const { status } = await this.rollout();
      expect({ phase: status?.phase, pods: await this.census() }, `${this.name}: ${status?.message}`).toEqual({
        phase,
        pods,
      });
      return status;
    });
  }

  /** Deletes every pod, and waits for as many new ones. */
  async replacePods(): Promise<void> {
    const pods = await this.pods();
    for (const pod of pods) await this.place.cluster.delete(refTo(POD, pod));
    const former = pods.map(({ metadata }) => metadata.uid);
    await this.place.eventually(async () =>
      expect((await this.pods()).filter(({ metadata }) => !former.includes(metadata.uid))).toHaveLength(pods.length),
    );
  }

  async #own(kind): Promise<any[]> {
    const { cluster, namespace } = this.place;
    return (await cluster.list(kind, { namespace, selector: { matchLabels: { app: this.name } } })).items;
  }
}
