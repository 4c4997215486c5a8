// Reads what the views need, and no more: one Rollout's pods are found by label, not among the whole namespace's.

import type { Experiment } from '../api/experiment.ts';
import { isInPlace, replacesPods } from '../api/in-place/rollout.ts';
import {
  ANALYSIS_RUN,
  CONTROLLER_REVISION,
  EXPERIMENT,
  type Kind,
  NODE,
  POD,
  REPLICA_SET,
  type Ref,
} from '../api/kinds.ts';
import { POD_HASH } from '../api/labels.ts';
import type { KubeObject, LabelSelector, ReplicaSet } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Cluster, hasStatus, type Scope } from '../cluster/port.ts';
import { referencesOf } from '../core/observe/references.ts';
import { checkRollout } from '../core/observe/validity.ts';
import { podOwnerOf, topologyKeyOf } from '../status/pod-owner.ts';
import { workloadRef } from '../workloads/referenced.ts';
import type { Revision } from '../workloads/workload.ts';
import {
  asRouted,
  type ExperimentObjects,
  ownedBy,
  type RolloutObjects,
  runnerOf,
  type Surroundings,
  workloadIn,
} from './state/objects.ts';
import { missing, notInstalled } from './state/refusal.ts';
import { revisionIn, revisionsIn } from './state/revisions.ts';

export type Reader = Pick<Cluster, 'get' | 'list'>;

/** Rejects with a Refusal that tells a missing object from a missing CRD. */
export async function readObject<T extends KubeObject>(reader: Reader, ref: Ref): Promise<T> {
  const object = await reader.get<T>(ref);
  if (object) return object;
  await readAll(reader, ref.kind, { namespace: ref.namespace, name: ref.name }).catch(unlessForbidden);
  throw missing(ref);
}

/** For a read that can be done without. */
export function unlessForbidden(error: unknown): undefined {
  if (hasStatus(error, 403)) return undefined;
  throw error;
}

export async function readAll<T extends KubeObject>(reader: Reader, kind: Kind, scope: Scope): Promise<T[]> {
  try {
    return (await reader.list<T>(kind, scope)).items;
  } catch (error) {
    throw hasStatus(error, 404) ? notInstalled(kind) : error;
  }
}

/** The Rollout, its workload and any ControllerRevisions, which is all that a summary needs. */
export async function readRolloutAlone(reader: Reader, ref: Ref): Promise<RolloutObjects> {
  return (await gatherRollout(reader, ref)).objects;
}

/** Those and its revisions, which is all that its history needs. Rejects if the revisions may not be read. */
export async function readRevisions(reader: Reader, ref: Ref): Promise<RolloutObjects> {
  const objects = await readRolloutAlone(reader, ref);
  const { kind } = runnerOf(objects);
  const { items } = await reader.list(kind, revisionScope(objects));
  return { ...objects, others: [...objects.others.filter((each) => each.kind !== kind.kind), ...items] };
}

/** Only the Rollout itself must be readable. What else is denied is left out, and named. */
export async function readRollout(reader: Reader, ref: Ref): Promise<RolloutObjects> {
  const gathering = await gatherRollout(reader, ref);
  const { objects } = gathering;
  const { namespace } = ref;
  await Promise.all([
    gathering.list(runnerOf(objects).kind, revisionScope(objects)),
    gathering.list(ANALYSIS_RUN, { namespace }),
    gathering.list(EXPERIMENT, { namespace }),
    ...gatherTraffic(gathering),
    topologyKeyOf(objects.subject) && gathering.list(NODE, {}),
  ]);
  await Promise.all([
    gatherPods(gathering, runnerOf(objects).hashLabel, revisionsIn(objects)),
    gatherArms(gathering, ownedBy(objects, EXPERIMENT, objects.subject)),
  ]);
  return objects;
}

export async function readExperiment(reader: Reader, ref: Ref): Promise<ExperimentObjects> {
  const gathering = new Gathering(reader, await readObject<Experiment>(reader, ref));
  await Promise.all([
    gathering.list(ANALYSIS_RUN, { namespace: ref.namespace }),
    gatherArms(gathering, [gathering.objects.subject]),
  ]);
  return gathering.objects;
}

