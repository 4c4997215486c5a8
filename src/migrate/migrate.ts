// What would happen if Serin took over a cluster now. It only lists.

import { type AnalysisRun, isOutcome } from '../api/analysis.ts';
import { checkExperiment } from '../api/checks/experiment.ts';
import { under } from '../api/checks/problems.ts';
import type { Experiment } from '../api/experiment.ts';
import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  CONFIG_MAP,
  EXPERIMENT,
  type Kind,
  ROLLOUT,
} from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { describeProblem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Cluster, hasStatus } from '../cluster/port.ts';
import { checkRun } from '../core/analysis/check.ts';
import { type Installed, lackingMetricPlugins } from '../core/model/plugins.ts';
import { CONFIG_MAP_NAME, type ConfigMap, readConfig } from '../notifications/config.ts';
import { Inventory } from './inventory.ts';
import { profilesOf } from './profiles.ts';
import type { MigrationReport, OtherReport, RolloutReport } from './report.ts';
import { checkTakeover } from './rollout.ts';

type Lister = Pick<Cluster, 'list'>;

export interface MigrationOptions {
  /** Default: every one. */
  namespace?: string | undefined;
  settleSeconds: number;
  plugins: Installed;
  now: number;
}

export async function checkMigration(cluster: Lister, settings: MigrationOptions): Promise<MigrationReport> {
  const { namespace, settleSeconds, plugins, now } = settings;
  const inventory = new Inventory(cluster, namespace === undefined);
  const options = { settleSeconds, plugins, verifyWeights: false };
  const rollouts: RolloutReport[] = [];
  for (const rollout of await listed<Rollout>(cluster, ROLLOUT, namespace))
    rollouts.push(await checkTakeover(inventory, rollout, options, now));

  const [runs, experiments, configs, templates, clusterTemplates] = await Promise.all([
    listed<AnalysisRun>(cluster, ANALYSIS_RUN, namespace),
    listed<Experiment>(cluster, EXPERIMENT, namespace),
    listed<ConfigMap>(cluster, CONFIG_MAP, namespace, CONFIG_MAP_NAME),
    listed(cluster, ANALYSIS_TEMPLATE, namespace).catch(noneIfDenied),
    listed(cluster, CLUSTER_ANALYSIS_TEMPLATE, undefined).catch(noneIfDenied),
  ]);
  const others = [
    ...runs.filter(isUnfinished).map((run) => reportOn(run, runProblems(run, plugins))),
    ...experiments.filter(isUnfinished).map((each) => reportOn(each, checkExperiment(each.spec).map(describeProblem))),
    ...configs.map((config) => reportOn(config, [...readConfig(config.data).problems.values()])),
  ];
  const profiles = profilesOf([
    [ANALYSIS_TEMPLATE, templates],
    [CLUSTER_ANALYSIS_TEMPLATE, clusterTemplates],
    [ANALYSIS_RUN, runs.filter(isUnfinished)],
  ]);
  return { rollouts, others: others.filter(({ problems }) => problems.length > 0), profiles };
}

/** A user whose Rollouts name no template of a kind needs no right to list it. */
function noneIfDenied(error: unknown): KubeObject[] {
  if (!hasStatus(error, 403)) throw error;
  return [];
}

async function listed<T extends KubeObject>(
  cluster: Lister,
  kind: Kind,
  namespace: string | undefined,
  name?: string,
): Promise<T[]> {
  try {
    const { items } = await cluster.list<T>(kind, { namespace, name });
    return items.filter(({ metadata }) => !metadata.deletionTimestamp);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    if (kind !== ROLLOUT) return [];
    throw new Error('this cluster has no Rollout CRD, and so nothing to take over; check --context');
  }
}

function isUnfinished({ status }: AnalysisRun | Experiment): boolean {
  return !isOutcome(status?.phase);
}

function runProblems({ spec }: AnalysisRun, plugins: Installed): string[] {
  const faults = checkRun(spec);
  if (faults.length > 0) return faults.map(describeProblem);
  return spec.metrics
    .flatMap((metric, index) => [...under(['spec', 'metrics', index], lackingMetricPlugins(metric, plugins))])
    .map(describeProblem);
}

function reportOn({ kind, metadata }: KubeObject, problems: string[]): OtherReport {
  return { kind, namespace: metadata.namespace ?? '', name: metadata.name, problems };
}
