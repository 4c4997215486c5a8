// AnalysisRuns on the embedded cluster, under controllers that can be killed.
import { ANALYSIS_RUN, EVENT, SECRET } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { runController } from '../../../src/controllers/controller.ts';

export const web = { web: { url: 'http://checks.test' } };
export const result = (value) => ({ type: 'result', result: value, value: JSON.stringify(value) }) as const;

const METHODS = ['list', 'watch', 'get', 'create', 'patch', 'dryRun', 'delete', 'evict'];

export class Stage {
  readonly cluster = new EmbeddedCluster();
  readonly clock = this.cluster.clock;
  readonly store = this.cluster.store;
  readonly logs: any[] = [];

  /** Every request goes through `intercept(method, args, send, kill)`. A killed controller gets no further answer. */
  start(providers, { intercept = (_method, _args, send, _kill) => send(), ...settings }: any = {}) {
    const stop = new AbortController();
    const kill = () => stop.abort();
    const dead = new Promise(() => {});
    const request = (method, args) => {
      const send = () => (stop.signal.aborted ? dead : this.cluster[method](...args));
      return Promise.resolve(intercept(method, args, send, kill)).then((answer) =>
        stop.signal.aborted ? dead : answer,
      );
    };
    const cluster = Object.fromEntries(METHODS.map((method) => [method, (...args) => request(method, args)]));
    const entry = (fields, message) => this.logs.push({ ...fields, message });
    const log = { debug: entry, info: entry, warn: entry, error: entry };
    void runController({ cluster, clock: this.clock, log, signal: stop.signal, providers, ...settings });
    return kill;
  }

  create(spec, name = 'run', metadata = {}) {
    const { apiVersion, kind } = ANALYSIS_RUN;
    this.store.create(ANALYSIS_RUN, { apiVersion, kind, metadata: { name, namespace: 'shop', ...metadata }, spec });
  }

  secret(namespace, name, values: Record<string, string>) {
    const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
    this.store.create<any>(SECRET, { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, data });
  }

  ref(name = 'run') {
    return { kind: ANALYSIS_RUN, namespace: 'shop', name };
  }

  status(name = 'run') {
    return this.store.get<any>(this.ref(name))?.status;
  }

  terminate(name = 'run') {
    this.store.patch(this.ref(name), { spec: { terminate: true } });
  }

  events() {
    return this.store.list<any>(EVENT);
  }

  seconds(seconds: number) {
    return this.clock.advance(seconds * 1000);
  }
}
