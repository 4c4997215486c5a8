import { describeRef } from '../api/kinds.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Findings } from './rehearse.ts';
import type { Neighbour } from './surroundings.ts';

interface Given {
  rollout: Rollout;
  /** Whether the manifest sets `spec.paused`. */
  paused: boolean;
  neighbours: Neighbour[];
  workload: Neighbour | undefined;
}

/** What a plan assumed or noticed, as sentences for people. */
export function* notesOn(
  { rollout: { spec }, paused, neighbours, workload }: Given,
  found: Findings,
): Generator<string> {
  const samples = neighbours.filter((neighbour) => !neighbour.manifest && neighbour !== workload);
  if (samples.length > 0)
    yield `Not in the files, so assumed: ${samples.map(({ ref }) => describeRef(ref)).join(', ')}.`;
  if (workload && !workload.manifest) {
    const advice = spec.replicas === undefined ? ' Pass its file, or --replicas, to plan at the right size.' : '';
    yield `${describeRef(workload.ref)} is not in the files, so a stand-in without pods gives the template.${advice}`;
  }
  if (workload && found.workloadPods > 0) {
    yield `${describeRef(workload.ref)} keeps its own pods (${found.workloadPods}). They are not counted here, ` +
      'but take requests from any Service that selects no revision. workloadRef.scaleDown removes them.';
  }
  if (paused) yield 'spec.paused is set. This is what happens once it is cleared.';
  if (spec.restartAt) yield 'spec.restartAt is set. No restart is assumed to fall within the update.';
  if (found.missedDeadline && found.course.outcome === 'promoted') {
    yield 'On the way it passes progressDeadlineSeconds, and is Degraded for a while.';
  }
}
