// A real API server's watch does not say who wrote, so this tells Serin's writes from Kubernetes' by what they change.
//
// The deletion of an unready pod that Serin has yet to label is therefore not judged on the real cluster.
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../../checker/change.ts';
import { isLive } from './pod-facts.ts';

/** For a change that the script did not make. What the policies deny to Kubernetes is taken for Serin's, so that a leak is judged. */
export function isSerins({ before, after, bySerin }: Change & { before?: any; after?: any }): boolean {
  const changes = (read: (object: any) => unknown) =>
    !!before && !!after && !isDeepStrictEqual(read(before), read(after));
  const isRelabelled = changes(({ metadata }) => metadata.labels);
  switch ((after ?? before).kind) {
    case 'Pod': {
      const isRemoved = isLive(before) && !isLive(after) && 'serin.dev/keep' in before.metadata.labels;
      return isRelabelled || isRemoved || (isLive(before) && isEvicted(after));
    }
    case 'ControllerRevision':
      return isRelabelled;
    case 'StatefulSet':
    case 'DaemonSet': {
      const isFenced = before?.metadata.annotations?.['serin.dev/rollout'] && before.status.currentRevision;
      if (isFenced && changes(({ status }) => status.currentRevision)) return true;
      return changes(({ metadata, spec }) => [metadata.annotations, spec]);
    }
    default:
      return bySerin && ['Rollout', 'AnalysisRun', 'Event'].includes((after ?? before).kind);
  }
}

function isEvicted(pod: any): boolean {
  return pod?.status.conditions?.some(({ reason }: any) => reason === 'EvictionByEvictionAPI') === true;
}
