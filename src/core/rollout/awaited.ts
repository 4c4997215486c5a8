// What stands between a Rollout and its intent. The same answer holds a step back and explains that in the status.

import { describeRef } from '../../api/kinds.ts';
import { basicSplit } from '../capacity/split.ts';
import type { Moves } from '../gate/gate.ts';
import { yieldingSelectors } from '../gate/selectors.ts';
import { type Intent, targetOf } from '../intent/intent.ts';
import { podMetadataWrites } from '../pods/metadata.ts';
import type { Leaving } from '../traffic/leaving.ts';
import { LANES } from '../traffic/routing.ts';
import { canaryWeight, isServing, selectorsOf } from '../traffic/shares.ts';
import { describeEntry } from './plugins/entries.ts';
import { podsOf, type Revision } from './revisions.ts';
import { requiredOf, type Scene, yieldsToWorkload } from './scene.ts';
import { settingsAt } from './steps.ts';
import { describeProgress, whyHeldBack, whyUnmeasured } from './trials/progress.ts';
import { allOf } from './trials/trials.ts';
import { creationOf } from './trials/writes.ts';

/** Undefined once the step has been reached or, with no update under way, the stable has everything. */
export function awaited(scene: Scene, intent: Intent, moves: Moves): string | undefined {
  if (scene.leaving) return leavingRoutes(scene, intent, scene.leaving);
  if (!scene.updating) {
    // An abort that has moved all traffic away waits for no more pods.
    const needed =
      scene.course.abort && scene.routed && !isServing(scene.traffic, scene.current.hash) ? 0 : scene.limits.replicas;
    return (
      pods(scene.stable, needed) ??
      weight(scene, intent) ??
      (scene.course.abort && rejection(scene)) ??
      lanes(scene, intent) ??
      leftovers(scene, intent)
    );
  }
  const { size } = targetOf(intent, scene.current);
  const { promoting } = scene;
  return (
    trial(scene) ??
    plugin(scene) ??
    handback(scene, intent) ??
    pods(scene.current, requiredOf(scene, promoting ? scene.limits.replicas : size)) ??
    regrowth(scene) ??
    lanes(scene, intent) ??
    rejection(scene) ??
    weight(scene, intent) ??
    (moves.movesTraffic && scene.routed ? 'waiting for the traffic change to be written' : undefined) ??
    (scene.blueGreen ? undefined : settling(scene)) ??
    sizes(scene, intent, moves) ??
    labels(scene)
  );
}

function leavingRoutes(scene: Scene, intent: Intent, { busy, idle, faults, deleted }: Leaving): string {
  if (faults.length > 0) return `waiting to be sure of the former routes, before trafficRouting changes: ${faults[0]}`;
  if (busy.length === 0 && deleted[0])
    return `waiting for every proxy to stop using ${describeRef(deleted[0].ref)}, before trafficRouting changes`;
  const names = (busy.length > 0 ? busy : idle).map(({ ref }) => describeRef(ref)).join(', ');
  const cause =
    busy.length > 0 ? (pods(scene.stable, targetOf(intent, scene.stable).size) ?? settling(scene)) : undefined;
  return `waiting to return all traffic to the stable in ${names}, before trafficRouting changes${cause ? `; ${cause}` : ''}`;
}

/** The analysis after a blue-green switch may select its pods by the active labels. */
function labels(scene: Scene): string | undefined {
  const isNext = scene.blueGreen && scene.promoting && scene.steps[scene.course.step]?.analysis;
  return isNext && podMetadataWrites(scene).length > 0
    ? 'waiting to move activeMetadata to the active pods'
    : undefined;
}

function trial(scene: Scene): string | undefined {
  const unmade = allOf(scene.trials).find(({ phase }) => phase === '');
  if (unmade) {
    const creation = creationOf(scene, unmade);
    return `waiting to create ${describeRef(unmade.ref)}${typeof creation === 'string' ? `: ${creation}` : ''}`;
  }
  const { step, background } = scene.trials;
  const unwatched = whyHeldBack(scene) ?? whyUnmeasured(scene);
  if (background && unwatched) return `waiting for ${describeRef(background.ref)}: ${unwatched}`;
  return step && `waiting for ${describeRef(step.ref)}: ${describeProgress(step)}`;
}

/** A plugin step also waits for the plugins before it to be told that they are over. */
function plugin({ steps, course, plugins: { run, next } }: Scene): string | undefined {
  const entry = steps[course.step]?.plugin && (run ?? next);
  return entry && `waiting at step ${course.step + 1}, where ${describeEntry(entry)}`;
}

function pods(revision: Revision, needed: number): string | undefined {
  if (revision.replicaSet && revision.available >= needed) return undefined;
  return `waiting for pods of revision ${revision.number}: ${revision.available} of ${needed} are available`;
}

