// A Bench whose Rollout takes snapshots of ConfigMap `app` and Secret `db`.
import { CONFIG_MAP, SECRET } from '../../src/api/kinds.ts';
import { UNDO } from '../../src/api/labels.ts';
import { intercept } from '../../src/cluster/intercept.ts';
import { ApiError } from '../../src/cluster/port.ts';
import { promoteFull } from '../../src/operate/actions.ts';
import { revisionsIn } from '../../src/operate/state/revisions.ts';
import { Bench } from './bench.ts';

export const APP = { kind: CONFIG_MAP, namespace: 'shop', name: 'app' };
export const DB = { kind: SECRET, namespace: 'shop', name: 'db' };
export const SNAPSHOTS = { configMaps: 'Snapshot', secrets: 'Snapshot' };

export const base64 = (text: string) => Buffer.from(text).toString('base64');

export const templateWith = (configMap = 'app', image = 'web:1') => ({
  metadata: { labels: { app: 'web' } },
  spec: {
    containers: [{ name: 'web', image, envFrom: [{ secretRef: { name: 'db' } }] }],
    volumes: [{ name: 'settings', configMap: { name: configMap } }],
  },
});

export function create(bench: Bench, { kind, namespace, name }: typeof APP, data: object) {
  return bench.cluster.create(kind, { apiVersion: 'v1', kind: kind.kind, metadata: { name, namespace }, data } as any);
}

/** Revision 1 is Healthy, with `LEVEL: info`. An update waits at a pause. */
export async function configured(config: object | null = SNAPSHOTS) {
  const steps = [{ setWeight: 25 }, { pause: {} }];
  const bench = await Bench.start({ steps }, { template: templateWith() });
  await create(bench, APP, { LEVEL: 'info' });
  await create(bench, DB, { password: base64('first-secret') });
  await bench.cluster.patch(bench.ref, { spec: { config } } as any);
  await bench.pass(60);
  return bench;
}

/** Changes ConfigMap `app`. By default its update is then at the pause. */
export async function change(bench: Bench, data: object, seconds = 60) {
  await bench.cluster.patch(APP, { data } as any);
  await bench.pass(seconds);
}

export async function promoted(bench: Bench) {
  await promoteFull(bench.cluster, bench.ref);
  await bench.pass(120);
}

export async function copyOf(bench: Bench, hash: string, kind = CONFIG_MAP) {
  const revision = revisionsIn(await bench.objects()).find((each) => each.hash === hash);
  return { kind, namespace: 'shop', name: revision?.copies.find((each) => each.kind === kind.kind)?.copy ?? '' };
}

/** The `LEVEL` that the stable's pods get. */
export async function stableLevel(bench: Bench) {
  return bench.cluster.store.get<any>(await copyOf(bench, bench.rollout.status.stableRS))?.data.LEVEL;
}

export const undoAnnotation = (bench: Bench) => JSON.parse(bench.rollout.metadata.annotations[UNDO] ?? 'null');

/** The cluster, for someone who may not read these kinds. */
export const without = (bench: Bench, kinds = ['ConfigMap', 'Secret']) =>
  intercept(bench.cluster, ({ kind }, send) =>
    kinds.includes(kind.kind) ? Promise.reject(new ApiError(403, 'forbidden')) : send(),
  );
