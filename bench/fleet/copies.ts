// Copies a few apps into a whole fleet, in etcd. Through the API server, 10,000 of them and their pods would take an hour.
//
// The copies have their model's hash and digest, so both controllers must compare templates to recognise them.
import { randomUUID } from 'node:crypto';
import type { ControlPlane } from '../../test/rig/control-plane.ts';
import type { App } from './fleet.ts';

/** Both are bytes, one to a character. */
interface Stored {
  key: string;
  value: string;
}

const UID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
/** etcd's limit. */
const MOST_IN_A_TRANSACTION = 128;

/** Gives each app the objects of the model that has its role, and deletes the models. No API server may be running. */
export async function copyModels(plane: ControlPlane, models: App[], apps: App[]): Promise<void> {
  const { kvs } = await plane.askEtcd('range', { key: btoa('/registry/'), range_end: btoa('/registry0') });
  const stored = (kvs as Stored[]).map(({ key, value }) => ({ key: atob(key), value: atob(value) }));
  const objectsOf = ({ namespace, name }: App): Stored[] =>
    stored.filter(({ key }) => key.includes(`/${namespace}/${name}`));
  const writes: object[] = [];
  const flush = async (least: number): Promise<void> => {
    while (writes.length >= least) await plane.askEtcd('txn', { success: writes.splice(0, MOST_IN_A_TRANSACTION) });
  };
  for (const model of models) {
    const objects = objectsOf(model).filter(({ key }) => !key.startsWith('/registry/events/'));
    for (const app of apps.filter(({ role }) => role === model.role)) {
      for (const { key, value } of copiesFor(app, model, objects))
        writes.push({ request_put: { key: btoa(key), value: btoa(value) } });
      await flush(MOST_IN_A_TRANSACTION);
    }
    for (const { key } of objectsOf(model)) writes.push({ request_delete_range: { key: btoa(key) } });
  }
  await flush(1);
}

/** Every replacement has the length of what it replaces, so protobuf stays as valid as JSON does. */
export function copiesFor(app: App, model: App, objects: Stored[]): Stored[] {
  const uids = new Map<string, string>();
  const uidFor = (uid: string): string => uids.get(uid) ?? (uids.set(uid, randomUUID()).get(uid) as string);
  const copy = (bytes: string): string =>
    bytes.replaceAll(model.name, app.name).replaceAll(model.namespace, app.namespace).replaceAll(UID, uidFor);
  return objects.map(({ key, value }) => ({ key: copy(key), value: copy(value) }));
}
