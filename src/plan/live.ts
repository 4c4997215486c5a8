// Plans from where a Rollout in a cluster stands. It only reads.
import { desiredReplicas, inPlaceKindOf, isInPlace, replacesPods } from '../api/in-place/rollout.ts';
import {
  ANALYSIS_RUN,
  CONTROLLER_REVISION,
  DAEMON_SET,
  DEPLOYMENT_REPLICA_SET,
  EXPERIMENT,
  HORIZONTAL_POD_AUTOSCALER,
  REPLICA_SET,
  REVISION_POD,
  type Ref,
  ROLLOUT,
  refKey,
  refTo,
  SERVICE,
} from '../api/kinds.ts';
import { controllerOf } from '../api/objects.ts';
import { describeProblem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import { hasChecks } from '../core/checks/roles.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { POLICIES_MISSING } from '../core/model/in-place.ts';
import { referencesOf, templatesIn } from '../core/observe/references.ts';
import { scaledAs, scaleTargetOf } from '../manifests/autoscalers.ts';
import { APISIX_ROUTE } from '../routers/built-in/apisix/route.ts';
import { checkAssumingRouters } from './assumed-routers.ts';
import { configOf } from './config-cluster.ts';
import { withoutSecretDigests } from './config-names.ts';
import { forecast, type PlanOptions, refusal } from './forecast.ts';
import { listed, type Reader } from './listing.ts';
import { policiesIn } from './live-policies.ts';
import { siteIn } from './live-site.ts';
import { notesOnUnread } from './notes.ts';
import { boundsFor } from './range.ts';
import { IN_CLUSTER, type RolloutPlan } from './report.ts';
import { type Entry, releasedIn, type World, withRollout } from './world.ts';

type Address = Pick<Ref, 'namespace' | 'name'>;

/** Plans the remaining steps of an update, the retry of an aborted one, or else the next. Throws if there is no such Rollout. */
export async function planLive(
  cluster: Reader,
  { namespace, name }: Address,
  { now = Date.now(), ...options }: PlanOptions = {},
): Promise<RolloutPlan> {
  const stored = await cluster.get({ kind: ROLLOUT, namespace, name });
  if (!stored)
    throw new Error(`there is no Rollout "${name}" in namespace "${namespace}"; check the name, or pass --namespace`);
  const identity = { name, namespace, source: { file: IN_CLUSTER, line: 1, column: 1 } };
  const refuse = (messages: string[]): RolloutPlan => ({
    ...identity,
    ...refusal(messages.map((message) => ({ ...identity.source, message: message.replace(/^InvalidSpec: /, '') }))),
  });
  const checked = checkAssumingRouters(stored);
  if ('problems' in checked) return refuse(checked.problems.map(describeProblem));

  const { rollout } = checked;
  const { currentPodHash, stableRS, conditions } = rollout.status ?? {};
  // The embedded cluster has the admission policies, so it would show steps that this cluster will not run.
  const unenforced = conditionOf(conditions, POLICIES_MISSING);
  if (unenforced) return refuse([unenforced.message]);

  const bound = await policiesIn(cluster, rollout, now);
  if (bound.problems.length > 0) return refuse(bound.problems);

  // Other sizes say little about an update that has begun at this one.
  const hasRange = currentPodHash === stableRS;
  const isOnNodes = inPlaceKindOf(rollout) === DAEMON_SET;
  if (isOnNodes && options.nodes !== undefined && !hasRange)
    return refuse(['its update has begun on the nodes of the cluster; leave out --nodes, or plan its manifest']);
  // To name the size that a DaemonSet has, as the dashboard does for every Rollout, asks for nothing.
  const replicas = isOnNodes && options.replicas === desiredReplicas(rollout) ? undefined : options.replicas;
  const [world, autoscalers] = await Promise.all([
    worldOf(cluster, rollout, now),
    hasRange || isInPlace(rollout) ? autoscalersOf(cluster, rollout) : [],
  ]);
  const bounds = hasRange
    ? boundsFor(
        rollout,
        autoscalers.map(({ object }) => object),
      )
    : undefined;
  // In place the controller goes by their metrics.
  const others = isInPlace(rollout) ? [...world.others, ...autoscalers] : world.others;
  const { entries, unread } = await configOf(cluster, world);
  const owner = replacesPods(rollout) ? releasedIn(world)?.object : undefined;
  const site = owner && (await siteIn(cluster, world, owner, options.nodes === undefined));
  const whole = { ...world, others: [...others, ...entries] };
  const result = await forecast(whole, bounds, { ...options, replicas }, bound.policies, site);
  if ('refusal' in result) return withoutSecretDigests(refuse([result.refusal]));
  const notes = [...bound.notes, ...notesOnUnread(rollout, unread), ...result.forecast.notes];
  return withoutSecretDigests({ ...identity, ...result.forecast, notes, live: result.live });
}

async function worldOf(cluster: Reader, rollout: Rollout, now: number): Promise<World> {
  const found = await Promise.all([
    namedBy(cluster, rollout),
    ownedBy(cluster, rollout),
    releasedBy(cluster, rollout),
    templatesOf(cluster, rollout),
  ]);
  const entries = new Map(found.flat().map((entry) => [refKey(refTo(entry.kind, entry.object)), entry]));
  const world = { now, rollout, others: [...entries.values()] };
  // The journal is about versions, which need not carry over.
  return rollout.status?.serin ? withRollout(world, { status: { serin: { journal: null } } }) : world;
}

/** The Services, routes and workload. They lose their statuses, since no router would bring those up to date. */
async function namedBy(cluster: Reader, rollout: Rollout): Promise<Entry[]> {
  const { workload, services, routers } = referencesOf(rollout);
  const refs = [
    ...services.map(({ ref }) => ref),
    ...routers.flatMap(({ objects }) => objects),
    ...(workload && !workload.kind.inPlace ? [workload] : []),
  ];
  const lists = routers.flatMap((router) => router.lists);
  const found = await Promise.all([
    ...refs.map(async (ref) => [(await cluster.get(ref)) ?? []].flat().map((object) => ({ kind: ref.kind, object }))),
    // APISIX lists only for the leftovers of an earlier update, which a plan can do without.
    ...lists.map(({ kind, namespace }) => listed(cluster, kind, namespace, ...(kind === APISIX_ROUTE ? [403] : []))),
  ]);
  return found.flat().map(({ kind, object: { status: _status, ...object } }) => ({ kind, object }));
}

/** In place, the workload and what it owns. Its status is part of what the controller has decided, and so is kept. */
async function releasedBy(cluster: Reader, rollout: Rollout): Promise<Entry[]> {
  const { workload } = referencesOf(rollout);
  const owner = workload?.kind.inPlace && (await cluster.get(workload));
  if (!owner) return [];
  const kinds = replacesPods(rollout) ? [CONTROLLER_REVISION, REVISION_POD] : [DEPLOYMENT_REPLICA_SET];
  const all = await Promise.all(kinds.map((kind) => listed(cluster, kind, workload.namespace)));
  const own = all.flat().filter(({ object }) => controllerOf(object)?.uid === owner.metadata.uid);
  return [{ kind: workload.kind, object: owner }, ...own];
}

async function templatesOf(cluster: Reader, rollout: Rollout): Promise<Entry[]> {
  const { stepTemplates, backgroundTemplates } = referencesOf(rollout);
  const refs = new Map([...stepTemplates, ...backgroundTemplates].map((ref) => [refKey(ref), ref]));
  const templates: Entry[] = [];
  for (const ref of refs.values()) {
    const object = await cluster.get(ref);
    if (!object) continue;
    templates.push({ kind: ref.kind, object });
    for (const inner of templatesIn(object, rollout.metadata.namespace)) refs.set(refKey(inner), inner);
  }
  return templates;
}

/** Its ReplicaSets, runs and Experiments, and what those own. */
async function ownedBy(cluster: Reader, rollout: Rollout): Promise<Entry[]> {
  const { namespace = '', uid } = rollout.metadata;
  const experiments = rollout.spec.strategy?.canary?.steps?.some((step) => step.experiment);
  const kinds = [
    ...(replacesPods(rollout) ? [] : [REPLICA_SET]),
    ...(hasChecks(rollout) ? [ANALYSIS_RUN] : []),
    ...(experiments ? [EXPERIMENT, SERVICE] : []),
  ];
  const all = (await Promise.all(kinds.map((kind) => listed(cluster, kind, namespace)))).flat();
  const owners = [uid];
  const owned: Entry[] = [];
  for (const owner of owners) {
    const children = all.filter(({ object }) => controllerOf(object)?.uid === owner);
    owned.push(...children);
    owners.push(...children.map(({ object }) => object.metadata.uid));
  }
  return owned;
}

/** The range is a courtesy, for which nobody should need more rights. */
async function autoscalersOf(cluster: Reader, rollout: Rollout): Promise<Entry[]> {
  const all = await listed(cluster, HORIZONTAL_POD_AUTOSCALER, rollout.metadata.namespace ?? '', 403);
  return all.filter(({ object }) => scaleTargetOf(object) === scaledAs(rollout));
}
