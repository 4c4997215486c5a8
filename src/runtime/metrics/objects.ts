// The series that describe objects. They are made anew from the cache at each scrape, so none outlives its object.

import { Gauge, type Registry } from 'prom-client';
import { type AnalysisRun, type AnalysisTemplate, OUTCOMES } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import { desiredReplicas } from '../../api/in-place/rollout.ts';
import {
  ANALYSIS_RUN,
  ANALYSIS_TEMPLATE,
  CLUSTER_ANALYSIS_TEMPLATE,
  EXPERIMENT,
  type Kind,
  ROLLOUT,
} from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { agendaOf, type Item } from '../../core/analysis/agenda.ts';
import { providersOf } from '../../core/analysis/limits.ts';
import { conditionOf } from '../../core/model/conditions.ts';
import { STABLE_CRASHING } from '../../core/model/guard.ts';
import { routersOf } from '../../routers/built-in/index.ts';

type Labels = Record<string, string>;
type Sample = [labels: Labels, value: number];
type Value = { labels: Labels; value: number };
type Define<T> = (name: string, help: string, samplesOf: (object: T) => Sample[]) => void;

const RUN_PHASES = ['Pending', 'Running', ...OUTCOMES];
const ROLLOUT_PHASES = ['Completed', 'Progressing', 'Paused', 'Timeout', 'Error', 'Abort'];

/** By the reason of the Progressing condition. */
const PHASE_OF_REASON: Labels = {
  NewReplicaSetAvailable: 'Completed',
  RolloutPaused: 'Paused',
  ReplicaSetCreateError: 'Error',
  ProgressDeadlineExceeded: 'Timeout',
  RolloutAborted: 'Abort',
};

/** By the last key of a router's settings. */
const ROUTER_NAMES: Labels = {
  alb: 'ALB',
  ambassador: 'Ambassador',
  apisix: 'Apisix',
  istio: 'Istio',
  nginx: 'Nginx',
  smi: 'SMI',
  traefik: 'Traefik',
  'argoproj-labs/gatewayAPI': 'GatewayAPI',
  'argoproj-labs/openshift': 'OpenShift',
  'argoproj-labs/contour': 'Contour',
  'hashicorp/consul': 'Consul',
};

export function describeObjects(registry: Registry, all: (kind: Kind) => KubeObject[]): void {
  const over =
    <T extends KubeObject>(...kinds: Kind[]): Define<T> =>
    (name, help, samplesOf) => {
      const valuesOf = (object: KubeObject): Value[] => {
        const { namespace = '', name } = object.metadata;
        const samples = orNone(samplesOf, object as T);
        return samples.map(([labels, value]) => ({ labels: { namespace, name, ...labels }, value }));
      };
      registry.registerMetric(new ComputedGauge(name, help, () => distinct(kinds.flatMap(all)).flatMap(valuesOf)));
    };
  describeRollouts(over(ROLLOUT));
  describeRuns(over(ANALYSIS_RUN));
  describeExperiments(over(EXPERIMENT));
  describeTemplates(over(ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE));
}

/** An ordinary gauge would index its series and keep them between scrapes, which costs more than writing them does. */
class ComputedGauge extends Gauge {
  readonly #values: () => Value[];

  constructor(name: string, help: string, values: () => Value[]) {
    super({ name, help, registers: [] });
    this.#values = values;
  }

