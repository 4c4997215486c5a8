// What people do to the ConfigMaps and the Secret that a template names, and to their copies.

import { CONFIG_MAP, type Ref, refTo, SECRET } from '../../src/api/kinds.ts';
import { COPY, UNDO } from '../../src/api/labels.ts';
import { diff } from '../../src/api/merge-patch.ts';
import type { ConfigObject, ReplicaSet } from '../../src/api/objects.ts';
import { templateDigest } from '../../src/workloads/template.ts';
import { receivedBy } from '../checker/config.ts';
import { lastKnown } from '../checker/history.ts';
import { numberOf } from '../checker/rollback.ts';
import type { ConfigAction, ConfigFault } from './case.ts';
import { patchSpec } from './commands.ts';
import { asJson, imageOf } from './manifests.ts';
import { NAME, NAMESPACE } from './router-objects.ts';
import { ROLLOUT_REF, type World } from './world.ts';

/** The optional one comes second, and does not exist at first. */
const ORIGINALS: Ref[] = [
  { kind: CONFIG_MAP, namespace: NAMESPACE, name: 'settings' },
  { kind: CONFIG_MAP, namespace: NAMESPACE, name: 'extras' },
  { kind: SECRET, namespace: NAMESPACE, name: 'token' },
];

const originalAt = (nth: number): Ref => ORIGINALS[nth % ORIGINALS.length] as Ref;

export function createOriginals(world: World): void {
  for (const nth of [0, 2]) put(world, originalAt(nth), dataOf(originalAt(nth), 1));
}

function dataOf({ kind }: Ref, edition: number): Record<string, string> {
  return { value: kind === SECRET ? btoa(`password-${edition}`) : `c${edition}` };
}

/** It has the marks by which Helm knows its own. */
function put({ cluster: { store } }: World, ref: Ref, data: ConfigObject['data']): void {
  const { kind, namespace, name } = ref;
  const metadata = { name, namespace, labels: { 'app.kubernetes.io/managed-by': 'Helm' } };
  const live = store.get<ConfigObject>(ref);
  if (live) store.patch(ref, { data: data ?? null });
  else store.create(kind, asJson({ apiVersion: kind.apiVersion, kind: kind.kind, metadata, data }));
}

export function actOnConfig(world: World, action: ConfigAction, setImage: (image: string) => void): void {
  const { store } = world.cluster;
  if (!world.setup.config) return;
  if (action.type === 'undo') undo(world, action.skip, setImage);
  else if (action.type === 'switch-config') {
    const config = diff(world.rollout.spec.config ?? {}, asJson(action.config));
    if (config) patchSpec(world, { config });
  } else {
    const ref = originalAt(action.nth);
    if (action.type === 'edit-config') put(world, ref, dataOf(ref, action.back ? 1 : ++world.editions));
    else if (store.get(ref)) store.patch(ref, { metadata: { labels: { relabelled: String(store.version) } } });
  }
}

/** As a revert in Git does, which gives the originals the content that the revision has. */
export function revertConfig(world: World, hash: string | undefined): void {
  const state = world.checker.state(world.now);
  const replicaSet = lastKnown(state?.find<ReplicaSet>('ReplicaSet', `${NAME}-${hash}`));
  for (const { kind, name, copy } of state ? receivedBy(state, replicaSet?.spec.template) : []) {
    const [ref, object] = [ORIGINALS.find((each) => each.name === name), copy && lastKnown(state?.find(kind, copy))];
    if (ref && object) put(world, ref, (object as ConfigObject).data);
  }
}

/** As `serin undo` does it, but in one moment. */
function undo(world: World, skip: number, setImage: (image: string) => void): void {
  const state = world.checker.state(world.now);
  const others = state?.revisions.filter(({ hash }) => hash !== state.status.currentPodHash) ?? [];
  const target = others.sort((a, b) => numberOf(b) - numberOf(a)).at(Math.min(skip, others.length - 1));
  const template = target?.version?.object?.spec.template;
  if (!state || !target || !world.template) return;
  const copies = receivedBy(state, template).flatMap(({ kind, name, copy }) => (copy ? { kind, name, copy } : []));
  setImage(imageOf(template));
  const record = { revision: numberOf(target), template: templateDigest(world.template), copies };
  world.cluster.store.patch(ROLLOUT_REF, { metadata: { annotations: { [UNDO]: JSON.stringify(record) } } });
}

/** An undo whose copy has been deleted holds the Rollout until a person acts. */
export function giveUpLostUndo(world: World): boolean {
  const isLost = world.rollout.status?.message?.includes('the undo needs') === true;
  if (isLost) world.cluster.store.patch(ROLLOUT_REF, { metadata: { annotations: { [UNDO]: null } } });
  return isLost;
}

export function loseConfig(world: World, fault: ConfigFault): boolean {
  const { store } = world.cluster;
  if (fault.type === 'deleted-copy') {
    const copies = [CONFIG_MAP, SECRET].flatMap((kind) =>
      store.list(kind, { namespace: NAMESPACE, hasLabel: COPY }).map((object) => refTo(kind, object)),
    );
    const ref = copies[fault.nth % copies.length];
    if (ref) store.delete(ref);
    return ref !== undefined;
  }
  const ref = originalAt(fault.nth);
  const object = store.get<ConfigObject>(ref);
  if (!object) return false;
  store.delete(ref);
  world.weather.mendAfter(fault, () => store.get(ref) || put(world, ref, object.data));
  return true;
}
