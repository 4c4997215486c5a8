// What people and faults do to a StatefulSet or DaemonSet. The controllers' own faults are the same as for any workload.
import { NODE, POD, POD_DISRUPTION_BUDGET, refTo } from '../../src/api/kinds.ts';
import { diff } from '../../src/api/merge-patch.ts';
import type { Pod } from '../../src/api/objects.ts';
import { HASH } from '../checker/replacement/state.ts';
import type { Action, Fault, PodOwnerHappening, Side } from './case.ts';
import { byPlugin, patchSpec } from './commands.ts';
import { asJson, imageOf } from './manifests.ts';
import {
  annotationOf,
  budgetFor,
  nodeOf,
  podOwnerRolloutOf,
  podTemplateOf,
  workloadOf,
  workloadRefOf,
} from './pod-owner-manifests.ts';
import { NAME, NAMESPACE } from './router-objects.ts';
import { ROLLOUT_REF, type World } from './world.ts';

const BUDGET_REF = { kind: POD_DISRUPTION_BUDGET, namespace: NAMESPACE, name: NAME };

/** False for one that is not its own. */
export function happenToPodOwner(world: World, what: Action | Fault | PodOwnerHappening): boolean {
  const { store, podOwners } = world.cluster;
  switch (what.type) {
    case 'update':
    case 'narrow-update':
      applyImage(world, nextImage(world, what.type === 'narrow-update'));
      break;
    case 'update-and-abort':
      applyImage(world, nextImage(world));
      byPlugin(world, 'abort')();
      break;
    case 'return-to-stable':
      returnToStable(world);
      break;
    case 'rollback':
      applyImage(world, world.images.at(-2) ?? 'v1');
      break;
    case 'scale':
      world.setup = { ...world.setup, replicas: what.replicas };
      patchWorkload(world, { spec: { replicas: what.replicas } });
      break;
    case 'promote':
    case 'promote-full':
    case 'abort':
    case 'retry':
      byPlugin(world, what.type)();
      break;
    case 'pause':
    case 'resume':
      patchSpec(world, { paused: what.type === 'pause' || null });
      break;
    case 'restart':
      patchSpec(world, { restartAt: new Date(world.clock.now() - (world.clock.now() % 1000)).toISOString() });
      break;
    case 'edit-steps':
      editSteps(world, { steps: what.steps });
      break;
    case 'invalid-edit':
      editSteps(world, { badStep: true });
      world.weather.mendAfter(what, () => editSteps(world, { badStep: false }));
      break;
    case 'delete-rollout':
    case 'hand-back':
      world.returnsAfterMs = 'forMs' in what ? what.forMs : 60_000;
      if (what.type === 'hand-back' && world.setup.podOwner?.annotated) withdrawAnnotation(world);
      else if (!world.away) store.delete(ROLLOUT_REF);
      break;
    case 'state-strategy':
      stateStrategy(world, what);
      break;
    case 'join-node':
      if (!store.get(refTo(NODE, nodeOf(20 + what.nth)))) store.create(NODE, nodeOf(20 + what.nth));
      break;
    case 'leave-node':
    case 'node-down':
    case 'node-taint':
      harmNode(world, what);
      break;
    case 'spent-budget':
      setBudget(world, budgetFor(world.setup, true));
      world.weather.mendAfter(what, () => setBudget(world, world.setup.budget ? budgetFor(world.setup) : undefined));
      break;
    case 'orphaned-pods':
      orphanPods(world, what.forMs);
      break;
    case 'flapping-pods': {
      const pods = podsOf(world, what.side, what.percent);
      for (const pod of pods) podOwners.kubelets.makeUnready(pod);
      world.weather.endAfter(what.forMs, () => mendPods(world, pods));
      break;
    }
    case 'pod-death':
      for (const pod of podsOf(world, what.side, what.percent)) store.delete(refTo(POD, pod));
      break;
    case 'never-start': {
      const pods = what.side === 'next' ? [] : podsOf(world, what.side, 100);
      world.brokenImages.add(pods[0] ? imageOf(pods[0]) : `v${world.images.length + 1}`);
      for (const pod of what.running ? pods : []) podOwners.kubelets.makeUnready(pod);
      break;
    }
    case 'crash-loop':
      world.crashingImages.set(`v${world.images.length + 1}`, { crashesAfterMs: what.runMs });
      break;
    default:
      return false;
  }
  return true;
}

export function mendPods(world: World, pods = world.cluster.store.list<Pod>(POD)): void {
  for (const pod of pods) {
    const live = world.cluster.store.get<Pod>(refTo(POD, pod));
    if (live && !world.brokenImages.has(imageOf(live))) world.cluster.podOwners.kubelets.makeReady(live);
  }
}

export function setBudget({ cluster: { store } }: World, budget: any): void {
  if (store.get(BUDGET_REF)) store.delete(BUDGET_REF);
  if (budget) store.create(POD_DISRUPTION_BUDGET, budget);
}

