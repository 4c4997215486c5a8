// Argo Rollouts' Go types read `observedGeneration` only as a string, and kstatus, by which Helm 4 and Flux wait, only as an
// integer. So a Rollout's status is in one format or the other.

import { STATUS_FORMAT } from './labels.ts';
import type { KubeObject } from './objects.ts';
import type { Rollout } from './rollout.ts';

export const STATUS_FORMATS = ['argo', 'kstatus'] as const;

export type StatusFormat = (typeof STATUS_FORMATS)[number];

/** Undefined unless its annotation names one. */
export function statusFormatOf({ metadata }: KubeObject): StatusFormat | undefined {
  return STATUS_FORMATS.find((format) => format === metadata.annotations?.[STATUS_FORMAT]);
}

/** Whether the status, in either format, describes the spec as it stands. */
export function isObserved({ metadata, status }: Rollout): boolean {
  return status?.observedGeneration !== undefined && String(status.observedGeneration) === String(metadata.generation);
}
