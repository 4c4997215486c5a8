// Rollouts in several namespaces of the embedded cluster, under a controller with any settings.
import { setMaxListeners } from 'node:events';
import { ROLLOUT } from '../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../src/cluster/embedded/cluster.ts';
import { runController } from '../../src/controllers/controller.ts';
import { silentLog } from '../../src/runtime/log.ts';
import { template } from '../core/fixtures.ts';

export const METRICS = [{ name: 'errors', provider: { web: { url: 'http://checks.test' } } }];

export class Shop {
  readonly cluster = new EmbeddedCluster();
  readonly clock = this.cluster.clock;
  readonly store = this.cluster.store;

  start(settings: object = {}) {
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const providers = { web: { measure: async () => ({ type: 'verdict', phase: 'Successful' }) as const } };
    const { cluster, clock } = this;
    void runController({ cluster, clock, log: silentLog, signal: stop.signal, providers, ...settings });
    return () => stop.abort();
  }

  create(kind, namespace, name, spec, labels?) {
    this.store.create(kind, {
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata: { name, namespace, labels },
      spec,
    });
  }

  rollout(namespace, canary: object = {}, labels?) {
    const spec = {
      replicas: 2,
      selector: { matchLabels: { app: 'web' } },
      template: template('v1'),
      strategy: { canary },
    };
    this.create(ROLLOUT, namespace, 'web', spec, labels);
  }

  ref(namespace) {
    return { kind: ROLLOUT, namespace, name: 'web' };
  }

  status(namespace) {
    return this.store.get<any>(this.ref(namespace)).status;
  }

  update(namespace, image) {
    this.store.patch(this.ref(namespace), { spec: { template: template(image) } } as any);
    return this.minute();
  }

  minute() {
    return this.clock.advance(60_000);
  }
}
