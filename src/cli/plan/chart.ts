// Pods and traffic over time, as SVG.
import { sidesOf } from '../../plan/labels.ts';
import type { Forecast, Frame, Standing } from '../../plan/report.ts';
import { duration } from '../terminal/text.ts';
import { html, type Markup } from './markup.ts';
import { type Band, bandsOf, xOf } from './timeline.ts';
import { describeWhatIf } from './wording.ts';

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP] = [1000, 396, 52, 990, 46];
const CHARACTER_WIDTH = 6.2;

interface Panel {
  top: number;
  bottom: number;
  most: number;
}

interface Layer {
  style: string;
  name: string;
  of(frame: Frame): number;
}

type Point = { x: number; frame: Frame };

export function renderChart(plan: Forecast, frames: Frame[]): Markup {
  const bands = bandsOf(plan, LEFT, RIGHT);
  const points = frames.map((frame) => ({ x: xOf(bands, { ...frame, afterSteps: frame.stepIndex }), frame }));
  const pods = { top: TOP + 22, bottom: 232, most: Math.max(plan.peakPods, plan.replicas, 1) };
  const traffic = { top: 266, bottom: HEIGHT - 26, most: 100 };
  const layers = podLayers(plan).filter((layer) => frames.some((frame) => layer.of(frame) > 0));
  const podTicks = [0, plan.replicas, ...(plan.peakPods > plan.replicas * 1.1 ? [plan.peakPods] : [])];
  const target = plan.strategy === 'blueGreen' ? 'new pods' : 'the canary';
  return html`<figure>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Pods${!plan.workload && ' and traffic'} over time. The table has the same figures.">
${bands.map(renderBand)}
<text class="axis" x="${LEFT + 6}" y="${pods.top - 7}">Pods</text>
${stack(layers, points, pods)}${grid(podTicks, '', pods)}
<text class="axis" x="${LEFT + 6}" y="${traffic.top - 7}">${plan.workload ? "The canary's share of the available pods" : `Traffic to ${target}`}</text>
${stack(TRAFFIC_LAYERS, points, traffic)}${grid([0, 50, 100], '%', traffic)}${askedLine(bands, traffic)}
${timeTicks(bands)}${markers(plan, bands)}
</svg>
<figcaption>${layers.map(({ style, name }) => html`<span><i class="${style}"></i>${name}</span>`)}<span><i class="asked"></i>asked share</span>
<small>Long steps are drawn shorter than they are.</small></figcaption>
</figure>`;
}

function podLayers(plan: Forecast): Layer[] {
  const { canary, stable } = sidesOf(plan.strategy);
  return [
    { style: 'stable', name: stable, of: (frame) => frame.available.stable },
    { style: 'stable starting', name: `${stable}, starting`, of: (frame) => frame.stable - frame.available.stable },
    { style: 'superseded', name: 'superseded', of: (frame) => frame.superseded?.pods ?? 0 },
    { style: 'experiment', name: 'experiment', of: (frame) => ofExperiment(frame, 'pods') },
    { style: 'canary', name: canary, of: (frame) => frame.available.canary },
    { style: 'canary starting', name: `${canary}, starting`, of: (frame) => frame.canary - frame.available.canary },
  ];
}

const TRAFFIC_LAYERS: Omit<Layer, 'name'>[] = [
  { style: 'canary', of: (frame) => frame.weight },
  { style: 'superseded', of: (frame) => frame.superseded?.weight ?? 0 },
  { style: 'experiment', of: (frame) => ofExperiment(frame, 'weight') },
];

function ofExperiment({ experiment = [] }: Standing, field: 'pods' | 'weight'): number {
  return experiment.reduce((sum, group) => sum + group[field], 0);
}

function yOf({ top, bottom, most }: Panel, value: number): number {
  return round(bottom - ((bottom - top) * value) / most);
}

function round(value: number): number {
  return Math.round(value * 10) / 10;
}

