// The two controllers: how each is installed and started, and how it shows that it is ready.
import { existsSync } from 'node:fs';
import { crds } from '../../src/api/crds.ts';
import { ACCOUNT, grantRights, HOME } from '../../test/rig/installation.ts';
import type { Rig } from '../../test/rig/rig.ts';
import { type Child, freePort } from '../../test/rig/sandbox.ts';
import { waitFor } from '../../test/rig/wait.ts';
import { nodeInImage } from './image.ts';

export interface Contender {
  name: string;
  /** Names the fleets that it has prepared. */
  key: string;
  command: string[];
  env?: Record<string, string>;
  /** Its CRDs and its rights. Changes nothing where they are in place. */
  install(rig: Rig): Promise<void>;
  isReady(controller: Controller): boolean | Promise<boolean>;
}

export interface Controller extends Child {
  startedAt: number;
  healthPort: number;
  metricsPort: number;
  /** Aborts, with the log, when the process ends. */
  ended: AbortSignal;
}

export const LIMITED = ['--qps=40', '--burst=80'];
export const UNELECTED = '--leader-elect=false';
export const UNLIMITED = ['--qps=100000', '--burst=100000'];

/** Node gets the flags that it gets in the image, and then `nodeFlags`. */
export function serin(main: string, nodeFlags: string[]): Contender {
  const image = nodeInImage();
  // Argo Rollouts has no wait for a router to follow a change.
  const flags = ['--listen-address=127.0.0.1', '--settle-seconds=0'];
  return {
    name: 'Serin',
    key: 'serin',
    command: [process.execPath, ...image.flags, ...nodeFlags, main, 'controller', ...flags],
    env: { NODE_ENV: 'production', NODE_OPTIONS: image.options },
    install: async (rig) => void (await Promise.all([installSerinsCrds(rig), grantRights(rig.cluster)])),
    isReady: async ({ healthPort, logs, process }) =>
      // A standby calls itself ready too.
      (logs().includes('"leading"') || process.spawnargs.includes(UNELECTED)) &&
      logs().includes('"watching"') &&
      (await fetch(`http://127.0.0.1:${healthPort}/readyz`)).ok,
  };
}

/** It listens on every interface, so the caller must be in a network namespace of its own. */
export function peer(program: string, crdFolder: string | undefined): Contender {
  return {
    name: 'Argo Rollouts',
    key: crdFolder ? 'peer' : 'peer-on-serins-crds',
    command: [program],
    async install(rig) {
      if (crdFolder) await rig.kubectl('apply', '--server-side', `--kustomize=${crdFolder}`);
      else await installSerinsCrds(rig);
      // Through Serin's account, so that the API server's fairness rules and its audit log treat both alike.
      await rig.cluster.apply('', {
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'ClusterRoleBinding',
        metadata: { name: 'peer' },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
        subjects: [{ kind: 'User', name: ACCOUNT }],
      });
    },
    isReady: ({ logs }) => logs().includes('Started controller'),
  };
}

function installSerinsCrds(rig: Rig): Promise<void> {
  return rig.cluster.apply('', ...crds());
}

export async function start(
  rig: Rig,
  contender: Contender,
  flags: string[],
  { ipc = false } = {},
): Promise<Controller> {
  const [healthPort, metricsPort] = [await freePort(), await freePort()];
  const command = [...contender.command, `--healthzPort=${healthPort}`, `--metricsPort=${metricsPort}`, ...flags];
  const KUBECONFIG = rig.controlPlane.kubeconfig('serin');
  const env = { HOME: rig.sandbox.folder, POD_NAMESPACE: HOME, KUBECONFIG, ...contender.env };
  const startedAt = Date.now();
  const child = rig.sandbox.spawn(contender.key, command, { env, ipc });
  const ending = new AbortController();
  child.process.once('exit', (code, signal) => {
    // A rig that is stopped for another failure has already removed the log.
    const log = existsSync(rig.sandbox.folder) ? child.logs().slice(-3000) : '';
    ending.abort(new Error(`${contender.name} ended with ${code ?? signal}:\n${log}`));
  });
  return { ...child, startedAt, healthPort, metricsPort, ended: ending.signal };
}

export async function untilReady(contender: Contender, controller: Controller): Promise<void> {
  const what = (): string => `${contender.name} to be ready. Its log ends:\n${controller.logs().slice(-3000)}`;
  await waitFor(what, () => contender.isReady(controller), { timeoutMs: 600_000, signal: controller.ended });
}

/** Scrapes its metrics. */
export async function countSeries({ metricsPort }: Controller): Promise<number> {
  const response = await fetch(`http://127.0.0.1:${metricsPort}/metrics`);
  if (!response.ok) throw new Error(`/metrics answered ${response.status}`);
  return (await response.text()).split('\n').filter((line) => line && !line.startsWith('#')).length;
}
