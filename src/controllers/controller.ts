import { setMaxListeners } from 'node:events';
import type { RolloutEvent } from '../api/changes.ts';
import { hashLabelOf, inPlaceKindOf, isInPlace } from '../api/in-place/rollout.ts';
import {
  ANALYSIS_RUN,
  DEPLOYMENT,
  IN_PLACE_KINDS,
  type Kind,
  NODE,
  REPLICA_SET,
  type Ref,
  ROLLOUT,
  ROLLOUT_POLICY,
  refTo,
  SERVICE,
  STATEFUL_SET,
} from '../api/kinds.ts';
import { INSTANCE_ID, POD_HASH, REVISION_HASH, TEMPLATE_HASH } from '../api/labels.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import type { StatusFormat } from '../api/status-format.ts';
import { claimable } from '../core/observe/claims.ts';
import type { Plugins } from '../plugins/plugins.ts';
import { SERVICE_RESOLVER } from '../routers/built-in/consul/settings.ts';
import { DESTINATION_RULE } from '../routers/built-in/istio/settings.ts';
import { Cache } from '../runtime/cache.ts';
import type { Dependencies } from '../runtime/dependencies.ts';
import { Executor } from '../runtime/executor.ts';
import { addressOf, concerned, isClaimed, keyOf } from '../runtime/keys.ts';
import { type KindController, kindsAreReady, type ObjectReconciler } from '../runtime/kind-controller.ts';
import type { Inventory, Observer } from '../runtime/observer.ts';
import { type Outcome, Queue } from '../runtime/queue.ts';
import { ReadTracker } from '../runtime/read-tracker.ts';
import { Recorder } from '../runtime/recorder.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { isAborted } from '../runtime/scheduler/priority.ts';
import { Scheduler } from '../runtime/scheduler/scheduler.ts';
import { EVERYTHING, type Share } from '../runtime/share.ts';
import { Unanswered, withAnswers } from '../runtime/unanswered.ts';
import type { Sources } from './analysis/measurer.ts';
import { analysisRuns } from './analysis/reconciler.ts';
import { experiments } from './experiment/reconciler.ts';
import { workloadsConcerned } from './in-place/concerned.ts';
import { Workloads } from './in-place/reconciler.ts';
import type { Notifications, StartNotifications } from './notifications/notifications.ts';
import { type PluginCalls, type PluginThreads, pluginCallsOf } from './plugins/plugin-calls.ts';
import { AdmissionChecks } from './rollout/admission.ts';
import { HandBack } from './rollout/hand-back.ts';
import { OriginalReader } from './rollout/originals/reader.ts';
import { OriginalWatches } from './rollout/originals/watches.ts';
import { PodFeeds } from './rollout/pods/feeds.ts';
import { PodReader } from './rollout/pods/reader.ts';
import { type Prober, Probes } from './rollout/probes.ts';
import { Reconciler } from './rollout/reconciler.ts';
import { Releaser } from './rollout/releaser.ts';
import { StepCalls } from './rollout/step-calls.ts';
import { Standby } from './standby.ts';

export const DEFAULT_SETTLE_SECONDS = 5;
const NOT_LISTED = 'the Rollouts have not been listed; the log says why';

export interface ControllerSettings extends Runtime {
  settleSeconds?: number | undefined;
  statusFormat?: StatusFormat | undefined;
  /** Have load balancers confirm weights, through `probers`. */
  verifyWeights?: boolean | undefined;
  probers?: Record<string, Prober> | undefined;
  /** Runs only the objects with this instance-id label. Without one, only those that have no such label. */
  instanceId?: string | undefined;
  /** What AnalysisRuns measure with. Default: none. */
  providers?: Sources | undefined;
  /** Default: none. */
  plugins?: Plugins | PluginThreads | undefined;
  /** The controller's own, which holds the Secrets of providers' profiles, and RolloutPolicies for other namespaces. Default: `default`. */
  namespace?: string | undefined;
  /** Reads and runs only what is in these. Default: every namespace. */
  namespaces?: readonly string[] | undefined;
  /** Default: everything. */
  share?: Share | undefined;
  /** The other names under which `cluster` asks for some API versions, which are those that their CRDs have. */
  served?: Readonly<Record<string, string>> | undefined;
  /** Default: one of its own, which does not limit requests. */
  scheduler?: Scheduler | undefined;
  /** Runs AnalysisRuns, and leaves all else to another controller. */
  analysisOnly?: boolean | undefined;
  /** Until this resolves it only keeps its cache warm. Default: it leads from the start. */
  leads?: Promise<void> | undefined;
  observer?: Observer | undefined;
  /** Default: none are sent, and none of their code is loaded. */
  notifications?: StartNotifications | undefined;
}

