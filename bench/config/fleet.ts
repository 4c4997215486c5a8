// Rollouts with snapshots in one namespace of a control plane of their own, and a controller to measure on it.
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { CONFIG_MAP, ROLLOUT } from '../../src/api/kinds.ts';
import type { Rollout } from '../../src/api/rollout.ts';
import { rolloutOf } from '../../test/real/helpers/loads.ts';
import { Rig } from '../../test/rig/rig.ts';
import { waitFor } from '../../test/rig/wait.ts';
import { type Controller, LIMITED, serin, start, untilReady } from '../fleet/contenders.ts';
import { PROBE } from '../fleet/usage.ts';

export const ROLLOUTS = 10;
export const few = pLimit(8);

export const configMap = (name: string, value: string) => ({
  apiVersion: CONFIG_MAP.apiVersion,
  kind: CONFIG_MAP.kind,
  metadata: { name },
  data: { value },
});

export class Fleet {
  readonly rig = new Rig();
  readonly names = Array.from({ length: ROLLOUTS }, (_, index) => `web-${index}`);
  namespace = '';
  #changes = 0;

  /** Each Rollout names `each` ConfigMaps of 1 KiB that no other does. They are at rest afterwards, and no controller runs. */
  async deploy(each: number, mode: 'Live' | 'Snapshot'): Promise<void> {
    const { rig } = this;
    await rig.start({ routerCrds: false, auditReads: true });
    this.namespace = await rig.namespace();
    for (const name of this.names) {
      const names = Array.from({ length: each }, (_, index) => `${name}-${index}`);
      const objects = names.map((own) => configMap(own, own.padEnd(1024)));
      await few.map(objects, (object) => rig.cluster.apply(this.namespace, object));
      const rollout = rolloutOf(name, 'v1', 2, [{ setWeight: 50 }, { pause: {} }]);
      Object.assign(rollout.spec, { config: { configMaps: mode, settleSeconds: 0 }, revisionHistoryLimit: 1 });
      const envFrom = names.map((own) => ({ configMapRef: { name: own } }));
      for (const container of rollout.spec.template.spec.containers) Object.assign(container, { envFrom });
      await rig.cluster.apply(this.namespace, rollout);
    }
    const controller = await this.startController();
    await this.untilAll('Healthy', controller);
    await controller.stop();
  }

  async startController(): Promise<Controller> {
    const contender = serin(resolve('dist/cli/main.js'), PROBE);
    const controller = await start(this.rig, contender, LIMITED, { ipc: true });
    await untilReady(contender, controller);
    return controller;
  }

  /** Changes one ConfigMap of each Rollout, and promotes the updates. */
  async update(controller: Controller): Promise<void> {
    const { rig, namespace, names } = this;
    const value = String(++this.#changes).padEnd(1024);
    for (const name of names) await rig.cluster.apply(namespace, configMap(`${name}-0`, value));
    await this.untilAll('Paused', controller);
    for (const name of names) await this.setStatus(name, { pauseConditions: null });
    await this.untilAll('Healthy', controller);
  }

  setStatus(name: string, status: object): Promise<unknown> {
    return this.rig.cluster.patch({ kind: ROLLOUT, namespace: this.namespace, name }, { status }, 'status');
  }

  async untilAll(phase: string, { ended }: Controller): Promise<void> {
    const haveIt = async (): Promise<boolean> => {
      const { items } = await this.rig.cluster.list<Rollout>(ROLLOUT, { namespace: this.namespace });
      return items.every(({ status }) => status?.phase === phase);
    };
    await waitFor(`every Rollout to be ${phase}`, haveIt, { signal: ended, timeoutMs: 300_000, intervalMs: 250 });
  }
}