/** The canary lane has more than the intent gives it, and the stable must take the rest. */
function handback(scene: Scene, intent: Intent): string | undefined {
  const live = canaryWeight(scene.traffic);
  if (intent.detour !== 'handback' && (live <= intent.split.weight || scene.course.stableAiling)) return undefined;
  const { stable } = scene;
  const short = pods(stable, targetOf(intent, stable).size) ?? 'waiting for traffic to return to the stable revision';
  return `${short}; the canary weight is ${Math.ceil(live)} and should be ${intent.split.weight}`;
}

/** Without a router, a step that lowers the weight has done so only when the stable pods that it added are serving. */
function regrowth({ routed, course, limits, canary, stable }: Scene): string | undefined {
  if (routed || course.stableAiling || course.step === 0) return undefined;
  const stableAt = (step: number): number => basicSplit(limits, settingsAt(canary, step)).stable;
  const needed = stableAt(course.step);
  return needed > stableAt(course.step - 1) ? pods(stable, needed) : undefined;
}

function weight({ traffic, course, updating }: Scene, { split }: Intent): string | undefined {
  // Traffic that an ailing stable cannot take back must not hold up the update that replaces it.
  const reached = (live: number): boolean =>
    live === split.weight || (updating && course.stableAiling === true && live > split.weight);
  const behind = traffic.splitters.find((splitter) => !splitter.weights.every(reached));
  if (!behind) {
    const armed = course.stableAiling ? undefined : traffic.splitters.find((splitter) => splitter.arms);
    return armed && `waiting to take an experiment's weights out of ${describeRef(armed.ref)}`;
  }
  const live = Math.round(behind.weights.find((value) => !reached(value)) ?? 0);
  return `waiting to move the canary weight of ${describeRef(behind.ref)} from ${live} to ${split.weight}`;
}

/** During an update only a lane to the current revision counts: a stable without pods could never be selected. */
function lanes(scene: Scene, intent: Intent): string | undefined {
  const { traffic, routed, updating, current } = scene;
  const [hashed] = yieldingSelectors(scene);
  if (yieldsToWorkload(scene)) return hashed && `waiting to take the pod hash off ${describeRef(hashed.ref)}`;
  for (const lane of LANES) {
    const revision = intent.lanes[lane];
    if (updating && (revision !== current || (lane === 'stable' && !routed))) continue;
    const astray = selectorsOf(traffic, lane).find(({ hashes }) => hashes[lane] !== revision.hash);
    if (astray) return `waiting to point ${describeRef(astray.ref)} at revision ${revision.number}`;
  }
  return undefined;
}

function rejection({ traffic }: Scene): string | undefined {
  const rejected = traffic.splitters.find((splitter) => splitter.rejection !== undefined);
  return rejected && `waiting for the router to confirm ${describeRef(rejected.ref)}: ${rejected.rejection}`;
}

function settling({ traffic, routed }: Scene): string | undefined {
  const unconfirmed = traffic.splitters.find((splitter) => splitter.stamp?.pending);
  if (unconfirmed) {
    const detail = unconfirmed.confirmation?.message;
    return `waiting for the router to confirm ${describeRef(unconfirmed.ref)}${detail ? `: ${detail}` : ''}`;
  }
  const fresh = routed ? [...traffic.splitters, ...traffic.selectors].find((object) => !object.settled) : undefined;
  return (
    fresh && `waiting ${traffic.settleMs / 1000}s for the change to ${describeRef(fresh.ref)} to reach every proxy`
  );
}

/** A promotion waits for the current revision alone. A step also waits for the others, as far as they can go. */
function sizes(scene: Scene, intent: Intent, moves: Moves): string | undefined {
  const mayStall = scene.routed || scene.course.stableAiling || scene.canary.replicaProgressThreshold;
  const off = intent.targets.find(({ revision, size }) => {
    if (revision === scene.current && revision.size < size) return true;
    if (scene.promoting) return false;
    return moves.sizes.has(revision) || (!mayStall && revision.size !== size);
  });
  return off && `waiting to scale revision ${off.revision.number} from ${off.revision.size} to ${off.size}`;
}

/** Without a router every pod that is left serves requests. With one, old pods may sit out their delay. */
function leftovers({ routed, revisions, stable }: Scene, intent: Intent): string | undefined {
  const { size } = targetOf(intent, stable);
  if (stable.size !== size) return `waiting to scale revision ${stable.number} from ${stable.size} to ${size}`;
  const left = routed
    ? undefined
    : revisions.find((revision) => revision !== stable && revision.size + podsOf(revision) > 0);
  return left && `waiting for pods of revision ${left.number} to stop: ${Math.max(left.size, podsOf(left))} are left`;
}