/** The kinds that the controller runs. */
function kindControllersOf(
  settings: ControllerSettings,
  plugins: PluginCalls,
  runtime: Runtime,
  urgent: Runtime,
): KindController[] {
  const { probers = {}, namespace = 'default', analysisOnly } = settings;
  const providers = { ...settings.providers, plugin: plugins.metrics };
  if (analysisOnly) return [analysisRuns(providers, namespace)];
  const feeds = new Map(
    [POD_HASH, TEMPLATE_HASH, REVISION_HASH].map((label) => [
      label,
      new PodFeeds(runtime, settings.namespaces === undefined, label),
    ]),
  );
  const watches = new OriginalWatches(runtime, urgent.cluster);
  // Each kind of workload has policies of its own.
  const checks = new Map([undefined, ...IN_PLACE_KINDS].map((kind) => [kind, new AdmissionChecks(runtime)]));
  return [
    {
      kind: ROLLOUT,
      reconcilerFor: (assignment) => {
        const { ref, dependencies, wake } = assignment;
        const rollout = dependencies.cache.get(ref) as KubeObject;
        const pods = feeds.get(hashLabelOf(rollout)) as PodFeeds;
        const admission = checks.get(inPlaceKindOf(rollout)) as AdmissionChecks;
        const probes = new Probes(dependencies.runtime, probers, wake);
        const stepCalls = new StepCalls(dependencies, plugins, wake);
        const originals = new OriginalReader(assignment, watches);
        return new Reconciler(assignment, probes, stepCalls, new PodReader(assignment, pods), originals, admission);
      },
    },
    analysisRuns(providers, namespace),
    experiments,
  ];
}

