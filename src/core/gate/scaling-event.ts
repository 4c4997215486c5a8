import { normalEvent, type RolloutEvent } from '../decision.ts';

/** Undefined if the size stays. */
export function scalingEvent(replicaSet: string, from: number, to: number): RolloutEvent | undefined {
  const message = `Scaled ${to > from ? 'up' : 'down'} ReplicaSet ${replicaSet} from ${from} to ${to}`;
  return to === from ? undefined : normalEvent('ScalingReplicaSet', message);
}