  override async get(): ReturnType<Gauge['get']> {
    return { ...(await super.get()), values: this.#values() };
  }
}

/** A process with two shards has each template twice. */
function distinct(objects: KubeObject[]): KubeObject[] {
  return [...new Map(objects.map((object) => [object.metadata.uid, object])).values()];
}

/** An object that was stored under a laxer CRD may have any shape, and must not cost the others their series. */
function orNone<T>(samplesOf: (object: T) => Sample[], object: T): Sample[] {
  try {
    return samplesOf(object).filter(([, value]) => typeof value === 'number');
  } catch {
    return [];
  }
}

function describeRollouts(define: Define<Rollout>): void {
  define(
    'rollout_info',
    'Always 1. Its phase is Completed, Progressing, Paused, Abort, Timeout, Error or InvalidSpec.',
    (each) => [[{ strategy: strategyOf(each), traffic_router: routerOf(each), phase: phaseOf(each) }, 1]],
  );
  define(
    'rollout_phase',
    '1 for the phase that a Rollout is in, and 0 for the others: Completed, Progressing, Paused, Abort, Timeout or Error.',
    (each) => oneOf(ROLLOUT_PHASES, phaseOf(each), { strategy: strategyOf(each) }),
  );
  define('serin_rollout_stable_crashing', "1 while the pods of a Rollout's stable revision keep crashing.", (each) => [
    [{}, conditionOf(each.status?.conditions, STABLE_CRASHING) ? 1 : 0],
  ]);
  const pods = (which: string, help: string, count: (rollout: Rollout) => number | undefined): void =>
    define(`rollout_info_replicas_${which}`, help, (each) => [[{}, count(each) ?? 0]]);
  pods('desired', 'The pods that a Rollout asks for.', desiredReplicas);
  pods('updated', "A Rollout's pods of its newest revision.", ({ status }) => status?.updatedReplicas);
  pods('available', "A Rollout's available pods.", ({ status }) => status?.availableReplicas);
  pods(
    'unavailable',
    "A Rollout's pods that are not available.",
    ({ status }) => (status?.replicas ?? 0) - (status?.availableReplicas ?? 0),
  );
}

function describeRuns(define: Define<AnalysisRun>): void {
  define('analysis_run_info', "Always 1, with an AnalysisRun's phase.", ({ status }) => [
    [{ phase: status?.phase || 'Pending' }, 1],
  ]);
  define('analysis_run_phase', '1 for the phase that an AnalysisRun is in.', ({ status }) =>
    oneOf(RUN_PHASES, status?.phase),
  );
  define('analysis_run_metric_type', "Always 1, with the provider of an AnalysisRun's metric as its type.", (run) =>
    itemsOf(run).map(({ name, provider }) => [{ metric: name, type: typeOf(provider) }, 1]),
  );
  define('analysis_run_metric_phase', "1 for the phase that an AnalysisRun's metric is in.", (run) =>
    itemsOf(run).flatMap(({ name, provider, dryRun }) => {
      const phase = run.status?.metricResults?.find((result) => result.name === name)?.phase;
      return oneOf(RUN_PHASES, phase, { metric: name, type: typeOf(provider), dry_run: String(dryRun) });
    }),
  );
}

function describeExperiments(define: Define<Experiment>): void {
  define('experiment_info', "Always 1, with an Experiment's phase.", ({ status }) => [
    [{ phase: status?.phase || 'Pending' }, 1],
  ]);
  define('experiment_phase', '1 for the phase that an Experiment is in.', ({ status }) =>
    oneOf(RUN_PHASES, status?.phase),
  );
}

function describeTemplates(define: Define<AnalysisTemplate>): void {
  define('analysis_template_info', '1 for each analysis template, once something in this process has used one.', () => [
    [{}, 1],
  ]);
  define(
    'analysis_template_metric_info',
    "Always 1, with the provider of a template's metric as its type.",
    ({ spec }) =>
      // Prometheus refuses a repeated series, and nothing has checked that a template's names differ.
      [...new Map(spec?.metrics?.map((metric) => [metric.name, typeOf(providersOf(metric)[0])]))].map(
        ([metric, type]) => [{ type, metric }, 1],
      ),
  );
}

function oneOf(phases: string[], current: string | undefined, labels: Labels = {}): Sample[] {
  return phases.map((phase) => [{ ...labels, phase }, Number(phase === (current || 'Pending'))]);
}

function phaseOf({ status }: Rollout): string {
  if (conditionOf(status?.conditions, 'InvalidSpec')) return 'InvalidSpec';
  return PHASE_OF_REASON[conditionOf(status?.conditions, 'Progressing')?.reason ?? ''] ?? 'Progressing';
}

function strategyOf({ spec }: Rollout): string {
  return (['blueGreen', 'canary'] as const).find((strategy) => spec?.strategy?.[strategy]) ?? 'none';
}

function routerOf({ spec }: Rollout): string {
  const key = routersOf(spec?.strategy?.canary?.trafficRouting ?? {})[0]?.configPath.at(-1) ?? '';
  return ROUTER_NAMES[key] ?? key;
}

function itemsOf({ spec }: AnalysisRun): Item[] {
  const agenda = spec && agendaOf(spec);
  return agenda && 'items' in agenda ? agenda.items : [];
}

function typeOf(provider = 'unknown'): string {
  return provider.charAt(0).toUpperCase() + provider.slice(1);
}
