import { describeOddSpace } from '../api/checks/odd-spaces.ts';
import { checkPolicy } from '../api/checks/policy.ts';
import { isInPlace, replacesPods } from '../api/in-place/rollout.ts';
import { describeRef, HORIZONTAL_POD_AUTOSCALER, NODE, ROLLOUT } from '../api/kinds.ts';
import { CANARY } from '../api/labels.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { Deployment, KubeObject } from '../api/objects.ts';
import { describeProblem, type Problem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import { asHorizontal } from '../manifests/autoscalers.ts';
import { type Catalog, catalogOf } from '../manifests/catalog.ts';
import { asApplied, metadataOf, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { policiesOver, type WrittenPolicy } from '../manifests/policies.ts';
import { InputError } from '../manifests/source.ts';
import { workloadRef } from '../workloads/referenced.ts';
import { checkAssumingRouters } from './assumed-routers.ts';
import { budgetProblems, budgetsOver } from './budgets.ts';
import { changesSince, originalProblems } from './config-files.ts';
import { withoutSecretDigests } from './config-names.ts';
import { forecast, type PlanOptions, refusal } from './forecast.ts';
import { annotationProblems, nameClashOf, pairProblems } from './in-place.ts';
import type { Neighbour } from './neighbour.ts';
import { notesOnFiles } from './notes.ts';
import { describeUnusable, policyPlanOf } from './policies.ts';
import { type Bounds, boundsFor } from './range.ts';
import type { Site } from './replacement.ts';
import type { Forecast, PlacedProblem, Refusal, RolloutPlan } from './report.ts';
import { autoscalersBeside, surroundingsOf } from './surroundings.ts';
import { withoutRulesOn } from './templates.ts';
import { unknownFieldsIn } from './unknown-fields.ts';
import { workloadProblems } from './workload.ts';
import { type World, withReplicas } from './world.ts';

export interface FileOptions extends PlanOptions {
  /** The manifests before the change, with whose ConfigMaps and Secrets the snapshotted ones are compared. */
  from?: readonly Manifest[] | undefined;
}

const MOST_KINDS_NAMED = 5;
/** The size of a workload of which nothing is known. Each pod is then 10%, so most weights show as they are meant. */
const ASSUMED_REPLICAS = 10;

/** Those that are written, and those that annotations and policies stand for. Throws InputError when there is none. */
export function rolloutsAmong(manifests: readonly Manifest[], files: readonly string[]): Manifest[] {
  const { rollouts, policies } = catalogOf(manifests);
  if (rollouts.length > 0) return [...rollouts];
  const kinds = [...new Set(manifests.map(({ object }) => describeKind(String(object.kind))))];
  const named = kinds.length > MOST_KINDS_NAMED ? [...kinds.slice(0, MOST_KINDS_NAMED), 'others'] : kinds;
  const where = files.length > 1 ? `${files.length} files` : files.join().replace(/^-$/, '<stdin>');
  if (manifests.length === 0)
    throw new InputError(
      where,
      'no Kubernetes object found; check the path, and whether the command that wrote it has failed',
    );
  const hint =
    policies.length > 0
      ? '. No valid RolloutPolicy in them gives a Deployment its strategy; `serin lint` checks those'
      : '';
  throw new InputError(
    where,
    `no Rollout of ${ROLLOUT.apiVersion} found, only ${named.join(', ')}; pass a file that has one, or a Deployment, StatefulSet or DaemonSet with the annotation ${CANARY}${hint}`,
  );
}

/** A kind with a stray character would look like the one that is missing. */
function describeKind(kind: string): string {
  const oddSpace = describeOddSpace(kind);
  return oddSpace ? `${quoted(kind)} (it has ${oddSpace})` : kind;
}

/** Plans an update of one Rollout. Its Services, routes and workload are looked for in `manifests`. */
export async function planRollout(
  source: Manifest,
  manifests: readonly Manifest[],
  options: FileOptions = {},
): Promise<RolloutPlan> {
  const { name, namespace = null } = metadataOf(source);
  const identity = { name, namespace, source: source.locate([]) };
  const catalog = catalogOf(manifests);
  const { annotated } = source;
  if (annotated && !source.policy) {
    const clash = nameClashOf(annotated, catalog);
    const faults = catalog.patches.has(annotated)
      ? [patchOf(annotated)]
      : [...annotationProblems(annotated), ...(clash?.isCertain ? [clash] : [])];
    if (faults.length > 0) return { ...identity, ...refusal(placed(faults, annotated)) };
  }
  const checked = check(source, options);
  if ('rollout' in checked)
    return withoutSecretDigests({ ...identity, ...(await plan(checked.rollout, source, manifests, options)) });
  const problems = catalog.patches.has(source) ? [patchOf(source)] : checked.problems;
  return { ...identity, ...refusal(placed(problems, annotated ?? source)) };
}

function patchOf({ object: { kind } }: Manifest): Problem {
  const message = `is a Kustomize patch, not a whole ${kind}; plan the result: kustomize build FOLDER | serin plan -`;
  return { path: ['spec'], message };
}

/** Judges the Rollout as it would be on a new cluster: without a status. */
function check(source: Manifest, { replicas }: PlanOptions): ReturnType<typeof checkAssumingRouters> {
  const { apiVersion, spec: written } = source.object;
  const metadata = { ...metadataOf(source), namespace: namespaceOf(source) };
  if (apiVersion !== ROLLOUT.apiVersion) {
    return { problems: [{ path: ['apiVersion'], message: `is missing or unknown; use ${ROLLOUT.apiVersion}` }] };
  }
  if (!metadata.name) {
    return { problems: [{ path: ['metadata', 'name'], message: 'is missing or not text; name the Rollout' }] };
  }
  const isSized = isRecord(written) && typeof replicas === 'number' && !isInPlace(asApplied(source, ''));
  const spec = isSized ? { ...written, replicas } : written;
  return checkAssumingRouters({ apiVersion, kind: ROLLOUT.kind, metadata, spec });
}

async function plan(
  rollout: Rollout,
  source: Manifest,
  manifests: readonly Manifest[],
  options: FileOptions,
): Promise<Forecast | Refusal> {
  const neighbours = surroundingsOf(rollout, source, manifests);
  const workload = neighbours.find(({ ref }) => ref.kind === workloadRef(rollout)?.kind);
  const written = { source, manifests };
  const bound = policiesOver(source, catalogOf(manifests));
  const faults = [
    ...(workload ? faultsWith(workload, rollout, source) : []),
    ...originalProblems(rollout, written),
    ...bound.flatMap(faultsIn),
  ];
  if (faults.length > 0) return refusal(faults);
  const site = workload && replacesPods(rollout) ? siteOf(workload, source, catalogOf(manifests)) : undefined;
  if (site && 'outcome' in site) return site;
  const standIns = neighbours.flatMap(({ ref, manifest }) => (manifest ? [] : ref));
  const others = neighbours.map(({ ref, object }) => ({ kind: ref.kind, object }));
  const world = { rollout: withoutRulesOn(standIns, rollout), others };
  const policies = bound.map((each) => ({
    ...policyPlanOf(each, options.now ?? Date.now()),
    ...(each.manifest === source.policy && { givesStrategy: true as const }),
    ...((each.isAssumed || each.isDoubtful) && { assumed: true as const }),
  }));
  const autoscalers = autoscalersBeside(rollout, source, manifests);
  const bounds = boundsFor(rollout, autoscalers);
  const scaled = workload?.ref.kind.inPlace ? autoscaled(world, workload, autoscalers, bounds) : world;
  const result = await forecast(scaled, bounds, options, policies, site);
  if ('refusal' in result) {
    const holder = workload?.manifest ?? source;
    const unknown = placed(unknownFieldsIn(result.refusal, holder.object.kind), holder);
    return refusal(unknown.length > 0 ? unknown : [blame(result.refusal, source, neighbours)]);
  }
  const { config } = result.forecast;
  const { changes = null, note } = config && options.from ? changesSince(options.from, rollout, written) : {};
  return {
    ...result.forecast,
    ...(config && { config: { ...config, changes } }),
    notes: [...notesOnFiles(rollout, source, neighbours, workload), ...(note ? [note] : []), ...result.forecast.notes],
  };
}

/** The nodes in the files, and the budgets over the workload's pods. */
function siteOf({ object }: Neighbour, source: Manifest, catalog: Catalog): Site | Refusal {
  const budgets = budgetsOver(object, source, catalog);
  const faults = budgets.flatMap((budget) => placed(budgetProblems(budget.object), budget.manifest));
  if (faults.length > 0) return refusal(faults);
  const nodes = catalog
    .list(source, NODE, '')
    .map(({ manifest }) => ({ ...asApplied(manifest, ''), status: manifest.object.status }));
  return { from: 'files', nodes, budgets };
}

function faultsIn({ name, object, manifest }: WrittenPolicy): PlacedProblem[] {
  return placed(checkPolicy(object, undefined), manifest).map((each) => ({
    ...each,
    message: describeUnusable(name, each.message),
  }));
}

function faultsWith({ ref, object, manifest }: Neighbour, rollout: Rollout, source: Manifest): PlacedProblem[] {
  if (!manifest) return [];
  if (!ref.kind.inPlace) return placed(workloadProblems(object), manifest);
  const problems = pairProblems(rollout, object);
  return [...placed(problems.workload, manifest), ...placed(problems.rollout, source)];
}

/**
 * In place the controller goes by the autoscalers' metrics, so they join the world. A chart leaves `replicas` out for its
 * autoscaler, which then brings the workload up to its minimum.
 */
function autoscaled(
  world: World,
  { object, manifest }: Neighbour,
  autoscalers: KubeObject[],
  bounds: Bounds | undefined,
): World {
  const horizontal = autoscalers
    .flatMap(asHorizontal)
    .slice(0, 1)
    .map((each) => ({ kind: HORIZONTAL_POD_AUTOSCALER, object: each }));
  const replicas = (object as Deployment).spec.replicas ?? bounds?.min ?? (manifest ? 1 : ASSUMED_REPLICAS);
  return withReplicas({ ...world, others: [...world.others, ...horizontal] }, replicas);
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
