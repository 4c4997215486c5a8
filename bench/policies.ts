// What the admission policies cost the API server. Usage: npm run bench:policies
import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { DEPLOYMENT, REPLICA_SET, ROLLOUT } from '../src/api/kinds.ts';
import { STABLE } from '../src/api/labels.ts';
import type { Rollout } from '../src/api/rollout.ts';
import { deniesUpdate } from '../test/real/helpers/admission.ts';
import { deploymentOf, HALF } from '../test/real/helpers/in-place-objects.ts';
import type { Api } from '../test/rig/api.ts';
import { DEPLOYMENT_CONTROLLER, deployed } from '../test/rig/installation.ts';
import { Rig } from '../test/rig/rig.ts';
import { waitFor } from '../test/rig/wait.ts';
import { ADMISSION, apiServerMetrics, POLICY_PLUGIN } from './fleet/admission.ts';
import { progress } from './fleet/progress.ts';
import { hardware, median, table } from './fleet/report.ts';

const DEPLOYMENTS = 1000;
const ROUNDS = 3;
const PAUSE_SECONDS = 45;
const PLUGIN = [POLICY_PLUGIN, 'operation="UPDATE"'];

const rig = new Rig();

async function denials(): Promise<number[]> {
  const read = await apiServerMetrics(rig);
  const of = (resource: string) => read('apiserver_request_total', resource, 'code="422"', 'dry_run=""');
  return [of('resource="replicasets"'), of('resource="deployments"')];
}

async function countDenials(namespace: string, pauseSeconds: number): Promise<string[]> {
  const name = `paused-for-${pauseSeconds}`;
  const ref = { kind: ROLLOUT, namespace, name };
  const until = (phase: string) =>
    waitFor(phase, async () => (await rig.cluster.get<Rollout>(ref))?.status?.phase === phase, { timeoutMs: 120_000 });
  await rig.cluster.apply(namespace, deploymentOf('v1', HALF, {}, name));
  await until('Healthy');
  const start = await denials();
  await rig.cluster.patch({ ...ref, kind: DEPLOYMENT }, { spec: deploymentOf('v2', HALF, {}, name).spec });
  await until('Paused');
  const paused = await denials();
  await delay(pauseSeconds * 1000);
  const resumed = await denials();
  await rig.cluster.patch(ref, { status: { pauseConditions: null } }, 'status');
  await until('Healthy');
  const between = (from: number[], to: number[]) => to.map((count, index) => count - (from[index] ?? 0)).join(' + ');
  return [`${pauseSeconds} s`, between(start, await denials()), between(paused, resumed)];
}

async function populate(namespace: string): Promise<void> {
  await pLimit(8).map(Array(DEPLOYMENTS).keys(), (index) =>
    rig.cluster.apply(namespace, deploymentOf('v1', HALF, { replicas: 0 }, `web-${index}`)),
  );
  const stables = async () =>
    (await rig.cluster.list(REPLICA_SET, { namespace })).items.filter(({ metadata }) => metadata.labels?.[STABLE]);
  const options = { timeoutMs: 300_000, intervalMs: 3000 };
  await waitFor('every adoption', async () => (await stables()).length === DEPLOYMENTS, options);
}

/** Writes each ReplicaSet once. The write is admitted, so every expression is evaluated and etcd is reached. */
async function timeWrites(asController: Api, namespace: string): Promise<number[]> {
  const all = `/apis/apps/v1/namespaces/${namespace}/replicasets`;
  const times: number[] = [];
  for (const replicaSet of (await rig.cluster.request('GET', all)).items) {
    replicaSet.metadata.annotations.written = String(Date.now());
    const began = performance.now();
    await asController.request('PUT', `${all}/${replicaSet.metadata.name}`, replicaSet);
    times.push(performance.now() - began);
  }
  return times;
}

async function compareWrites(namespace: string): Promise<string[][]> {
  const asController = await rig.clusterAs(DEPLOYMENT_CONTROLLER);
  const rows: string[][] = [];
  await timeWrites(asController, namespace);
  for (let round = 0; round < 2 * ROUNDS; round++) {
    const isInForce = round % 2 === 1;
    await rig.kubectl(isInForce ? 'apply' : 'delete', '-k', deployed('policies'));
    await waitFor('the change', async () => (await deniesUpdate(asController, namespace)) === isInForce);
    const before = await apiServerMetrics(rig);
    const times = (await timeWrites(asController, namespace)).sort((a, b) => a - b);
    const after = await apiServerMetrics(rig);
    const rise = (name: string) => after(`${ADMISSION}_${name}`, ...PLUGIN) - before(`${ADMISSION}_${name}`, ...PLUGIN);
    const ms = [median(times), times[Math.floor(0.99 * times.length)] ?? NaN].map((each) => each.toFixed(2));
    const mean = ((1000 * rise('sum')) / rise('count')).toFixed(3);
    rows.push([isInForce ? 'in force' : 'deleted', ...ms, mean]);
  }
  return rows;
}

try {
  await rig.start({ routerCrds: false });
  const serin = rig.startController({ program: resolve('dist/cli/main.js') });
  const [few, many] = [await rig.namespace(), await rig.namespace()];
  progress('counting denials');
  const denied = [await countDenials(few, 0), await countDenials(few, PAUSE_SECONDS)];
  console.log(`${hardware()}.\n\nDenied writes, to ReplicaSets + to the Deployment's status:\n`);
  console.log(table(['pause', 'in the whole update', 'in the pause'], denied));

  progress(`creating ${DEPLOYMENTS} Deployments`);
  await populate(many);
  // Their answers to each write would be timed too, and Serin would take its marks off while the policies are away.
  await Promise.all([serin.stop(), rig.controlPlane.stopControllerManager()]);
  progress('timing writes');
  const head = ['policies', 'median, ms', '99th percentile, ms', 'mean in the admission plugin, ms'];
  const rows = await compareWrites(many);
  console.log(`\nA write to each of ${DEPLOYMENTS} ReplicaSets, as the Deployment controller:\n\n${table(head, rows)}`);
} finally {
  await rig.stop();
}
