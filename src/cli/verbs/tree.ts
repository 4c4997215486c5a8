// The objects below a Rollout or an Experiment, as the rows of one table.
import { isOutcome } from '../../api/analysis.ts';
import { counted, percent } from '../../api/words.ts';
import type { AnalysisRunView, ExperimentView, MetricView } from '../../operate/view/analysis.ts';
import type { PodView, ReplicaSetView } from '../../operate/view/pods.ts';
import type { RevisionView, Role, RolloutView } from '../../operate/view/rollout.ts';
import { shownPhase } from '../../operate/view/shown-phase.ts';
import { CANARY, STABLE, type Style } from '../terminal/style.ts';
import { printable } from '../terminal/text.ts';
import { age, type Look, marked, span, table } from './look.ts';

export interface TreeLook extends Look {
  /** How many of a revision's pods to show, with those that are not ready first. Default: all. */
  mostPods?: number;
}

interface Node {
  name: string;
  style?: Style | undefined;
  kind?: string;
  status?: string;
  createdAt?: string | undefined;
  info?: (string | false | undefined)[];
  children?: Node[];
}

const LONGEST_VALUE = 24;

export function rolloutTree(view: RolloutView, look: TreeLook): string[] {
  const children = view.revisions.map((revision) => revisionNode(revision, look));
  const { name, phase, createdAt } = view;
  return render({ name, style: 'bold', kind: 'Rollout', status: marked(phase, look), createdAt, children }, look);
}

export function experimentTree(view: ExperimentView, look: TreeLook): string[] {
  return render({ ...experimentNode(view, look), style: 'bold' }, look);
}

export function styleOf(roles: readonly Role[]): Style | undefined {
  if (roles.includes('stable')) return STABLE;
  return roles.length > 0 ? CANARY : undefined;
}

function render(root: Node, look: Look): string[] {
  const { paint } = look;
  const rowsOf = (node: Node, branch: string, stem: string): string[][] => {
    const { style, kind = '', status = '', createdAt, info = [], children = [] } = node;
    const name = style ? paint(style, printable(node.name)) : printable(node.name);
    const notes = printable(info.filter(Boolean).join(', '));
    return [
      [paint('dim', branch) + name, kind, status, createdAt ? age(createdAt, look) : '', notes],
      ...children.flatMap((child, i) =>
        i < children.length - 1 ? rowsOf(child, `${stem}├─ `, `${stem}│  `) : rowsOf(child, `${stem}└─ `, `${stem}   `),
      ),
    ];
  };
  const [heading = '', ...lines] = table([['NAME', 'KIND', 'STATUS', 'AGE', 'INFO'], ...rowsOf(root, '', '')]);
  return [paint('dim', heading), ...lines];
}

function revisionNode(revision: RevisionView, look: TreeLook): Node {
  const { number, roles, current, share, replicaSet, experiments, analysisRuns } = revision;
  const node = replicaSetNode(replicaSet, look);
  return {
    name: `revision:${number}`,
    style: styleOf(roles) ?? 'dim',
    info: [share > 0 && `${percent(share)} of ${replicaSet.kind === 'ReplicaSet' ? 'traffic' : 'ready pods'}`],
    children: [
      { ...node, info: [...roles, ...(node.info ?? [])] },
      ...experiments.map((experiment) => experimentNode(experiment, look)),
      ...analysisRuns.map((run) => ({ ...runNode(run, look, number), ...(!current && { children: [] }) })),
    ],
  };
}

function replicaSetNode(view: ReplicaSetView, look: TreeLook): Node {
  const { kind, name, status, createdAt, replicas, available, scaleDownAt, pods } = view;
  const { mostPods = pods.length } = look;
  const folded = pods.length > mostPods + 1;
  const shown = folded ? pods.toSorted((a, b) => Number(a.ready) - Number(b.ready)).slice(0, mostPods) : pods;
  const more: Node = { name: `${pods.length - shown.length} more pods`, style: 'dim' };
  return {
    name,
    kind,
    status: marked(status, look),
    createdAt,
    info: [
      replicas > 0 && `${available}/${replicas} ${kind === 'ReplicaSet' ? 'available' : 'ready'}`,
      scaleDownAt && `goes in ${span(scaleDownAt, look, 'until')}`,
    ],
    children: [...shown.map((pod) => podNode(pod, look)), ...(folded ? [more] : [])],
  };
}

function podNode({ name, status, ready, createdAt, containers, restarts, node, zone }: PodView, look: Look): Node {
  const info = [
    `ready:${containers.ready}/${containers.total}`,
    restarts > 0 && counted(restarts, 'restart'),
    node && `node:${node}`,
    zone && `zone:${zone}`,
  ];
  return { name, kind: 'Pod', status: marked(status, look, ready ? 'Healthy' : status), createdAt, info };
}

function experimentNode(view: ExperimentView, look: TreeLook): Node {
  const { name, phase, createdAt, endsAt, replicaSets, analysisRuns } = view;
  return {
    name,
    kind: 'Experiment',
    status: marked(shownPhase(view), look),
    createdAt,
    info: [endsAt && !isOutcome(phase) && `${span(endsAt, look, 'until')} left`],
    children: [...replicaSets.map((each) => replicaSetNode(each, look)), ...analysisRuns.map((r) => runNode(r, look))],
  };
}

/** A run that has passed needs no more than its line. */
function runNode(run: AnalysisRunView, look: Look, revision = run.revision): Node {
  const { name, phase, createdAt, metrics } = run;
  const children = phase === 'Successful' ? [] : metrics.map((metric) => metricNode(metric, look));
  const info = [
    tally(metrics),
    run.revision !== undefined && run.revision !== revision && `as revision ${run.revision}`,
  ];
  return { name, kind: 'AnalysisRun', status: marked(shownPhase(run), look), createdAt, info, children };
}

function metricNode(metric: MetricView, look: Look): Node {
  const value = metric.measurements.findLast((each) => each.value)?.value;
  const last = value && (value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE - 1)}…` : value);
  const job = metric.measurements.at(-1)?.job;
  return {
    name: metric.name,
    kind: 'Metric',
    status: marked(shownPhase(metric), look),
    info: [tally([metric]), last && `last ${last}`, job && `Job ${job}`, metric.dryRun && 'dry run'],
  };
}

function tally(metrics: MetricView[]): string {
  const marks = { successful: '✔', failed: '✖', inconclusive: '?', error: '⚠' } as const;
  return (Object.keys(marks) as (keyof typeof marks)[])
    .map((key) => [marks[key], metrics.reduce((total, metric) => total + metric[key], 0)] as const)
    .flatMap(([mark, count]) => (count > 0 ? [`${mark} ${count}`] : []))
    .join(' ');
}
