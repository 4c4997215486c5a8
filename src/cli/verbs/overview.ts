// The fields above the tree. Scripts search for their names, which are therefore those of `kubectl argo rollouts`.
import { counted, percent } from '../../api/words.ts';
import { sum } from '../../core/model/limits.ts';
import type { ExperimentView } from '../../operate/view/analysis.ts';
import type { RolloutView } from '../../operate/view/rollout.ts';
import type { StepView } from '../../operate/view/steps.ts';
import type { TrafficView } from '../../operate/view/traffic.ts';
import { podCauses } from '../../operate/why/causes.ts';
import { bar } from '../terminal/style.ts';
import { printable } from '../terminal/text.ts';
import { type Look, marked, span, table, wrapped } from './look.ts';
import { experimentTree, rolloutTree, styleOf, type TreeLook } from './tree.ts';

type Field = [name: string, lines: string | number | undefined | string[]];

export const STRATEGIES = { canary: 'Canary', blueGreen: 'BlueGreen' };

const INDENT = 17;
const BAR_WIDTH = 20;
const MOST_STEPS = 9;

export function renderRollout(view: RolloutView, look: TreeLook): string[] {
  const { setWeight, actualWeight, replicas, workload, onAbort, standing, denied } = view;
  const causes = podCauses(view).flatMap(({ text }) => wrapped(text, look, INDENT));
  const fields = render(look, [
    ...identity(view, look),
    ['Why', ['healthy', 'progressing'].includes(standing.state) ? [] : wrapped(standing.sentence, look, INDENT)],
    ['Cause', causes.map((line) => look.paint('red', line))],
    [
      'Releases',
      workload &&
        `${workload.kind} ${printable(workload.name)}, in place${onAbort === 'Hold' ? ', with onAbort: Hold' : ''}`,
    ],
    ['Policies', policies(view).flatMap((line) => wrapped(line, look, INDENT))],
    ['Strategy', STRATEGIES[view.strategy]],
    ['  Step', stepOf(view)],
    ['  SetWeight', setWeight === undefined ? undefined : weight(setWeight)],
    ['  ActualWeight', setWeight === undefined ? undefined : weight(actualWeight)],
    ['Steps', view.updating && !view.aborted ? steps(view.steps, look) : []],
    [onAbort ? 'Pods' : 'Traffic', traffic(view, look)],
    ['Zones', zones(view, look)],
    ['Images', images(view, look)],
    ['Replicas', ''],
    ['  Desired', replicas.desired],
    ['  Current', replicas.current],
    ['  Updated', replicas.updated],
    ['  Ready', replicas.ready],
    ['  Available', replicas.available],
  ]);
  return [...fields, '', ...rolloutTree(view, look), ...withheld(denied, look)];
}

function stepOf({ step, aborted }: RolloutView): string | undefined {
  if (!step) return undefined;
  if (aborted) return `none of ${step.count}, since it is aborted`;
  return step.index < step.count ? `${step.index + 1} of ${step.count}` : `${step.count} of ${step.count}, passed`;
}

/** A line for each that binds the update. */
function policies({ policy }: RolloutView): string[] {
  return (policy?.bindings ?? []).map(({ name, problem, freeze, approval, override }) => {
    if (override?.user !== undefined) return `${name}: overridden by ${JSON.stringify(override.user)}`;
    const facts = [
      problem && 'cannot be applied',
      freeze && `frozen until ${freeze.until ?? 'that is lifted'}`,
      approval && `${approval.approvers?.length ?? 0} of ${counted(approval.count, 'approval')}`,
    ].filter(Boolean);
    return facts.length > 0 ? `${name}: ${facts.join(', ')}` : name;
  });
}

export function renderExperiment(view: ExperimentView, look: TreeLook): string[] {
  const images = [...new Set(view.replicaSets.flatMap((each) => each.images))].map(printable);
  const fields = render(look, [
    ...identity(view, look),
    ['Duration', view.duration && printable(view.duration)],
    ['Images', images],
  ]);
  return [...fields, '', ...experimentTree(view, look)];
}

export function withheld(denied: readonly string[], { paint }: Look): string[] {
  return denied.length > 0
    ? ['', paint('yellow', `Left out, because you may not read them: ${denied.join(', ')}`)]
    : [];
}

export function weight(percentage: number): string {
  return String(Number(percentage.toFixed(2)));
}

