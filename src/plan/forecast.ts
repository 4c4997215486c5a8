// What plans from files and from a cluster have in common.

import { deploymentNameOf } from '../api/in-place/rollout.ts';
import type { Rollout } from '../api/rollout.ts';
import { clamp } from '../core/model/limits.ts';
import { referencesOf } from '../core/observe/references.ts';
import { routersOf } from '../routers/built-in/index.ts';
import { assumedRoutersOf, assumedRoutes } from './assumed-routers.ts';
import { configPlanOf } from './config-revisions.ts';
import { checkCrashingSize, MOST_CRASHING_PODS } from './crash-limit.ts';
import { notesOnCrashes, notesOnDefaults, notesOnRollout, notesOnRouting, notesOnStall } from './notes.ts';
import { notesOnPlugins } from './plugins.ts';
import { lackingIn } from './policies.ts';
import { type Bounds, boundsUpTo, sizesWithin } from './range.ts';
import { rehearse, type Script } from './rehearse.ts';
import { MOST_REPLACED_PODS, type Site, withSite } from './replacement.ts';
import type { Forecast, Frame, Live, PlacedProblem, PolicyPlan, Prompt, Range, Refusal, WhatIf } from './report.ts';
import { isAnalysed, stepsOf } from './steps.ts';
import { withStandInSecrets } from './templates.ts';
import { runningIn, type World, withReleased, withReplicas, withRollout } from './world.ts';

export interface PlanOptions {
  /** In place of `spec.replicas`. A range is in place of the autoscaler's. */
  replicas?: number | { min: number; max: number } | undefined;
  /** For a DaemonSet: so many nodes are assumed, in place of those that are known. */
  nodes?: number | undefined;
  /** How long a pod takes to become ready. */
  podStartupSeconds?: number | undefined;
  whatIf?: WhatIf | undefined;
  onFrame?: ((frame: Frame) => void) | undefined;
  /** The present, by which freezes are judged, and by which a cluster's objects are. Default: by this machine's clock. */
  now?: number | undefined;
}

const POD_STARTUP_SECONDS = 10;

/** The Rollout must be valid. `autoscaled` is the range to plan when the options name no size. Only a StatefulSet or DaemonSet has a `site`. */
export async function forecast(
  given: World,
  autoscaled: Bounds | undefined,
  { replicas, nodes, podStartupSeconds = podStartupFor(runningIn(given)), whatIf, onFrame }: PlanOptions,
  policies: PolicyPlan[],
  site?: Site,
): Promise<{ forecast: Forecast; live: Live } | { refusal: string }> {
  const running = runningIn(given);
  const { spec, metadata } = running;
  const deployment = deploymentNameOf(running);
  const size = typeof replicas === 'object' ? clamp(spec.replicas ?? 0, replicas.min, replicas.max) : replicas;
  const others = [...withStandInSecrets(given.others, metadata.namespace), ...assumedRoutes(given.rollout)];
  // Whether a restart would fall within the update depends on the day, which a plan must not.
  const cleared = withRollout({ ...given, others }, { spec: { paused: null, restartAt: null } });
  const sized = withReplicas(withReleased(cleared, { spec: { paused: null } }), size ?? spec.replicas);
  const mostReplicas = typeof replicas === 'object' ? replicas.max : (size ?? spec.replicas ?? 0);
  const replacement = site && withSite(sized, site, { isSized: replicas !== undefined, mostReplicas, nodes, whatIf });
  if (replacement && 'refusal' in replacement) return replacement;
  const world = replacement?.world ?? sized;
  const crashes = whatIf?.type === 'crashes';
  if (crashes && typeof replicas === 'object') checkCrashingSize(world.rollout, replicas.max);
  const script = { podStartupSeconds, whatIf, approvals: lackingIn(policies) };
  const found = await rehearse(world, { ...script, onFrame });
  if ('refusal' in found) return found;

  const asked = typeof replicas === 'object' ? { ...replicas, autoscaler: null } : undefined;
  const bounds = replicas === undefined || replacement?.workload.nodes ? autoscaled : asked;
  const planned = boundsUpTo(replacement ? MOST_REPLACED_PODS : crashes ? MOST_CRASHING_PODS : Infinity, bounds);
  const range = planned ? await rangeOf(world, planned, script) : null;
  const promptly = found.hasWatched ? await promptEndOf(world, script) : undefined;
  const assumed = assumedRoutersOf(running);
  const routers = routersOf(spec.strategy?.canary?.trafficRouting ?? {}, assumed).map((router) => router.name);
  const config = configPlanOf(world, found.waitsToSettle, found.configChanges);
  const plan: Forecast = {
    strategy: spec.strategy?.blueGreen ? 'blueGreen' : 'canary',
    ...(deployment !== undefined && { deployment }),
    ...(replacement && { workload: replacement.workload }),
    replicas: found.replicas,
    routers,
    routersAssumed: assumed.map((router) => router.name),
    podStartupSeconds,
    analysisAssumed:
      stepsOf(world.rollout).some(isAnalysed) || referencesOf(world.rollout).backgroundTemplates.length > 0,
    ...found.update,
    range,
    ...(promptly && { promptly }),
    ...(config && { config }),
    ...(policies.length > 0 && { policies }),
    notes: [
      ...(replacement?.notes ?? []),
      ...notesOnCrashes(running, found, bounds),
      ...notesOnRollout(running, found, bounds),
      ...notesOnRouting(running, routers),
      ...notesOnDefaults(given.rollout, running),
      ...(found.update.outcome === 'stalled' ? notesOnStall(given) : []),
      ...notesOnPlugins(given),
    ],
  };
  return { forecast: plan, live: { state: found.state, start: found.start } };
}

export function refusal(problems: PlacedProblem[]): Refusal {
  return { outcome: 'invalid', problems, peakPods: null, minAvailable: null, steps: [] };
}

async function rangeOf(world: World, bounds: Bounds, script: Script): Promise<Range> {
  const sizes: Range['sizes'] = [];
  for (const replicas of sizesWithin(bounds)) {
    const found = await rehearse(withReplicas(world, replicas), script);
    if ('update' in found) sizes.push({ replicas, ...found.update });
  }
  return { ...bounds, sizes };
}

/** Nobody knows how long a person will wait, so a plan gives the other extreme too. */
async function promptEndOf(world: World, script: Script): Promise<Prompt | undefined> {
  const found = await rehearse(world, { ...script, prompt: true });
  if ('refusal' in found) return undefined;
  const { outcome, crashes, abort, end, stoppedIn } = found.update;
  if (crashes?.promoted) return { outcome: 'promoted', seconds: crashes.promoted.seconds, stepIndex: null };
  return { outcome, seconds: (crashes?.stopped ?? abort ?? end).seconds, stepIndex: stoppedIn?.index ?? null };
}

/** An assumption must not be what fails an update, so pods start in time for even a short deadline. */
function podStartupFor({ spec: { progressDeadlineSeconds = 600, minReadySeconds = 0 } }: Rollout): number {
  const left = progressDeadlineSeconds - minReadySeconds;
  return left > 0 ? Math.min(POD_STARTUP_SECONDS, left / 2) : POD_STARTUP_SECONDS;
}