/** As `serin undo` does, which also ends the abort of a DaemonSet that has the stable's template already. */
function returnToStable(world: World): void {
  const state = world.replacement?.state(world.now);
  const stable =
    state?.revision(state.status.stableRS) ??
    state?.revisions.find(({ metadata }) => metadata.labels['serin.dev/stable']);
  if (stable) applyImage(world, imageOf(stable.data.spec.template), { 'serin.dev/restored-from': null });
}

function nextImage({ images }: World, isNarrow = false): string {
  images.push(`v${images.length + 1}${isNarrow ? '-narrow' : ''}`);
  return images.at(-1) as string;
}

function templatePatch(world: World, image: string): object | undefined {
  const live: any = world.cluster.store.get(workloadRefOf(world.setup));
  return live && diff(live.spec.template, asJson(podTemplateOf(image)));
}

function applyImage(world: World, image: string, annotations?: object): void {
  patchWorkload(world, { metadata: { annotations }, spec: { template: templatePatch(world, image) } });
}

function patchWorkload({ cluster: { store }, setup }: World, patch: Record<string, unknown>): void {
  if (store.get(workloadRefOf(setup))) store.patch(workloadRefOf(setup), patch);
}

function editSteps(world: World, edit: object): void {
  world.setup = { ...world.setup, ...edit };
  if (!world.setup.podOwner?.annotated) patchSpec(world, { strategy: podOwnerRolloutOf(world.setup).spec.strategy });
  else patchWorkload(world, { metadata: { annotations: { 'serin.dev/canary': annotationOf(world.setup) } } });
}

function withdrawAnnotation(world: World): void {
  patchWorkload(world, { metadata: { annotations: { 'serin.dev/canary': null } } });
  if (!world.isLeftAlone) world.weather.mendAfter({ forMs: world.returnsAfterMs }, () => editSteps(world, {}));
}

function stateStrategy(
  world: World,
  { as, withUpdate, replace }: PodOwnerHappening & { type: 'state-strategy' },
): void {
  const live = world.cluster.store.get(workloadRefOf(world.setup));
  const rollingUpdate =
    live?.kind === 'StatefulSet' ? { partition: 0 } : as === 'surge' ? { maxSurge: 1, maxUnavailable: 0 } : {};
  const own = Object.keys(live?.metadata.annotations ?? {}).filter((key) => replace && key !== 'serin.dev/canary');
  patchWorkload(world, {
    metadata: { annotations: Object.fromEntries(own.map((key) => [key, null])) },
    spec: {
      updateStrategy: as === 'default' ? null : { type: 'RollingUpdate', rollingUpdate },
      template: withUpdate ? templatePatch(world, nextImage(world)) : undefined,
    },
  });
}

function harmNode(world: World, what: PodOwnerHappening & { type: 'leave-node' | 'node-down' | 'node-taint' }): void {
  const { store, podOwners } = world.cluster;
  const nodes = store.list(NODE);
  const node = nodes[what.nth % nodes.length];
  if (!node) return;
  const ref = refTo(NODE, node);
  if (!('forMs' in what)) {
    store.delete(ref);
    return;
  }
  if (what.type === 'node-taint') {
    store.patch(ref, { spec: { taints: [{ key: 'draining', effect: 'NoSchedule' }] } });
    world.weather.mendAfter(what, () => store.get(ref) && store.patch(ref, { spec: null }));
    return;
  }
  const pods = () => store.list<Pod>(POD).filter(({ spec }) => spec?.nodeName === ref.name);
  const report = (status: string) =>
    store.get(ref) && store.patch(ref, { status: { conditions: [{ type: 'Ready', status }] } }, 'status');
  report('Unknown');
  for (const pod of pods()) podOwners.kubelets.makeUnready(pod);
  world.weather.mendAfter(what, () => {
    report('True');
    mendPods(world, pods());
  });
}

/** As people do to change a StatefulSet's claim templates. */
function orphanPods(world: World, forMs: number): void {
  const { store } = world.cluster;
  const ref = workloadRefOf(world.setup);
  const live: any = store.get(ref);
  if (!live || live.metadata.deletionTimestamp) return;
  store.delete(ref, {}, 'orphan');
  world.weather.mendAfter(
    { forMs: forMs + 1000 },
    () => store.get(ref) || store.create(ref.kind, workloadOf(world.setup, imageOf(live.spec.template))),
  );
}

function podsOf(world: World, side: Side, percent: number): Pod[] {
  const hash = world.rollout.status?.[side === 'stable' ? 'stableRS' : 'currentPodHash'];
  const pods = world.cluster.store
    .list<Pod>(POD)
    .filter(({ metadata }) => metadata.labels?.[HASH] === hash && !metadata.deletionTimestamp);
  return pods.slice(0, Math.ceil((pods.length * percent) / 100));
}