function render({ paint }: Look, fields: Field[]): string[] {
  return fields.flatMap(([name, value = []]) =>
    [value].flat().map((line, i) => {
      const label = i === 0 ? `${name}:` : '';
      return `${paint('dim', label)}${' '.repeat(INDENT - label.length)}${line}`.trimEnd();
    }),
  );
}

function identity({ name, namespace, phase, message }: RolloutView | ExperimentView, look: Look): Field[] {
  return [
    ['Name', look.paint('bold', printable(name))],
    ['Namespace', printable(namespace)],
    ['Status', marked(phase, look)],
    ['Message', message ? wrapped(message, look, INDENT) : []],
  ];
}

/** Of many, those around the current one. */
function steps(all: StepView[], look: Look): string[] {
  const lines = all.map((step, i) => stepLine(step, String(i + 1).padStart(String(all.length).length), look));
  if (all.length <= MOST_STEPS) return lines;
  const done = all.filter(({ state }) => state === 'done').length;
  const shown = MOST_STEPS - 2;
  const from = Math.min(Math.max(done - 2, 0), all.length - shown);
  const after = all.length - shown - from;
  return [
    ...(from > 0 ? [look.paint('dim', `… ${from} done`)] : []),
    ...lines.slice(from, from + shown),
    ...(after > 0 ? [look.paint('dim', `… ${after} more`)] : []),
  ];
}

function stepLine({ label, state, startedAt, endsAt }: StepView, number: string, look: Look): string {
  const { paint } = look;
  const text = `${number} ${printable(label)}`;
  if (state === 'done') return `${paint('green', '✔')} ${text}`;
  if (state === 'pending') return paint('dim', `· ${text}`);
  const time = endsAt ? `${span(endsAt, look, 'until')} left` : startedAt && `${span(startedAt, look)} so far`;
  return `${paint('bold', `▸ ${text}`)}${time ? `  ${paint('yellow', time)}` : ''}`;
}

function traffic(view: RolloutView, look: Look): string[] {
  const { revisions, updating, aborted, actualWeight } = view;
  const { paint } = look;
  const lent = sum(view.traffic.arms, ({ share }) => share);
  const shares = [
    ...revisions
      .filter(({ share }) => share > 0)
      .map(({ number, roles, share }) => paint(styleOf(roles) ?? 'dim', `${percent(share)} revision ${number}`)),
    ...(lent > 0 ? [`${percent(lent)} experiment`] : []),
  ];
  if (shares.length === 0) return [];
  const moving = updating && (!aborted || actualWeight > 0);
  return [
    `${moving ? `${bar(actualWeight, BAR_WIDTH, paint)}  ` : ''}${shares.join(', ')}`,
    ...wrapped(view.onAbort ? 'of those that are ready' : sourceOf(view.traffic), look, INDENT).map((line) =>
      paint('dim', line),
    ),
  ];
}

function zones({ zones = [], updating, revision }: RolloutView, look: Look): string[] {
  return table(
    zones.map(({ name, pods, updated, ready }) => [
      printable(name || 'no zone'),
      ready < pods ? look.paint('yellow', `${ready}/${pods} ready`) : `${ready}/${pods} ready`,
      updating && updated > 0 ? `${updated} on revision ${revision}` : '',
    ]),
  );
}

function sourceOf({ source, problem, routes, selectors }: TrafficView): string {
  if (source === 'pods') return 'follows the available pods';
  if (source === 'status') return `as the status has it: ${problem}`;
  const objects = source === 'routers' ? routes : selectors.filter(({ lane }) => lane === 'stable');
  const managed = [...new Set(routes.flatMap(({ managedRoutes }) => managedRoutes))];
  const also = managed.length > 0 ? `; also to the canary: ${managed.join(', ')}` : '';
  return `read from ${objects.map(({ kind, name }) => `${kind} ${name}`).join(', ')}${also}`;
}

function images({ revisions }: RolloutView, { paint }: Look): string[] {
  const running = revisions.filter(({ replicaSet }) => replicaSet.replicas > 0);
  return [...new Set(running.flatMap(({ replicaSet }) => replicaSet.images))].map((image) => {
    const roles = running
      .filter(({ replicaSet }) => replicaSet.images.includes(image))
      .flatMap(({ roles }) => roles.map((role) => paint(styleOf(roles) ?? 'dim', role)));
    return `${printable(image)}${roles.length > 0 ? ` (${roles.join(', ')})` : ''}`;
  });
}
