// An Experiment on the embedded cluster. Pods take 10 s, and those with the image "broken" never start.
import { ANALYSIS_RUN, ANALYSIS_TEMPLATE, EVENT, EXPERIMENT, REPLICA_SET, SERVICE } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { runController } from '../../../src/controllers/controller.ts';
import { silentLog } from '../../../src/runtime/log.ts';
import { experiment } from '../../core/experiment/fixtures.ts';

const METHODS = ['list', 'watch', 'get', 'create', 'patch', 'delete'];
const namespace = 'shop';

export const ref = (kind, name) => ({ kind, namespace, name });

/** Measures every 10 s, `count` times or for ever, and always finds `verdict`. */
export function analysis(name, verdict, count?: number, rest = {}) {
  const args = [{ name: 'verdict', value: verdict }];
  return { name, templateName: count ? `count-${count}` : 'open', args, ...rest };
}

export class Lab {
  broken = new Set(['broken']);
  readonly cluster = new EmbeddedCluster({
    podStartup: (_, { spec }) => (this.broken.has(spec?.containers?.[0]?.image ?? '') ? Infinity : 10_000),
  });
  readonly store = this.cluster.store;
  readonly clock = this.cluster.clock;
  /** In place of what the arguments say. */
  verdict: string | undefined;

  constructor(spec = {}, metadata = {}) {
    for (const count of [undefined, 1, 10]) {
      const metric = {
        name: `m${count ?? ''}`,
        interval: '10s',
        count,
        provider: { web: { url: 'http://checks.test/{{args.verdict}}' } },
      };
      const args = [{ name: 'verdict' }, { name: 'note', value: '' }];
      this.create(ANALYSIS_TEMPLATE, { name: count ? `count-${count}` : 'open' }, { metrics: [metric], args });
    }
    this.add(spec, metadata);
  }

  add(spec, metadata = {}) {
    return this.store.create<any>(EXPERIMENT, experiment(spec, { namespace, ...metadata }));
  }

  create(kind, metadata, spec) {
    return this.store.create<any>(kind, {
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata: { namespace, ...metadata },
      spec,
    });
  }

  /** Every request goes through `intercept`. Returns the way to kill the controller, which then gets no further answer. */
  start(intercept: any = (_method, _args, send) => send(), instanceId?: string) {
    const stop = new AbortController();
    const dead = new Promise(() => {});
    const request = async (method, args) => {
      const answer = stop.signal.aborted
        ? dead
        : await intercept(method, args, (...other) => this.cluster[method](...(other.length ? other : args)));
      return stop.signal.aborted ? dead : answer;
    };
    const cluster: any = Object.fromEntries(METHODS.map((method) => [method, (...args) => request(method, args)]));
    const measure = async ({ metric }) => ({
      type: 'verdict',
      phase: this.verdict ?? metric.provider.web.url.split('/').at(-1),
    });
    const providers: any = { web: { measure } };
    void runController({ cluster, clock: this.clock, log: silentLog, signal: stop.signal, providers, instanceId });
    return () => stop.abort();
  }

  /** Returns the phase by then. */
  async after(seconds: number) {
    await this.clock.advance(seconds * 1000);
    return this.status().phase;
  }

  edit(patch, name = 'trial') {
    this.store.patch(ref(EXPERIMENT, name), patch);
  }

  status(name = 'trial') {
    return this.get(EXPERIMENT, name).status ?? {};
  }

  get(kind, name) {
    return this.store.get<any>(ref(kind, name));
  }

  sizes() {
    return Object.fromEntries(
      this.store.list<any>(REPLICA_SET).map(({ metadata, spec }) => [metadata.name, spec.replicas]),
    );
  }

  services() {
    return this.store.list(SERVICE).map(({ metadata }) => metadata.name);
  }

  runs() {
    return Object.fromEntries(
      this.store.list<any>(ANALYSIS_RUN).map(({ metadata, status }) => [metadata.name, status?.phase]),
    );
  }

  reasons() {
    return this.store
      .list<any>(EVENT)
      .flatMap(({ involvedObject, reason }) => (involvedObject.name === 'trial' ? reason : []));
  }
}