class Gathering<T extends KubeObject> {
  readonly objects: Surroundings<T>;
  readonly #reader: Reader;
  readonly #others: KubeObject[] = [];
  readonly #denied: string[] = [];
  readonly #seen = new Set<string | undefined>();

  constructor(reader: Reader, subject: T) {
    this.#reader = reader;
    this.objects = { subject, others: this.#others, denied: this.#denied };
  }

  get(ref: Ref): Promise<void> {
    return this.#add(ref.kind, async () => [await this.#reader.get(ref)]);
  }

  list(kind: Kind, scope: Scope): Promise<void> {
    return this.#add(kind, async () => (await this.#reader.list(kind, scope)).items);
  }

  async #add({ kind }: Kind, read: () => Promise<(KubeObject | undefined)[]>): Promise<void> {
    try {
      for (const object of await read()) {
        if (object && !this.#seen.has(object.metadata.uid)) this.#others.push(object);
        this.#seen.add(object?.metadata.uid);
      }
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
      if (error.status === 403 && !this.#denied.includes(kind)) this.#denied.push(kind);
    }
  }
}

async function gatherRollout(reader: Reader, ref: Ref): Promise<Gathering<Rollout>> {
  const gathering = new Gathering(reader, await readObject<Rollout>(reader, ref));
  const workload = workloadRef(gathering.objects.subject);
  if (workload) await gathering.get(workload);
  if (podOwnerOf(workloadIn(gathering.objects)))
    await gathering.list(CONTROLLER_REVISION, revisionScope(gathering.objects));
  return gathering;
}

/** A selector that is not valid would have the whole list refused. */
function revisionScope(objects: RolloutObjects): Scope {
  const { subject } = objects;
  const inherited = workloadIn(objects)?.object.spec?.selector;
  // A StatefulSet's ControllerRevisions lack the label that its pods have.
  const hasLabel = replacesPods(subject) ? undefined : runnerOf(objects).hashLabel;
  const scope = { namespace: subject.metadata.namespace, hasLabel };
  if (isInPlace(subject)) return { ...scope, selector: inherited };
  return { ...scope, selector: 'rollout' in checkRollout(subject) ? (subject.spec.selector ?? inherited) : undefined };
}

function gatherTraffic(gathering: Gathering<Rollout>): Promise<void>[] {
  const rollout = asRouted(gathering.objects.subject);
  if ('problems' in checkRollout(rollout)) return [];
  const { services, routers } = referencesOf(rollout);
  const refs = [...services.map(({ ref }) => ref), ...routers.flatMap(({ objects }) => objects)];
  return [
    ...refs.map((ref) => gathering.get(ref)),
    ...routers.flatMap(({ lists }) => lists).map(({ kind, namespace }) => gathering.list(kind, { namespace })),
  ];
}

/** The Experiments' ReplicaSets, and then their pods. */
async function gatherArms(gathering: Gathering<KubeObject>, experiments: Experiment[]): Promise<void> {
  const { objects } = gathering;
  const { namespace } = objects.subject.metadata;
  const hashes = experiments
    .flatMap(({ status }) => status?.templateStatuses ?? [])
    .map((each) => each.podTemplateHash);
  if (!hashes.some(Boolean)) return;
  await gathering.list(REPLICA_SET, { namespace, selector: withHashes(POD_HASH, hashes) });
  const arms = experiments.flatMap((experiment) => ownedBy<ReplicaSet>(objects, REPLICA_SET, experiment));
  await gatherPods(gathering, POD_HASH, arms.map(revisionIn));
}

async function gatherPods(gathering: Gathering<KubeObject>, label: string, revisions: Revision[]): Promise<void> {
  const { namespace } = gathering.objects.subject.metadata;
  const hashes = revisions.map(({ hash }) => hash);
  if (hashes.some(Boolean)) await gathering.list(POD, { namespace, selector: withHashes(label, hashes) });
}

function withHashes(key: string, hashes: (string | undefined)[]): LabelSelector {
  const values = [...new Set(hashes.flatMap((hash) => hash || []))].sort();
  return { matchExpressions: [{ key, operator: 'In', values }] };
}
