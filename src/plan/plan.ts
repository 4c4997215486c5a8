import { describeRef, ROLLOUT } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import { describeProblem, type Problem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import { checkRollout } from '../core/observe/validity.ts';
import { catalogOf } from '../manifests/catalog.ts';
import { groupOf, metadataOf, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { InputError } from '../manifests/source.ts';
import { workloadRef } from '../workloads/referenced.ts';
import { forecast, type PlanOptions, refusal } from './forecast.ts';
import { notesOnFiles } from './notes.ts';
import { boundsFor } from './range.ts';
import type { Forecast, PlacedProblem, Refusal, RolloutPlan } from './report.ts';
import { autoscalersBeside, type Neighbour, surroundingsOf } from './surroundings.ts';
import { withoutRulesOn } from './templates.ts';
import { unknownFieldsIn } from './unknown-fields.ts';
import { workloadProblems } from './workload.ts';

const MOST_KINDS_NAMED = 5;
const PATCH: Problem = {
  path: ['spec'],
  message: 'is a Kustomize patch, not a whole Rollout; plan the result: kustomize build FOLDER | serin plan -',
};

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

/** Plans an update of one Rollout. Its Services, routes and workload are looked for in `manifests`. */
export async function planRollout(
  source: Manifest,
  manifests: readonly Manifest[],
  options: PlanOptions = {},
): Promise<RolloutPlan> {
  const { name, namespace = null } = metadataOf(source);
  const identity = { name, namespace, source: source.locate([]) };
  const checked = check(source, options);
  if ('rollout' in checked) return { ...identity, ...(await plan(checked.rollout, source, manifests, options)) };
  const problems = catalogOf(manifests).patches.has(source) ? [PATCH] : checked.problems;
  return { ...identity, ...refusal(placed(problems, source)) };
}

/** Judges the Rollout as it would be on a new cluster: without a status. */
function check(source: Manifest, { replicas }: PlanOptions): ReturnType<typeof checkRollout> {
  const { apiVersion, spec: written } = source.object;
  const metadata = { ...metadataOf(source), namespace: namespaceOf(source) };
  if (apiVersion !== ROLLOUT.apiVersion) {
    return { problems: [{ path: ['apiVersion'], message: `is missing or unknown; use ${ROLLOUT.apiVersion}` }] };
  }
  if (!metadata.name) {
    return { problems: [{ path: ['metadata', 'name'], message: 'is missing or not text; name the Rollout' }] };
  }
  const spec = isRecord(written) && typeof replicas === 'number' ? { ...written, replicas } : written;
  return checkRollout({ apiVersion, kind: ROLLOUT.kind, metadata, spec });
}

async function plan(
  rollout: Rollout,
  source: Manifest,
  manifests: readonly Manifest[],
  options: PlanOptions,
): Promise<Forecast | Refusal> {
  const neighbours = surroundingsOf(rollout, source, manifests);
  const workload = neighbours.find(({ ref }) => ref.kind === workloadRef(rollout)?.kind);
  const faults = workload?.manifest ? placed(workloadProblems(workload.object), workload.manifest) : [];
  if (faults.length > 0) return refusal(faults);
  const standIns = neighbours.flatMap(({ ref, manifest }) => (manifest ? [] : ref));
  const others = neighbours.map(({ ref, object }) => ({ kind: ref.kind, object }));
  const world = { rollout: withoutRulesOn(standIns, rollout), others };
  const result = await forecast(world, boundsFor(rollout, autoscalersBeside(rollout, source, manifests)), options);
  if ('refusal' in result) {
    const holder = workload?.manifest ?? source;
    const unknown = placed(unknownFieldsIn(result.refusal, holder.object.kind), holder);
    return refusal(unknown.length > 0 ? unknown : [blame(result.refusal, source, neighbours)]);
  }
  return { ...result.forecast, notes: [...notesOnFiles(rollout, neighbours, workload), ...result.forecast.notes] };
}

/** Places what the controller said at the object that it names first, or else at the Rollout. */
function blame(said: string, source: Manifest, neighbours: Neighbour[]): PlacedProblem {
  const message = said.replace(/^InvalidSpec: /, '');
  const position = ({ ref }: Neighbour): number => message.indexOf(describeRef(ref));
  const [named] = neighbours.filter((neighbour) => position(neighbour) >= 0).sort((a, b) => position(a) - position(b));
  return { ...(named?.manifest ?? source).locate([]), message };
}

function placed(problems: Problem[], manifest: Manifest): PlacedProblem[] {
  return problems
    .map((problem) => ({ ...manifest.locate(problem.path), message: describeProblem(problem) }))
    .sort((a, b) => a.line - b.line);
}