/** Runs until the signal has aborted and the writes under way have ended. */
export async function runController(settings: ControllerSettings): Promise<void> {
  const { cluster, clock, log, signal, namespaces, analysisOnly, observer, share = EVERYTHING } = settings;
  // Every watch, and all that sleeps or waits its turn, listens to it.
  setMaxListeners(0, signal);
  const scheduler = settings.scheduler ?? new Scheduler(clock);
  const { settleSeconds = DEFAULT_SETTLE_SECONDS, verifyWeights = false, instanceId = '' } = settings;
  const runtimeFor = (claim: 'urgent' | 'ordinary'): Runtime => ({
    cluster: scheduler.limit(cluster, signal, claim),
    clock,
    log,
    signal,
  });
  const [runtime, urgentRuntime] = [runtimeFor('ordinary'), runtimeFor('urgent')];
  const { notifications, namespace = 'default' } = settings;
  const reads = new ReadTracker();
  const recorder = new Recorder(runtime, scheduler, recorded);
  const queue = new Queue(runtime, scheduler, observer ? observedPass : pass, {
    onReady: (key) => observer?.queued(refOf(key)),
    isUrgent,
  });
  const cache = new Cache(
    runtime,
    { changed, listed: (kind) => wake(reads.inKind(kind)) },
    { namespaces, home: namespace, share, served: settings.served, urgentCluster: urgentRuntime.cluster },
  );
  const plugins = pluginCallsOf(settings.plugins ?? {}, runtime, ({ metadata: { namespace, name } }) => {
    if (!standby) queue.add(keyOf({ kind: ROLLOUT.kind, namespace, name }));
  });
  const dependencies: Dependencies = {
    runtime,
    urgentRuntime,
    home: namespace,
    get options() {
      return { settleSeconds, verifyWeights, statusFormat: settings.statusFormat, plugins: plugins.installed() };
    },
    cache,
    reads,
    executor: new Executor(runtime, cache),
    urgentExecutor: new Executor(urgentRuntime, cache),
    recorder,
    scheduler,
    clusterFor: (namespace) => scheduler.limit(cluster, signal, 'ordinary', namespace),
    statusToSave: (stored, next, events) => notifier?.statusToSave(stored, next, events) ?? next.status ?? {},
  };
  const kindControllers = new Map(
    kindControllersOf(settings, plugins, runtime, urgentRuntime).map((kindController) => [
      kindController.kind.kind,
      kindController,
    ]),
  );
  const assigned = new Map<string, { uid: string | undefined; isLeaving: boolean; reconciler: ObjectReconciler }>();
  const releaser = new Releaser(dependencies, { share, isOurs });
  const workloads = new Workloads(dependencies, { share, isOurs });
  let standby = settings.leads && new Standby(dependencies, isOurs);
  let notifier: Notifications | undefined;

  function recorded(subject: KubeObject, event: RolloutEvent): void {
    observer?.recorded(subject, event);
    notifier?.recorded(subject, event);
  }

  function isOurs(object: KubeObject): boolean {
    const hasInstanceId = (object.metadata.labels?.[INSTANCE_ID] ?? '') === instanceId;
    return hasInstanceId && share.runs(kindControllers.get(object.kind)?.kind ?? ROLLOUT, object);
  }

  function isUrgent(key: string): boolean {
    const ref = refOf(key);
    return ref.kind === ROLLOUT && isAborted(cache.get(ref));
  }

  function wake(keys: string[]): void {
    for (const key of keys) queue.add(key);
  }

  function changed(kind: Kind, object: KubeObject, before: KubeObject | undefined): void {
    if (standby) standby.changed(kind, object, before);
    else askForPasses(kind, object, before);
  }

  function askForPasses(kind: Kind, object: KubeObject, before: KubeObject | undefined): void {
    // A node reports every few minutes, and nearly always changes nothing that the cache keeps.
    const isSame = before?.spec === object.spec && before?.status === object.status;
    if (kind === NODE && before && isSame && before.metadata.labels === object.metadata.labels) return;
    if (kind !== ROLLOUT || share.runs(kind, object)) queueFor(kind, object, before);
    if (!analysisOnly) wake(workloadsConcerned(cache, kind, object, before).map(keyOf));
    wake(reads.inObject(kind, object, before));
  }

  function queueFor(kind: Kind, object: KubeObject, before: KubeObject | undefined): void {
    if (kindControllers.has(kind.kind)) observer?.changed(refTo(kind, object));
    const { namespace = '' } = object.metadata;
    const family = (): KubeObject[] => cache.store(kind, namespace).ownedBy(namespace, controllerOf(object)?.uid);
    for (const { priority, ...address } of concerned(kind, object, before, family)) {
      if (!kindControllers.has(address.kind)) continue;
      assigned.get(keyOf(address))?.reconciler.changed?.();
      queue.add(keyOf(address), priority);
    }
    if (kind === ROLLOUT) notifier?.changed(object);
    if (!analysisOnly && isClaimed(kind, object) && share.runs(kind, object))
      queue.add(keyOf({ ...refTo(kind, object), kind: kind.kind }));
  }

  function refOf(key: string): Ref {
    const { kind, namespace, name } = addressOf(key);
    const workload = IN_PLACE_KINDS.find((each) => each.kind === kind);
    if (workload) return { kind: workload, namespace, name };
    return { kind: (kindControllers.get(kind) ?? claimable(kind))?.kind ?? SERVICE, namespace, name };
  }

  /** A pass that lacks an answer begins again when that has come, with what is in the cache then. */
  function pass(key: string, urgent: boolean): Promise<Outcome> {
    return withAnswers(clock, () => (signal.aborted ? {} : attempt(key, urgent)));
  }

  async function attempt(key: string, urgent: boolean): Promise<Outcome> {
    const ref = refOf(key);
    // A search is housekeeping, and its list would slow down those that every Rollout is waiting for.
    if (!ref.name && !kindsAreReady(dependencies, key, [ROLLOUT, REPLICA_SET])) return {};
    if (!ref.name) reads.forget(key);
    if (ref.kind.inPlace) return workloads.pass(key, ref);
    const kindController = kindControllers.get(ref.kind.kind);
    return kindController ? (reconcilerOf(kindController, key, ref)?.pass(urgent) ?? {}) : releaser.pass(key, ref);
  }

  async function observedPass(key: string, urgent: boolean): Promise<Outcome> {
    const end = observer?.passing(refOf(key));
    try {
      const outcome = await pass(key, urgent);
      end?.(outcome.failed === true);
      return outcome;
    } catch (error) {
      end?.(!(error instanceof Unanswered));
      throw error;
    }
  }

  function reconcilerOf(kindController: KindController, key: string, ref: Ref): ObjectReconciler | undefined {
    const object = cache.get(ref);
    const uid = object?.metadata.uid;
    const known = assigned.get(key);
    const isWanted = object !== undefined && isOurs(object);
    // In place there is nothing to hand back but a retreat, which is a usual pass's work.
    const isLeaving =
      kindController.kind === ROLLOUT && object?.metadata.deletionTimestamp !== undefined && !isInPlace(object);
    if (isWanted && known && known.uid === uid && known.isLeaving === isLeaving) return known.reconciler;
    known?.reconciler.stop?.();
    assigned.delete(key);
    reads.forget(key);
    if (!isWanted) return undefined;
    const assignment = { key, ref, dependencies, wake: () => queue.add(key) };
    const usual = kindController.reconcilerFor(assignment);
    const reconciler = isLeaving ? new HandBack(assignment, usual) : usual;
    assigned.set(key, { uid, isLeaving, reconciler });
    return reconciler;
  }

  const essentials = analysisOnly ? [ANALYSIS_RUN] : [ROLLOUT, REPLICA_SET, SERVICE];
  const inventory: Inventory = {
    get: (ref) => [cache.get(ref)].find((object) => object && isOurs(object)),
    all: (kind) => cache.known(kind).filter((object) => !kindControllers.has(kind.kind) || isOurs(object)),
    whyStale: () => cache.whyStale() ?? (essentials.every((kind) => cache.isListed(kind)) ? undefined : NOT_LISTED),
  };

  function lead(): void {
    if (!analysisOnly) notifier = notifications?.(dependencies, { cluster, namespace, namespaces, isOurs, observer });
    observer?.started(inventory);
    // These look for claims and marks whose Rollouts were deleted while no controller ran.
    for (const each of analysisOnly ? [] : (namespaces ?? ['']))
      for (const { kind } of [DESTINATION_RULE, SERVICE_RESOLVER, DEPLOYMENT, STATEFUL_SET])
        queue.add(keyOf({ kind, namespace: each, name: '' }));
  }

  if (!standby) lead();
  for (const kind of essentials) cache.watch(kind);
  for (const { kind } of kindControllers.values()) cache.watch(kind);
  for (const kind of analysisOnly ? [] : [...IN_PLACE_KINDS, ROLLOUT_POLICY]) cache.watch(kind);
  const stopped = signal.aborted
    ? undefined
    : new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }));
  if (standby) await Promise.race([settings.leads, stopped]);
  if (standby && !signal.aborted) {
    const warm = standby;
    standby = undefined;
    lead();
    await warm.catchUp((kind, object) => askForPasses(kind, object, undefined));
  }
  await stopped;
  await queue.stopped();
  for (const { reconciler } of assigned.values()) reconciler.stop?.();
  await Promise.all([cache.stopped(), recorder.stopped(), notifier?.stopped()]);
  observer?.stopped(inventory);
}
