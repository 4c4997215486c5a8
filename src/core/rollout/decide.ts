import {
  HORIZONTAL_POD_AUTOSCALER,
  type Kind,
  type Ref,
  ROLLOUT,
  refTo,
  SERVICE,
  VERTICAL_POD_AUTOSCALER,
} from '../../api/kinds.ts';
import { REVISION } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import type { Rollout } from '../../api/rollout.ts';
import { routersOf } from '../../routers/index.ts';
import { UnusableObject } from '../../routers/router.ts';
import { type Decision, patchWrite, type Question, type Snapshot, type Write } from '../decision.ts';
import { abortOverdueAt } from '../gate/cover.ts';
import { eventsOf } from '../status/events.ts';
import { invalid } from '../status/invalid.ts';
import { scaleStatus } from '../status/scale.ts';
import { statusOf } from '../status/status.ts';
import { nextOf } from '../time.ts';
import { LANES, routingOf, servicesOf } from '../traffic/routing.ts';
import { pauseEndsAt } from './advance.ts';
import { checkRollout } from './check.ts';
import { dueAt, PATIENCE } from './deadline.ts';
import { type Outlook, outlookOf } from './outlook.ts';
import { replicaSetRef, revisionsOf } from './revisions.ts';
import type { Scene } from './scene.ts';

/** All that Serin does for a Rollout, as a pure function of what it sees. */
export function decide(snapshot: Snapshot): Decision {
  const checked = checkRollout(snapshot.rollout);
  if ('problems' in checked) return invalid(snapshot, checked.problems.map(describeProblem));
  try {
    return decideValid(snapshot, checked.rollout);
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    return { ...invalid(snapshot, [error.message]), assumesAbsent: snapshot.get(error.ref) ? undefined : error.ref };
  }
}

function decideValid(snapshot: Snapshot, rollout: Rollout): Decision {
  const revisions = revisionsOf(snapshot, rollout);
  const outlook = outlookOf(snapshot, rollout, revisions);
  const { scene, moves } = outlook;
  const scale = scaleStatus(snapshot, scene);
  const status = { ...statusOf(outlook, snapshot.failure), ...scale.fields, collisionCount: revisions.collisionCount };
  return {
    status,
    events: eventsOf(scene, status, scale.warning),
    chains: [...moves.chains, ...upkeep(scene)],
    questions: questions(scene),
    wakeAt: wakeAt(outlook),
    assumesAbsent: lostStable(scene),
  };
}

/** The revision number is for people. The scale subresource, which autoscalers use, fails without `spec.replicas`. */
function upkeep({ rollout, current, limits }: Scene): Write[][] {
  const patch = diff(
    {
      metadata: { annotations: { [REVISION]: rollout.metadata.annotations?.[REVISION] } },
      spec: { replicas: rollout.spec.replicas },
    },
    { metadata: { annotations: { [REVISION]: String(current.number) } }, spec: { replicas: limits.replicas } },
  );
  return patch ? [[patchWrite(refTo(ROLLOUT, rollout), rollout, patch)]] : [];
}

function questions({ traffic }: Scene): Question[] {
  return traffic.splitters.flatMap(({ ref, stamp, confirmed, confirmation }) =>
    stamp?.pending && typeof confirmed === 'object' && !confirmation?.confirmed ? [{ ref, probe: confirmed }] : [],
  );
}

function wakeAt({ scene, moves, progress }: Outlook): number | undefined {
  const deadlines = [dueAt(scene, progress), dueAt(scene, progress, PATIENCE), abortOverdueAt(scene)];
  return nextOf(scene.now, [pauseEndsAt(scene), ...deadlines, ...moves.wakeTimes]);
}

/** Without its stable ReplicaSet an update counts as a first deploy and passes every gate, so it had better be gone. */
function lostStable({ rollout, revisions }: Scene): Ref | undefined {
  const hash = rollout.status?.stableRS;
  return hash && !revisions.some((revision) => revision.hash === hash) ? replicaSetRef(rollout, hash) : undefined;
}

/** The kinds that `decide` may read for this Rollout, besides Rollouts and ReplicaSets. */
export function kindsRead(object: KubeObject): Kind[] {
  const checked = checkRollout(object);
  if ('problems' in checked) return [];
  const { rollout } = checked;
  const services = LANES.some((lane) => servicesOf(rollout, 'ping')[lane]) ? [SERVICE] : [];
  const routing = routingOf(rollout, 'ping', false);
  if (!routing) return services;
  const reads = routersOf(routing.config).flatMap((router) => [
    ...router.reads(routing),
    ...(router.lists?.(routing) ?? []),
  ]);
  return [...services, ...reads.map(({ kind }) => kind), HORIZONTAL_POD_AUTOSCALER, VERTICAL_POD_AUTOSCALER];
}
