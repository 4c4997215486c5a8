// What a plan assumed or noticed, as sentences for people.

import { type ConfigName, describeConfig } from '../api/config.ts';
import { replacesPods } from '../api/in-place/rollout.ts';
import { DAEMON_SET, describeRef } from '../api/kinds.ts';
import { CANARY } from '../api/labels.ts';
import type { Rollout } from '../api/rollout.ts';
import { duration, quoted } from '../api/words.ts';
import { isSettling } from '../core/model/config.ts';
import { referencesOf } from '../core/observe/references.ts';
import { metadataOf } from '../manifests/identity.ts';
import { ANNOTATION, isAnnotated } from '../manifests/in-place.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { describePlace } from '../manifests/source.ts';
import { MOST_CRASHING_PODS } from './crash-limit.ts';
import type { Neighbour } from './neighbour.ts';
import type { Bounds } from './range.ts';
import { type Findings, WATCH_SECONDS } from './rehearse.ts';
import { MOST_REPLACED_PODS } from './replacement.ts';
import { endlessMetricsIn } from './templates.ts';
import { isHeldByGuard } from './waits.ts';
import type { World } from './world.ts';

export function* notesOnFiles(
  { spec }: Rollout,
  source: Manifest,
  neighbours: Neighbour[],
  workload?: Neighbour,
): Generator<string> {
  const samples = neighbours.filter((neighbour) => !neighbour.manifest && neighbour !== workload);
  if (samples.length > 0)
    yield `Not in the files, so assumed: ${samples.map(({ ref }) => describeRef(ref)).join(', ')}.`;
  for (const { ref, manifest, isDisputed } of neighbours) {
    if (!isDisputed || !manifest) continue;
    const { namespace } = metadataOf(manifest);
    const where = `${JSON.stringify(manifest.locate([]).file)}${namespace ? `, of namespace ${quoted(namespace)}` : ''}`;
    yield `The files differ on ${describeRef(ref)}. The plan takes the one in ${where}.`;
  }
  if (workload?.ref.kind.inPlace) yield* notesOnWorkload(source, workload);
  else if (workload && !workload.manifest) {
    const advice = spec.replicas === undefined ? ' Pass its file, or --replicas, to plan at the right size.' : '';
    yield `${describeRef(workload.ref)} is not in the files, so a stand-in without pods gives the template.${advice}`;
  }
}

function* notesOnWorkload(source: Manifest, { ref, manifest }: Neighbour): Generator<string> {
  if (!manifest) {
    yield `${describeRef(ref)} is not in the files, so its size and settings are assumed. Pass its file, or ${ref.kind === DAEMON_SET ? '--nodes' : '--replicas'}.`;
  } else if (!source.annotated && isAnnotated(manifest)) {
    yield `This Rollout wins over the annotation ${CANARY} at ${describePlace(manifest.locate(ANNOTATION))}.`;
  }
}

export function* notesOnUnread(rollout: Rollout, unread: ConfigName[]): Generator<string> {
  if (unread.length === 0) return;
  yield `Not allowed to read, so assumed to be as last copied: ${unread.map(describeConfig).join(', ')}.`;
  if (isSettling(rollout))
    yield 'The controller has seen a change that it has yet to copy. If that is to a Secret, this plan lacks it.';
}

/** A stable that shrinks is a riddle where no manifest asks for that. */
export function* notesOnDefaults(written: Rollout, running: Rollout): Generator<string> {
  const [asked, used] = [written, running].map(({ spec }) => spec.strategy?.canary?.dynamicStableScale);
  if (used && !asked) yield 'The autoscaler has a memory or Value metric, so dynamicStableScale is on by default.';
}

/** `routers` are those that it names. An API server drops one that it does not know, which leaves none too. */
export function* notesOnRouting({ spec }: Rollout, routers: readonly string[]): Generator<string> {
  if (spec.strategy?.canary?.trafficRouting && routers.length === 0)
    yield 'trafficRouting names no router that Serin knows, so the pods are sized as behind one, but no weight is set. Run serin lint.';
}

/** A stall is a riddle where analysis is assumed to pass. */
export function* notesOnStall({ rollout, others }: World): Generator<string> {
  const gates = referencesOf(rollout).stepTemplates;
  for (const { kind, object } of others) {
    const ref = gates.find((gate) => gate.kind === kind && gate.name === object.metadata.name);
    const [metric] = endlessMetricsIn(object);
    if (!ref || metric === undefined) continue;
    yield `Metric ${quoted(metric)} of ${describeRef(ref)} has an interval and no count, so it never passes.`;
  }
}

export function* notesOnCrashes(rollout: Rollout, found: Findings, bounds: Bounds | undefined): Generator<string> {
  const { crashes, outcome, whatIf } = found.update;
  if (found.hasWatched) {
    yield `A person is assumed to wait ${duration(WATCH_SECONDS)} at a pause without a duration, which counts in the time, ` +
      'and never to promote while crashes hold the update.';
  }
  const after = whatIf?.type === 'crashes' ? whatIf.afterSeconds : 0;
  if (crashes?.action === 'Off' && outcome === 'stalled' && after >= (rollout.spec.minReadySeconds ?? 0)) {
    yield 'It stalls only because its pods crash out of step. Real pods drift, and it goes on once enough are up together.';
  }
  if (crashes && !replacesPods(rollout) && bounds && bounds.max > MOST_CRASHING_PODS) {
    yield `The autoscaler goes up to ${bounds.max} replicas. Crashes are planned for ${MOST_CRASHING_PODS} at most.`;
  }
  if (!crashes && outcome !== 'paused' && isHeldByGuard(rollout)) {
    yield 'Crashes hold the update now. The plan assumes that there are no more; --crashes-after shows it with them.';
  }
}

export function* notesOnRollout(rollout: Rollout, found: Findings, bounds: Bounds | undefined): Generator<string> {
  const { spec } = rollout;
  const { update, replicas, workloadPods } = found;
  const { workload, backgroundTemplates } = referencesOf(rollout);
  if (workload && workloadPods > 0) {
    yield `${describeRef(workload)} keeps its own pods (${workloadPods}). They are not counted here, ` +
      'but take requests from any Service that selects no revision. workloadRef.scaleDown removes them.';
  }
  if (bounds?.autoscaler && (replicas < bounds.min || replicas > bounds.max)) {
    yield `The autoscaler will not leave the ${workload?.kind.inPlace ? workload.kind.kind : 'Rollout'} at ${replicas}. Go by the range, or pass --replicas.`;
  }
  if (replacesPods(rollout) && bounds && bounds.max > MOST_REPLACED_PODS) {
    yield `The autoscaler goes up to ${bounds.max} replicas. A StatefulSet is planned for ${MOST_REPLACED_PODS} at most.`;
  }
  const background = backgroundTemplates.map(describeRef);
  if (background.length > 0) {
    const from = spec.strategy?.canary?.analysis?.startingStep ?? 0;
    yield `In the background, from step ${from + 1}: ${background.join(', ')}.`;
  }
  const untimed = update.steps.find(
    ({ step, abortSeconds, abortKeeps }) => abortSeconds === null && !abortKeeps && !step.scaleDown,
  );
  if (untimed)
    yield `An abort from step ${untimed.index + 1} does not finish within the plan's limits, so it has no time.`;
  if (spec.paused) yield 'spec.paused is set. This is what happens once it is cleared.';
  if (spec.restartAt) yield 'spec.restartAt is set. No restart is assumed to fall within the update.';
  if (update.missedDeadline && update.outcome === 'promoted') {
    yield 'On the way it passes progressDeadlineSeconds, and is Degraded for a while.';
  }
}
