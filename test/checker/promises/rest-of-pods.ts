// Promise 8, in the pods: a restart has ended, and each pod has what its revision's role adds and nothing more.
import type { Pod } from '../../../src/api/objects.ts';
import { backFrom } from '../history.ts';
import { canaryOf, isRestarting, isUpdating, type PodMetadata } from '../manifest.ts';
import { runningPodsOf } from '../pods.ts';
import type { Revision, Scene } from '../scene.ts';

const PARTS = ['labels', 'annotations'] as const;

export function* podGaps(scene: Scene): Iterable<string> {
  const restartAt = Date.parse(scene.rollout.spec.restartAt ?? '');
  const isDue = restartAt <= scene.now;
  if (isDue && isRestarting(scene.rollout)) yield 'restartedAt is behind';
  const roles = rolesEverNamed(scene);
  for (const revision of scene.revisions) {
    const replicaSet = revision.version?.object;
    const pods = runningPodsOf(replicaSet, scene.all<Pod>('Pod'));
    const old = pods.filter(({ metadata }) => isDue && Date.parse(metadata.creationTimestamp ?? '') < restartAt);
    if (old.length > 0) yield `${revision.hash} has ${old.length} pods from before restartAt`;
    if (revision.size === 0) continue;
    const carriers = [replicaSet?.spec.template.metadata ?? {}, ...pods.map(({ metadata }) => metadata)];
    yield* new Set(carriers.flatMap((metadata) => metadataGaps(scene, revision, roles, metadata)));
    yield* affinityGaps(scene, revision);
  }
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
  const { status, canary, rollout } = scene;
  const isCurrent = hash === status.currentPodHash;
  const role = hash === status.stableRS ? canary.stableMetadata : isCurrent ? canary.canaryMetadata : undefined;
  const own = rollout.spec.template?.metadata ?? {};
  return PARTS.flatMap((part) => {
    const keys = [...roles, isCurrent ? own : {}].flatMap((each) => Object.keys(each[part] ?? {}));
    const wanted = { ...own[part], ...role?.[part] };
    const wrong = keys.filter((key) => actual[part]?.[key] !== wanted[key]);
    return wrong.map((key) => `${hash} has ${key}=${actual[part]?.[key]} in its pods' ${part}, not ${wanted[key]}`);
  });
}

function* affinityGaps({ status, canary }: Scene, { hash, version }: Revision): Iterable<string> {
  const { affinity } = (version?.object?.spec.template.spec ?? {}) as { affinity?: { podAntiAffinity?: object } };
  const avoids = (other = ''): boolean => JSON.stringify(affinity?.podAntiAffinity ?? {}).includes(`"${other}"`);
  if (avoids(hash)) yield `${hash} avoids its own pods`;
  const isNew = isUpdating(status) && !status.abort && hash === status.currentPodHash;
  if (isNew && canary.antiAffinity && !avoids(status.stableRS)) yield `${hash} does not avoid the stable's pods`;
}
