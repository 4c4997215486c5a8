// `serin controller`: puts the controller together from its flags.

import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { CONTROLLER_MANAGER } from '../../api/managed-fields.ts';
import { metricProvider } from '../../api/schema/metric-providers.ts';
import { systemClock as clock } from '../../cluster/clock.ts';
import { withVersions } from '../../cluster/intercept.ts';
import { KubeCluster } from '../../cluster/kube/cluster.ts';
import { loadTarget, type Target } from '../../cluster/kube/kubeconfig.ts';
import { Transport } from '../../cluster/kube/transport.ts';
import type { Measuring } from '../../controllers/analysis/measure.ts';
import { type ControllerSettings, runController } from '../../controllers/controller.ts';
import { notifyingBy } from '../../controllers/notifications/notifications.ts';
import type { Notifying } from '../../controllers/notifications/work.ts';
import { confirmAlbWeights } from '../../controllers/rollout/alb-prober.ts';
import type { AddressRules } from '../../http/guard.ts';
import { type Config, readConfig } from '../../plugins/config.ts';
import { Election, type ElectionSettings } from '../../runtime/leader/election.ts';
import { leaseRef } from '../../runtime/leader/lease.ts';
import { NextTerm, runStandingBy } from '../../runtime/leader/standby.ts';
import type { Term, Timing } from '../../runtime/leader/term.ts';
import type { Log } from '../../runtime/log.ts';
import { Metrics } from '../../runtime/metrics/metrics.ts';
import { describeScheduler } from '../../runtime/metrics/scheduler.ts';
import { Scheduler } from '../../runtime/scheduler/scheduler.ts';
import { Member } from '../../runtime/shards/member.ts';
import { shareOf } from '../../runtime/shards/share.ts';
import { calledFor } from '../../runtime/threads/ended.ts';
import { Quarantine } from '../../runtime/threads/quarantine.ts';
import { type ControllerFlags, servedVersions, timingOf } from './flags.ts';
import { openPorts } from './listeners.ts';
import { logFor } from './log.ts';
import { pluginsFor } from './plugins.ts';

/** What outlasts a term. */
interface Process {
  flags: ControllerFlags;
  target: Target;
  metrics: Metrics;
  pluginFile: Config | undefined;
  settings: Omit<ControllerSettings, 'cluster'> & { namespace: string };
}

/** A process that runs Rollouts only while it holds a Lease. */
interface Candidate {
  isInTouch(): boolean;
  run(): Promise<void>;
}

/** Runs until SIGTERM or SIGINT. A second one ends the process at once, which is safe too. */
export async function runControllerCommand(flags: ControllerFlags): Promise<void> {
  const timing = timingOf(flags);
  const pluginFile = flags.plugins === undefined ? undefined : await readConfig(flags.plugins);
  const log = logFor(flags);
  const signal = stopSignal(log);
  const target = await loadTarget({ ...flags, namespace: undefined });
  const metrics = new Metrics(clock, flags.version);
  const scheduler = new Scheduler(clock, flags.qps > 0 ? flags : undefined);
  describeScheduler(metrics.registry, scheduler, clock);
  const settings = { ...settingsOf(flags, target, scheduler, log), clock, log, signal, observer: metrics };
  const self: Process = { flags, target, metrics, pluginFile, settings };

  const { version, instanceId, settleSeconds, shards } = flags;
  log.info({ version, instanceId, namespaces: settings.namespaces, settleSeconds, shards }, 'starting');
  if (flags.ignored.length > 0) log.info({ flags: flags.ignored }, 'these flags have no effect in Serin');
  if (flags.namespace && !flags.namespaced) log.warn({}, 'running in every namespace; --namespace needs --namespaced');

  const candidate = timing && candidateOf(self, timing);
  await openPorts(flags, log, metrics.registry, () => whyNotReady(metrics, candidate));
  await (candidate ? candidate.run() : lead(self));
  log.info({}, 'stopped');
}

function stopSignal(log: Log): AbortSignal {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.once(signal, () => {
      log.info({ signal }, 'stopping');
      stop.abort();
    });
  }
  return stop.signal;
}

