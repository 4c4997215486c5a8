import { describeRef, ROLLOUT } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import { describeProblem, type Problem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import { checkRollout } from '../core/rollout/check.ts';
import { routersOf } from '../routers/index.ts';
import { groupOf, metadataOf } from './input/identity.ts';
import type { Manifest } from './input/manifests.ts';
import { InputError } from './input/source.ts';
import { rehearse } from './rehearse.ts';
import type { Forecast, Frame, PlacedProblem, Refusal, RolloutPlan } from './report.ts';
import { type Neighbour, surroundingsOf } from './surroundings.ts';

export interface PlanOptions {
  /** In place of `spec.replicas`. */
  replicas?: number;
  onFrame?: (frame: Frame) => void;
}

const POD_STARTUP_SECONDS = 10;
const MOST_KINDS_NAMED = 5;

/** Throws InputError when there is none. */
export function rolloutsAmong(manifests: readonly Manifest[], files: readonly string[]): Manifest[] {
  const rollouts = manifests.filter(isRollout);
  if (rollouts.length > 0) return rollouts;
  const kinds = [...new Set(manifests.map(({ object }) => object.kind))];
  const named = kinds.length > MOST_KINDS_NAMED ? [...kinds.slice(0, MOST_KINDS_NAMED), 'others'] : kinds;
  const found = kinds.length > 0 ? `, only ${named.join(', ')}` : '';
  const where = files.length > 1 ? `${files.length} files` : files.join().replace(/^-$/, '<stdin>');
  throw new InputError(where, `no Rollout of ${ROLLOUT.apiVersion} found${found}; pass a file that has one`);
}

/** Other projects have kinds named Rollout too. One without a group is taken for a slip, and reported. */
function isRollout({ object }: Manifest): boolean {
  return object.kind === ROLLOUT.kind && ['', groupOf(ROLLOUT.apiVersion)].includes(groupOf(object.apiVersion));
}

/** Plans an update of one Rollout. Its Services and routes are looked for in `manifests`. */
export async function planRollout(
  source: Manifest,
  manifests: readonly Manifest[],
  options: PlanOptions = {},
): Promise<RolloutPlan> {
  const { name, namespace = null } = metadataOf(source);
  const identity = { name, namespace, source: source.locate([]) };
  const checked = check(source, options);
  if ('rollout' in checked) return { ...identity, ...(await forecast(checked.rollout, source, manifests, options)) };
  const place = (problem: Problem): PlacedProblem => ({
    ...source.locate(problem.path),
    message: describeProblem(problem),
  });
  return { ...identity, ...refusal(checked.problems.map(place).sort((a, b) => a.line - b.line)) };
}

/** Judges the Rollout as it would be on a new cluster: without a status, and free to proceed. */
function check(source: Manifest, { replicas }: PlanOptions): ReturnType<typeof checkRollout> {
  const { apiVersion, spec: written } = source.object;
  const { namespace = 'default', ...metadata } = metadataOf(source);
  if (apiVersion !== ROLLOUT.apiVersion) {
    return { problems: [{ path: ['apiVersion'], message: `is missing or unknown; use ${ROLLOUT.apiVersion}` }] };
  }
  if (!metadata.name) {
    return { problems: [{ path: ['metadata', 'name'], message: 'is missing or not text; name the Rollout' }] };
  }
  const spec = isRecord(written)
    ? { ...written, replicas: replicas ?? written.replicas ?? 1, ...(isPaused(source) && { paused: false }) }
    : written;
  return checkRollout({ apiVersion, kind: ROLLOUT.kind, metadata: { ...metadata, namespace }, spec });
}

function isPaused({ object: { spec } }: Manifest): boolean {
  return isRecord(spec) && spec.paused === true;
}

async function forecast(
  rollout: Rollout,
  source: Manifest,
  manifests: readonly Manifest[],
  { onFrame }: PlanOptions,
): Promise<Forecast | Refusal> {
  const neighbours = surroundingsOf(rollout, source, manifests);
  const podStartupSeconds = podStartupFor(rollout);
  const rehearsal = await rehearse({ rollout, neighbours, podStartupSeconds }, onFrame);
  if ('refusal' in rehearsal) return refusal([blame(rehearsal.refusal, source, neighbours)]);
  const { replicas = 1, strategy } = rollout.spec;
  const routers = routersOf(strategy?.canary?.trafficRouting ?? {}).map((router) => router.name);
  const samples = neighbours.filter(({ manifest }) => !manifest).map(({ ref }) => describeRef(ref));
  const notes: string[] = [];
  if (samples.length > 0) notes.push(`Not in the files, so assumed: ${samples.join(', ')}.`);
  if (isPaused(source)) notes.push('spec.paused is set. This is what happens once it is cleared.');
  if (rehearsal.missedDeadline && rehearsal.course.outcome === 'promoted') {
    notes.push('On the way it passes progressDeadlineSeconds, and is Degraded for a while.');
  }
  return { replicas, routers, podStartupSeconds, ...rehearsal.course, notes };
}

/** An assumption must not be what fails an update, so pods start in time for even a short deadline. */
function podStartupFor({ spec: { progressDeadlineSeconds = 600, minReadySeconds = 0 } }: Rollout): number {
  return Math.min(POD_STARTUP_SECONDS, (progressDeadlineSeconds - minReadySeconds) / 2);
}

/** Places what the controller said at the object that it names first, or else at the Rollout. */
function blame(said: string, source: Manifest, neighbours: Neighbour[]): PlacedProblem {
  const message = said.replace(/^InvalidSpec: /, '');
  const named = neighbours.find(({ ref }) => message.startsWith(describeRef(ref)))?.manifest;
  return { ...(named ?? source).locate([]), message };
}

function refusal(problems: PlacedProblem[]): Refusal {
  return { outcome: 'invalid', problems, peakPods: null, minAvailable: null, steps: [] };
}
