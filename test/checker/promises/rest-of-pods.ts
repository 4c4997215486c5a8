// Promise 8, in the pods: a restart has ended, and each pod has what its revision's role adds and nothing more.
import type { Pod, PodTemplate } from '../../../src/api/objects.ts';
import { backFrom } from '../history.ts';
import { canaryOf, isRestarting, isUpdating, type PodMetadata } from '../manifest.ts';
import { runningPodsOf } from '../pods.ts';
import { templateRecords } from '../recorded.ts';
import type { Revision, Scene } from '../scene.ts';
import { templateAt } from '../workload.ts';

const PARTS = ['labels', 'annotations'] as const;

export function* podGaps(scene: Scene): Iterable<string> {
  yield* restartGaps(scene);
  const roles = rolesEverNamed(scene);
  for (const revision of scene.revisions) {
    const replicaSet = revision.version?.object;
    const pods = runningPodsOf(replicaSet, scene.all<Pod>('Pod'));
    if (revision.size === 0) continue;
    const carriers = [replicaSet?.spec.template.metadata ?? {}, ...pods.map(({ metadata }) => metadata)];
    yield* new Set(carriers.flatMap((metadata) => metadataGaps(scene, revision, roles, metadata)));
    yield* affinityGaps(scene, revision);
  }
}

function* restartGaps(scene: Scene): Iterable<string> {
  const restartAt = Date.parse(scene.rollout.spec.restartAt ?? '');
  if (!(restartAt <= scene.now)) return;
  const dueBy = restartAt - Math.ceil((scene.settings.clockAheadMs ?? 0) / 1000) * 1000;
  let waits = false;
  for (const { hash, version } of scene.revisions) {
    const pods = runningPodsOf(version?.object, scene.all<Pod>('Pod'));
    const olderThan = (time: number): number =>
      pods.filter(({ metadata }) => Date.parse(metadata.creationTimestamp ?? '') < time).length;
    const old = olderThan(dueBy);
    if (olderThan(restartAt) > 0 && mayWait(scene, hash)) waits = true;
    else if (old > 0) yield `${hash} has ${old} pods from before restartAt`;
  }
  if (!waits && isRestarting(scene.rollout)) yield 'restartedAt is behind';
}

/** In a pause, a revision that cannot start a new pod first keeps serving with its old ones. */
function mayWait(scene: Scene, hash: string): boolean {
  const { status, rollout, limits } = scene;
  if (!isUpdating(status) || status.abort) return false;
  const isFull = limits.capped && limits.routed && scene.sum('size') >= limits.replicas + limits.maxSurge;
  const isLastPod = scene.revision(hash).size === 1 && limits.replicas + limits.maxSurge > 1;
  return (
    (isFull && (limits.maxUnavailable === 0 || isLastPod)) || (rollout.spec.paused === true && hash !== status.stableRS)
  );
}

function rolesEverNamed({ version }: Scene): PodMetadata[] {
  const roles = new Set<PodMetadata>();
  for (const { object } of backFrom(version)) {
    const { stableMetadata, canaryMetadata } = object ? canaryOf(object) : {};
    for (const role of [stableMetadata, canaryMetadata]) if (role) roles.add(role);
  }
  return [...roles];
}

/** Others add metadata to pods too, so only the keys of the template and of the roles are judged. */
function metadataGaps(scene: Scene, { hash }: Revision, roles: PodMetadata[], actual: PodMetadata): string[] {
  const { status, canary } = scene;
  const isCurrent = hash === status.currentPodHash;
  // Blue-green's activeMetadata follows the active Service.
  const switched = scene.blueGreen && scene.traffic.lanes.stable.hash === status.currentPodHash;
  const live = switched ? status.currentPodHash : status.stableRS;
  const role = hash === live ? canary.stableMetadata : isCurrent ? canary.canaryMetadata : undefined;
  const own = (submittedTemplate(scene, hash) ?? scene.rollout.spec.template)?.metadata ?? {};
  return PARTS.flatMap((part) => {
    const keys = [...roles, own].flatMap((each) => Object.keys(each[part] ?? {}));
    const wanted = { ...own[part], ...role?.[part] };
    const wrong = keys.filter((key) => actual[part]?.[key] !== wanted[key]);
    return wrong.map((key) => `${hash} has ${key}=${actual[part]?.[key]} in its pods' ${part}, not ${wanted[key]}`);
  });
}

/** The template for which Serin last named this revision as the current one. */
function submittedTemplate(scene: Scene, hash: string): PodTemplate | undefined {
  if (hash === scene.status.currentPodHash) return scene.rollout.spec.template;
  for (const object of templateRecords(scene)) {
    const { currentPodHash, workloadObservedGeneration } = object.status ?? {};
    if (currentPodHash === hash)
      return object.spec.template ?? templateAt(scene.workload, Number(workloadObservedGeneration));
  }
  return undefined;
}

function* affinityGaps({ status, canary }: Scene, { hash, version }: Revision): Iterable<string> {
  const { affinity } = (version?.object?.spec.template.spec ?? {}) as { affinity?: { podAntiAffinity?: object } };
  const avoids = (other = ''): boolean => JSON.stringify(affinity?.podAntiAffinity ?? {}).includes(`"${other}"`);
  if (avoids(hash)) yield `${hash} avoids its own pods`;
  const isNew = isUpdating(status) && !status.abort && hash === status.currentPodHash;
  if (isNew && canary.antiAffinity && !avoids(status.stableRS)) yield `${hash} does not avoid the stable's pods`;
}
