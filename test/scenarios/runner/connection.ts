// The controller's way to the embedded cluster. It shows which writes are Serin's, and can be made to misbehave.
import { type Kind, REPLICA_SET, type Ref, ROLLOUT, refKey, refTo } from '../../../src/api/kinds.ts';
import { sleep } from '../../../src/cluster/clock.ts';
import type { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { ApiError, type Cluster } from '../../../src/cluster/port.ts';

export class Connection implements Cluster {
  /** True while the store takes one of the controller's writes. */
  writing = false;
  /** Kinds, or a version such as `v1` for patches of its ReplicaSet alone. */
  refuseWritesTo: string[] = [];
  /** In seconds. The write lands at once, and watches tell of it. */
  delayStatusResponses = 0;
  /** Writes that show that the controller's cache went back to an older Rollout. */
  readonly regressions: string[] = [];
  readonly #cluster: EmbeddedCluster;
  readonly #delivered = new Map<string, { version: number; at: number }>();

  constructor(cluster: EmbeddedCluster) {
    this.#cluster = cluster;
  }

  list: Cluster['list'] = (kind, scope) => this.#cluster.list(kind, scope);
  get: Cluster['get'] = (ref) => this.#cluster.get(ref);
  dryRun: Cluster['dryRun'] = (ref, patch, subresource) => this.#cluster.dryRun(ref, patch, subresource);
  create: Cluster['create'] = (kind, object) => this.#write(kind, () => this.#cluster.create(kind, object));
  delete: Cluster['delete'] = (ref, conditions) => this.#write(ref.kind, () => this.#cluster.delete(ref, conditions));
  evict: Cluster['evict'] = (ref, conditions) => this.#write(ref.kind, () => this.#cluster.evict(ref, conditions));

  watch: Cluster['watch'] = (kind, options, onEvent) =>
    this.#cluster.watch<any>(kind, options, (event) => {
      if (event.type !== 'BOOKMARK') {
        const delivery = { version: Number(event.object.metadata.resourceVersion), at: this.#cluster.clock.now() };
        this.#delivered.set(refKey(refTo(kind, event.object)), delivery);
      }
      onEvent(event);
    });

  patch: Cluster['patch'] = async (ref, patch, subresource) => {
    if (ref.kind.kind === ROLLOUT.kind) this.#checkFresh(ref, Number((patch.metadata as any)?.resourceVersion));
    const image =
      ref.kind.kind === REPLICA_SET.kind && this.#cluster.store.get<any>(ref)?.spec.template.spec.containers[0].image;
    if (this.refuseWritesTo.includes(image)) throw new ApiError(403, `the image ${image} is banned`);
    const written = await this.#write(ref.kind, () => this.#cluster.patch<any>(ref, patch, subresource));
    if (subresource && this.delayStatusResponses) await sleep(this.#cluster.clock, this.delayStatusResponses * 1000);
    return written;
  };

  #checkFresh(ref: Ref, version: number): void {
    const delivered = this.#delivered.get(refKey(ref));
    if (delivered && version < delivered.version && delivered.at < this.#cluster.clock.now()) {
      this.regressions.push(`Serin acted on version ${version} of a Rollout, having been sent ${delivered.version}`);
    }
  }

  #write<T>(kind: Kind, write: () => Promise<T>): Promise<T> {
    if (this.refuseWritesTo.includes(kind.kind)) {
      return Promise.reject(new ApiError(500, `cannot write ${kind.plural}: the admission webhook is down`));
    }
    this.writing = true;
    const result = write();
    this.writing = false;
    return result;
  }
}
