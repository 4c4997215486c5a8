import { ROLLOUT, refTo } from '../../api/kinds.ts';
import { REVISION, WORKLOAD_GENERATION } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import type { Rollout } from '../../api/rollout.ts';
import { nextOf } from '../../api/time.ts';
import { UnusableObject } from '../../routers/router.ts';
import { type Decision, type Doubt, patchWrite, type Question, type Snapshot, type Write } from '../decision.ts';
import { abortOverdueAt } from '../gate/cover.ts';
import { scaleStableAlone } from '../gate/stable-alone.ts';
import { workloadWrites } from '../gate/workload.ts';
import { merged } from '../merged.ts';
import { podMetadataWrites } from '../pods/metadata.ts';
import { availableAt, restartTime } from '../pods/pods.ts';
import { eventsOf } from '../status/events.ts';
import { invalid } from '../status/invalid.ts';
import { scaleStatus } from '../status/scale.ts';
import { statusOf } from '../status/status.ts';
import { adoptions, whileAdopting } from './adoption.ts';
import { pauseEndsAt } from './advance.ts';
import { rejectionGraceEnds } from './cut-off.ts';
import { dueAt, PATIENCE } from './deadline.ts';
import { doubtsOf } from './doubts.ts';
import { type Outlook, outlookOf } from './outlook.ts';
import { callDueAt } from './plugins/entries.ts';
import { nextCall } from './plugins/steps.ts';
import type { Scene } from './scene.ts';
import { subjectOf } from './subject.ts';
import { trialWrites } from './trials/writes.ts';
import { usableSpec } from './usable-spec.ts';
import { generationOf } from './workload.ts';

/** All that Serin does for a Rollout, as a pure function of what it sees. */
export function decide(snapshot: Snapshot): Decision {
  try {
    return decideReadable(snapshot);
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    return unrunnable(snapshot, [error.message], [error.ref]);
  }
}

function unrunnable(snapshot: Snapshot, problems: readonly string[], doubts: Doubt[]): Decision {
  const chains = scaleStableAlone(snapshot).map((write) => [write]);
  return { ...invalid(snapshot, problems), chains, doubts };
}

function decideReadable(snapshot: Snapshot): Decision {
  const usable = usableSpec(snapshot);
  if (!usable.rollout) return unrunnable(snapshot, usable.problems, usable.doubts);
  const claims = adoptions(snapshot, usable.rollout);
  const adopting = whileAdopting(snapshot, usable.rollout, claims);
  if (adopting) return adopting;

  const subject = subjectOf(snapshot, usable, usable.rollout);
  const isRefused = subject.problems.length > 0;
  // A Rollout that has never run has nothing to retreat to.
  if (isRefused && !subject.rollout.status?.stableRS) return unrunnable(snapshot, subject.problems, subject.doubts);
  const outlook = outlookOf(snapshot, subject);
  const { scene, moves } = outlook;
  const scale = scaleStatus(snapshot, scene);
  const status = merged(statusOf(outlook, snapshot.failure), {
    collisionCount: subject.revisions.collisionCount,
    ...scale.fields,
  });
  return {
    status,
    events: eventsOf(scene, status, scale.warning),
    chains: [
      isRefused ? [] : upkeep(scene, snapshot.rollout as Rollout),
      ...moves.chains,
      ...claims.map((write) => [write]),
      ...trialWrites(scene, status).map((write) => [write]),
      isRefused ? [] : workloadWrites(scene, moves, status.phase),
      ...podMetadataWrites(scene).map((write) => [write]),
    ].filter((chain) => chain.length > 0),
    questions: questions(scene),
    stepCall: nextCall(scene.plugins, scene.now),
    wakeAt: wakeAt(outlook),
    doubts: [...subject.doubts, ...doubtsOf(scene)],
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
  const routes = [...rejectionGraceEnds(scene), ...(scene.leaving?.deleted ?? []).map(({ settlesAt }) => settlesAt)];
  return nextOf(scene.now, [...waits, ...pods, ...deadlines, ...routes, ...moves.wakeTimes]);
}