/** Areas on top of one another. Of the frames that fall on one pixel, the last is drawn. */
function stack(layers: Omit<Layer, 'name'>[], all: Point[], panel: Panel): Markup[] {
  const points = all.filter(({ x }, i) => Math.round(x) !== Math.round(all[i + 1]?.x ?? Infinity));
  const edge = (count: number): string[] =>
    points.flatMap(({ x, frame }, i) => {
      const y = yOf(
        panel,
        layers.slice(0, count).reduce((sum, layer) => sum + layer.of(frame), 0),
      );
      return [`${round(x)},${y}`, `${round(points[i + 1]?.x ?? RIGHT)},${y}`];
    });
  return layers.map(
    ({ style }, i) => html`<polygon class="${style}" points="${[...edge(i + 1), ...edge(i).reverse()].join(' ')}"/>`,
  );
}

function grid(values: number[], unit: string, panel: Panel): Markup[] {
  return [...new Set(values)].map((value) => {
    const y = yOf(panel, value);
    return html`<path class="grid" d="M${LEFT} ${y}H${RIGHT}"/><text class="end" x="${LEFT - 8}" y="${y + 4}">${value}${unit}</text>`;
  });
}

function askedLine(bands: Band[], panel: Panel): Markup {
  const strokes = bands.map(({ askedWeight, x }) =>
    askedWeight === null ? '' : `M${round(x[0])} ${yOf(panel, askedWeight)}H${round(x[1])}`,
  );
  return html`<path class="asked" d="${strokes.join('')}"/>`;
}

function renderBand({ label, index, x: [from, to] }: Band, i: number): Markup {
  const room = Math.floor((to - from - 8) / CHARACTER_WIDTH);
  const clip = (text: string): string => (text.length <= room ? text : room < 4 ? '' : `${text.slice(0, room - 1)}…`);
  const [first = '', ...rest] = label.split(' ');
  const head = index === undefined ? clip(first) : clip(`${index} ${first}`) || (room > 0 ? index : '');
  const middle = round((from + to) / 2);
  return html`<g><title>${label}</title><rect class="${i % 2 ? 'band' : 'band even'}" x="${round(from)}" width="${round(to - from)}" height="${HEIGHT - 26}"/>
<text class="middle step" x="${middle}" y="17">${head}</text><text class="middle" x="${middle}" y="33">${clip(rest.join(' '))}</text></g>`;
}

/** The time at the end of each band, where there is room. */
function timeTicks(bands: Band[]): Markup[] {
  const ticks: Markup[] = [];
  let free = RIGHT;
  for (const { seconds, x } of bands.toReversed()) {
    const text = duration(seconds[1]);
    if (x[1] > free + 1) continue;
    ticks.push(html`<text class="end" x="${round(x[1])}" y="${HEIGHT - 8}">${text}</text>`);
    free = x[1] - (text.length + 2) * CHARACTER_WIDTH;
  }
  return ticks;
}

function markers({ whatIf, abort, crashes, outcome }: Forecast, bands: Band[]): Markup[] {
  const events = [
    ...(whatIf?.at && !crashes ? [{ at: whatIf.at, text: describeWhatIf(whatIf) }] : []),
    ...(crashes?.first ? [{ at: crashes.first, text: 'the first crash' }] : []),
    ...(crashes?.stopped && outcome === 'paused' ? [{ at: crashes.stopped, text: 'paused' }] : []),
    ...(abort && whatIf?.type !== 'abort' ? [{ at: abort, text: 'aborted' }] : []),
  ];
  return events.map(({ at, text }, i) => {
    const x = round(xOf(bands, at));
    const [side, gap] = x > RIGHT - 150 ? ['end', -6] : ['', 6];
    return html`<path class="event" d="M${x} ${TOP}V${HEIGHT - 26}"/><text class="event ${side}" x="${x + gap}" y="${i ? TOP + 14 : 247}">${text}</text>`;
  });
}