function settingsOf(
  flags: ControllerFlags,
  target: Target,
  scheduler: Scheduler,
  log: Log,
): Partial<ControllerSettings> & { namespace: string } {
  const namespace = process.env.POD_NAMESPACE || target.namespace || 'default';
  const addressRules: AddressRules = { deny: flags.denyAddress, allow: flags.allowAddress };
  const thread = new Quarantine<Measuring & Notifying>(scheduler, clock, {
    entry: new URL(import.meta.resolve('#thread')),
    data: addressRules,
    // The largest reply that is allowed takes over half of this while it is parsed. With more, garbage would pile up.
    heapMiB: 100,
    onEnd: ({ cause, culprit }) => log.warn({ cause, calledFor: calledFor(culprit) }, 'worker thread ended'),
  });
  const builtIn = Object.keys(metricProvider.shape).filter((name) => name !== 'plugin');
  return {
    namespace,
    namespaces: flags.namespaced ? (flags.namespace ?? [namespace]) : undefined,
    scheduler,
    instanceId: flags.instanceId,
    analysisOnly: flags.controllers === 'analysis',
    settleSeconds: flags.settleSeconds,
    statusFormat: flags.statusFormat,
    verifyWeights: flags.awsVerifyTargetGroup,
    probers: { alb: (question, signal) => confirmAlbWeights(question, signal, flags.albTagKeyResourceId) },
    providers: Object.fromEntries(builtIn.map((name) => [name, thread])),
    notifications: notifyingBy(thread, flags.selfServiceNotificationEnabled),
  };
}

/** The Lease has a connection of its own and no budget, so it waits behind nothing. */
function candidateOf(self: Process, timing: Timing): Candidate {
  const { flags, target, metrics, settings } = self;
  // One request that hangs leaves time for another.
  const connection = new KubeCluster(
    new Transport(target, { requestMs: timing.renewDeadlineMs / 2, stopping: settings.signal }),
  );
  const election: ElectionSettings = {
    ...settings,
    ...timing,
    cluster: metrics.counting(connection),
    steadyNow: () => performance.now(),
    lease: leaseRef(flags.leaderElectionNamespace || settings.namespace, flags.instanceId),
    identity: `${hostname()}_${randomUUID()}`,
  };
  const { isInTouch, run } = flags.shards > 1 ? forShards(self, election) : forAll(self, election);
  return { isInTouch, run: () => run().then(() => connection.close()) };
}

function forAll(self: Process, settings: ElectionSettings): Candidate {
  const election = new Election(settings);
  const run = (): Promise<void> => runStandingBy(election, settings.signal, (term) => lead(self, term));
  return { isInTouch: () => election.isInTouch, run };
}

function forShards(self: Process, settings: ElectionSettings): Candidate {
  const member = new Member({ ...settings, shards: self.flags.shards });
  self.metrics.describeShards(() => member.holdings);
  return {
    isInTouch: () => member.isInTouch,
    run: () =>
      member.run(({ shard, term, signal, log }) =>
        lead({ ...self, settings: { ...self.settings, signal, log, share: shareOf(shard) } }, term),
      ),
  };
}

/** Each term has a new cache and a new connection. Closing that cuts off whatever is under way when the term ends. */
async function lead({ flags, target, metrics, pluginFile, settings }: Process, term?: Term | NextTerm): Promise<void> {
  const limits = { stopping: settings.signal, ...(flags.requestTimeout && { requestMs: flags.requestTimeout }) };
  const connection = new KubeCluster(
    new Transport(target, { ...limits, writeWindowMs: term && (() => term.writeWindowMs()) }),
    CONTROLLER_MANAGER,
  );
  term?.signal.addEventListener('abort', () => void connection.close());
  const signal = term ? AbortSignal.any([settings.signal, term.signal]) : settings.signal;
  const served = servedVersions(flags);
  const counted = metrics.counting(withVersions(connection, served));
  const cluster = term?.guard(counted) ?? counted;
  const plugins = await pluginsFor({ ...settings, cluster, signal }, settings.namespace, pluginFile);
  const leads = term instanceof NextTerm ? term.begun : undefined;
  await runController({ ...settings, cluster, signal, plugins, leads, served });
  await connection.close();
}

/** A standby is ready, or no new pod could ever replace a leader. */
function whyNotReady({ inventories }: Metrics, candidate: Candidate | undefined): string | undefined {
  if (inventories.length > 0) return inventories.map((each) => each.whyStale()).find(Boolean);
  return candidate?.isInTouch() ? undefined : 'the Lease cannot be read or written; the log says why';
}
