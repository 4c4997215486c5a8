import { ANALYSIS_RUN, type Ref, ROLLOUT, refTo } from '../../api/kinds.ts';
import { REVISION, WORKLOAD_GENERATION } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Rollout } from '../../api/rollout.ts';
import { UnusableObject } from '../../routers/router.ts';
import { type Decision, patchWrite, type Question, type Snapshot, type Write } from '../decision.ts';
import { abortOverdueAt } from '../gate/cover.ts';
import { workloadWrites } from '../gate/workload.ts';
import { merged } from '../merged.ts';
import { NO_PLUGINS } from '../plugins.ts';
import { podMetadataWrites } from '../pods/metadata.ts';
import { availableAt, restartTime } from '../pods/pods.ts';
import { eventsOf } from '../status/events.ts';
import { invalid } from '../status/invalid.ts';
import { scaleStatus } from '../status/scale.ts';
import { statusOf } from '../status/status.ts';
import { nextOf } from '../time.ts';
import { adoptions, whileAdopting } from './adoption.ts';
import { pauseEndsAt } from './advance.ts';
import { checkRollout } from './check.ts';
import { dueAt, PATIENCE } from './deadline.ts';
import { handedOver } from './handover.ts';
import { type Outlook, outlookOf } from './outlook.ts';
import { callDueAt } from './plugins/entries.ts';
import { lackingStepPlugins, nextCall } from './plugins/steps.ts';
import { replicaSetRef, revisionsOf } from './revisions.ts';
import type { Scene } from './scene.ts';
import { templateFaults } from './trials/check.ts';
import { ownedTrials } from './trials/trials.ts';
import { trialWrites } from './trials/writes.ts';
import { generationOf, withWorkload, workloadOf } from './workload.ts';

/** All that Serin does for a Rollout, as a pure function of what it sees. */
export function decide(snapshot: Snapshot): Decision {
  const checked = checkRollout(snapshot.rollout, snapshot.options.plugins);
  if ('problems' in checked) return invalid(snapshot, checked.problems.map(describeProblem));
  try {
    return decideValid(snapshot, handedOver(checked.rollout));
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    return { ...invalid(snapshot, [error.message]), doubts: error.ref };
  }
}

function decideValid(snapshot: Snapshot, written: Rollout): Decision {
  const workload = workloadOf(snapshot, written);
  const rollout = workload ? withWorkload(written, workload) : written;
  const claims = adoptions(snapshot, rollout);
  const adopting = whileAdopting(snapshot, rollout, claims);
  if (adopting) return adopting;

  const revisions = revisionsOf(snapshot, rollout, workload);
  const owned = ownedTrials(snapshot, rollout);
  const { plugins = NO_PLUGINS } = snapshot.options;
  const faults = [...templateFaults(rollout, snapshot.get, plugins), ...lackingStepPlugins(rollout, plugins)];
  const outlook = outlookOf(snapshot, { rollout, workload, revisions, owned, faults });
  const { scene, moves } = outlook;
  const scale = scaleStatus(snapshot, scene);
  const status = merged(statusOf(outlook, snapshot.failure), {
    collisionCount: revisions.collisionCount,
    ...scale.fields,
  });
  return {
    status,
    events: eventsOf(scene, status, scale.warning),
    chains: [
      upkeep(scene, written),
      ...moves.chains,
      claims,
      ...trialWrites(scene, status).map((write) => [write]),
      workloadWrites(scene, moves, status.phase),
      ...podMetadataWrites(scene).map((write) => [write]),
    ].filter((chain) => chain.length > 0),
    questions: questions(scene),
    stepCall: nextCall(scene.plugins, scene.now),
    wakeAt: wakeAt(outlook),
    doubts: [
      lostStable(scene),
      rewoundWorkload(scene),
      faults.find(({ missing }) => missing)?.missing,
      lastWord(scene),
    ].find(Boolean),
  };
}

/** The revision number is for people. The scale subresource, which autoscalers use, fails without `spec.replicas`. */
function upkeep({ current, limits, workload }: Scene, written: Rollout): Write[] {
  const annotations = written.metadata.annotations ?? {};
  const wanted = merged(annotations, {
    [REVISION]: String(current.number),
    [WORKLOAD_GENERATION]: generationOf(workload),
  });
  const patch = diff(
    { metadata: { annotations }, spec: { replicas: written.spec.replicas } },
    {
      metadata: { annotations: wanted },
      spec: { replicas: limits.replicas },
    },
  );
  return patch ? [patchWrite(refTo(ROLLOUT, written), written, patch)] : [];
}

function questions({ traffic }: Scene): Question[] {
  return traffic.splitters.flatMap(({ ref, stamp, confirmed, confirmation }) =>
    stamp?.pending && typeof confirmed === 'object' && !confirmation?.confirmed ? [{ ref, probe: confirmed }] : [],
  );
}

function wakeAt({ scene, moves, progress }: Outlook): number | undefined {
  const deadlines = [dueAt(scene, progress), dueAt(scene, progress, PATIENCE), abortOverdueAt(scene)];
  const waits = [pauseEndsAt(scene), restartTime(scene.rollout), scene.plugins.next && callDueAt(scene.plugins.next)];
  const pods = scene.restart
    ? scene.revisions.flatMap(({ pods, replicaSet }) => pods.map((pod) => availableAt(pod, replicaSet)))
    : [];
  return nextOf(scene.now, [...waits, ...pods, ...deadlines, ...moves.wakeTimes]);
}

/** Without its stable ReplicaSet an update counts as a first deploy and passes every gate, so it had better be gone. */
function lostStable({ rollout, revisions }: Scene): Ref | undefined {
  const hash = rollout.status?.stableRS;
  return hash && !revisions.some((revision) => revision.hash === hash) ? replicaSetRef(rollout, hash) : undefined;
}

/** Either it has been created anew, or another controller has seen a later template, which this one would undo. */
function rewoundWorkload({ rollout, workload }: Scene): Ref | undefined {
  return Number(generationOf(workload)) < Number(rollout.status?.workloadObservedGeneration)
    ? workload?.ref
    : undefined;
}

/** A promotion cannot be taken back, so the background analysis that let it through had better not have failed meanwhile. */
function lastWord({ rollout: { metadata, status }, current, stable }: Scene): Ref | undefined {
  const name = status?.canary?.currentBackgroundAnalysisRunStatus?.name;
  const promoted = current === stable && status?.stableRS !== current.hash;
  return name && promoted ? { kind: ANALYSIS_RUN, namespace: metadata.namespace ?? '', name } : undefined;
}
