// Which shard an object belongs to. Two versions of Serin hold shards side by side during an upgrade, so this must not change.
import { createHash } from 'node:crypto';
import {
  ANALYSIS_RUN,
  DEPLOYMENT,
  DEPLOYMENT_POD,
  EXPERIMENT,
  IN_PLACE_KINDS,
  type Kind,
  POD,
  REPLICA_SET,
  REVISION_POD,
  ROLLOUT,
  WORKLOADS,
} from '../../api/kinds.ts';
import { MANAGED_BY } from '../../api/labels.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { claimable } from '../../core/observe/claims.ts';
import type { Share } from '../share.ts';
import { NamedObjects } from './named.ts';

export interface Shard {
  /** From 0. */
  index: number;
  count: number;
}

export function shardOf(namespace: string, name: string, count: number): number {
  return createHash('sha256').update(`${namespace}/${name}`).digest().readUInt32BE() % count;
}

export function shareOf({ index, count }: Shard): Share {
  const has = ({ metadata }: KubeObject, name: string): boolean =>
    shardOf(metadata.namespace ?? '', name, count) === index;
  const runs = (_: Kind, object: KubeObject): boolean => has(object, rolloutNameOf(object));
  const named = new NamedObjects();
  return {
    runs,
    follow: (ref, rollout) => named.follow(ref, rollout && runs(ROLLOUT, rollout) ? rollout : undefined),
    expects(kind, object) {
      const { namespace = '', name, annotations } = object.metadata;
      const workload = workloadOf(kind, object);
      if (workload) return has(object, workload.name) || named.has(workload.kind, namespace, workload.name);
      if (!claimable(kind.kind) && !named.isRouteKind(kind) && !WORKLOADS.includes(kind)) return true;
      const isClaimedHere = annotations?.[MANAGED_BY] !== undefined && has(object, annotations[MANAGED_BY]);
      const isMadeHere = controllerOf(object) !== undefined && runs(kind, object);
      return isClaimedHere || isMadeHere || named.has(kind.kind, namespace, name);
    },
    // An object names only its direct owner, so Jobs stay, and whatever an Experiment owns.
    keeps(kind, object) {
      if (kind === ROLLOUT) return runs(kind, object) ? object : outline(object as Rollout);
      if ((kind !== REPLICA_SET && kind !== ANALYSIS_RUN) || controllerOf(object)?.kind !== ROLLOUT.kind) return object;
      // One that another Rollout has adopted still has a name that its maker must not use again.
      const isNamedAsOurs = (): boolean => kind === REPLICA_SET && has(object, object.metadata.name.replace(HASH, ''));
      return runs(kind, object) || isNamedAsOurs() ? object : undefined;
    },
  };
}

/** What a Rollout adds to its own name for a ReplicaSet, and for an Experiment. */
const [HASH, HASH_REVISION_AND_STEP] = [/-[^-]*$/, /-[a-z\d]+-\d+-\d+(\.\d+)?$/];

/** A workload in place, or the one that a revision or a pod seems to belong to. A Rollout's pod is taken for a Deployment's. */
function workloadOf(kind: Kind, object: KubeObject): { kind: string; name: string } | undefined {
  if (IN_PLACE_KINDS.includes(kind)) return { kind: kind.kind, name: object.metadata.name };
  const owner = controllerOf(object);
  if (kind.inPlace || kind === REVISION_POD) return owner;
  if (kind !== POD && kind !== DEPLOYMENT_POD) return undefined;
  return owner && { kind: DEPLOYMENT.kind, name: owner.name.replace(HASH, '') };
}

/** That of the Rollout which it belongs to, or else its own. */
function rolloutNameOf(object: KubeObject): string {
  const { name, annotations } = object.metadata;
  if (object.kind === ROLLOUT.kind) return name;
  if (claimable(object.kind)) return annotations?.[MANAGED_BY] ?? name;
  const owner = controllerOf(object);
  if (owner?.kind === ROLLOUT.kind) return owner.name;
  // Where a name misleads, an Experiment's runs are merely measured by another shard.
  if (owner?.kind === EXPERIMENT.kind) return owner.name.replace(HASH_REVISION_AND_STEP, '');
  return object.kind === EXPERIMENT.kind ? name.replace(HASH_REVISION_AND_STEP, '') : name;
}

/** Enough of another shard's Rollout to tell which Services, DestinationRules and Deployment it holds. */
function outline({ apiVersion, kind, metadata, spec, status }: Rollout): KubeObject {
  // One in place has no template, and its Deployment may be this shard's.
  if (spec?.workloadRef?.mode) return { apiVersion, kind, metadata, spec, status: { conditions: status?.conditions } };
  const { namespace, name, uid, resourceVersion } = metadata;
  const { blueGreen, canary } = spec?.strategy ?? {};
  const strategy = { blueGreen, canary: canary && { ...canary, steps: undefined } };
  return {
    apiVersion,
    kind,
    metadata: { namespace, name, uid, resourceVersion },
    spec: { strategy, workloadRef: spec?.workloadRef },
  };
}
