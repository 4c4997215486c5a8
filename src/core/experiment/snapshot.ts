// What a pass over an Experiment starts from.

import type { Experiment, ExperimentStatus } from '../../api/experiment.ts';
import type { Kind, Ref } from '../../api/kinds.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import type { Snapshot, WriteFailure } from '../model/snapshot.ts';

/** An Experiment and its surroundings, none older than Serin's own last write to it. */
export interface ExperimentSnapshot
  extends Pick<Snapshot, 'now' | 'workload' | 'children' | 'canRead' | 'get' | 'ownedBy'> {
  /** As stored, and so not yet known to be valid. */
  experiment: Experiment;
  /** Why the last write to this object failed, until one succeeds. */
  failureOf(ref: Ref): WriteFailure | undefined;
}

export type TemplateStatus = NonNullable<ExperimentStatus['templateStatuses']>[number];
export type RunEntry = NonNullable<ExperimentStatus['analysisRuns']>[number];

export function refBeside({ experiment }: ExperimentSnapshot, kind: Kind, name: string): Ref {
  return { kind, namespace: experiment.metadata.namespace ?? '', name };
}

export function isOwn({ experiment }: ExperimentSnapshot, object: KubeObject): boolean {
  return controllerOf(object)?.uid === experiment.metadata.uid;
}
