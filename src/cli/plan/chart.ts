// Pods and traffic over time, as SVG. Across, every place is a percentage, so that the chart fits any screen and its text keeps
// its size.
import { sidesOf } from '../../plan/labels.ts';
import type { Forecast, Frame, Standing } from '../../plan/report.ts';
import { duration, percent } from '../terminal/text.ts';
import { html, type Markup } from './markup.ts';
import { CHART_WIDTHS } from './page-style.ts';
import { type Band, bandsOf, xOf } from './timeline.ts';
import { describeWhatIf } from './wording.ts';

const [TOP, PODS_BOTTOM, TRAFFIC_TOP, BOTTOM, HEIGHT] = [46, 222, 276, 380, 406];
const CHARACTER_PIXELS = 7.2;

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
  const bands = bandsOf(plan);
  const points = frames.map((frame) => ({ x: xOf(bands, { ...frame, afterSteps: frame.stepIndex }), frame }));
  const pods = { top: TOP + 22, bottom: PODS_BOTTOM, most: Math.max(plan.peakPods, plan.replicas, 1) };
  const traffic = { top: TRAFFIC_TOP, bottom: BOTTOM, most: 100 };
  const layers = podLayers(plan).filter((layer) => frames.some((frame) => layer.of(frame) > 0));
  const podTicks = [0, plan.replicas, ...(plan.peakPods > plan.replicas * 1.1 ? [plan.peakPods] : [])];
  const target = plan.strategy === 'blueGreen' ? 'new pods' : 'the canary';
  return html`<figure>
<div class="chart"><svg height="${HEIGHT}" role="img" aria-label="Pods${!plan.workload && ' and traffic'} over time. The table has the same figures.">
${bands.map(renderBand)}
<svg viewBox="0 0 100 ${HEIGHT}" preserveAspectRatio="none">${stack(layers, points, pods)}${stack(TRAFFIC_LAYERS, points, traffic)}${askedLine(bands, traffic)}</svg>
${grid(podTicks, '', pods)}${grid([0, 50, 100], '%', traffic)}${markers(plan, bands)}
<text class="axis" x="6" y="${pods.top - 7}">Pods</text>
<text class="axis" x="6" y="${traffic.top - 7}">${plan.workload ? "The canary's share of the pods" : `Real traffic to ${target}`}</text>
${CHART_WIDTHS.map((width) => renderLabels(bands, width))}
</svg></div>
<figcaption>${layers.map(({ style, name }) => html`<span><i class="${style}"></i>${name}</span>`)}<span><i class="asked"></i>the share that the steps ask for</span>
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
  return Math.round(value * 100) / 100;
}

/** Areas on top of one another. Of the frames that fall within a thousandth of the width, the last is drawn. */
function stack(layers: Omit<Layer, 'name'>[], all: Point[], panel: Panel): Markup[] {
  const points = all.filter(({ x }, i) => Math.round(10 * x) !== Math.round(10 * (all[i + 1]?.x ?? Infinity)));
  const edge = (count: number): string[] =>
    points.flatMap(({ x, frame }, i) => {
      const y = yOf(
        panel,
        layers.slice(0, count).reduce((sum, layer) => sum + layer.of(frame), 0),
      );
      return [`${round(x)},${y}`, `${round(points[i + 1]?.x ?? 100)},${y}`];
    });
  return layers.map(
    ({ style }, i) => html`<polygon class="${style}" points="${[...edge(i + 1), ...edge(i).reverse()].join(' ')}"/>`,
  );
}

function grid(values: number[], unit: string, panel: Panel): Markup[] {
  return [...new Set(values)].map((value) => {
    const y = yOf(panel, value);
    return html`<line class="grid" x2="100%" y1="${y}" y2="${y}"/><text class="end" x="-6" y="${y + 4}">${value}${unit}</text>`;
  });
}

function askedLine(bands: Band[], panel: Panel): Markup {
  const strokes = bands.map(({ askedWeight, x }) =>
    askedWeight === null ? '' : `M${round(x[0])} ${yOf(panel, askedWeight)}H${round(x[1])}`,
  );
  return html`<path class="asked" d="${strokes.join('')}"/>`;
}

function renderBand({ label, x: [from, to] }: Band, i: number): Markup {
  return html`<rect class="${i % 2 ? 'band' : 'band even'}" x="${round(from)}%" width="${round(to - from)}%" height="${BOTTOM}"><title>${label}</title></rect>`;
}

/** As much of each step's name and time as fits in a chart of this many pixels. */
function renderLabels(bands: Band[], width: number): Markup {
  const characterWidth = (100 * CHARACTER_PIXELS) / width;
  return html`<g class="from-${width}">${bandLabels(bands, characterWidth)}${timeTicks(bands, characterWidth)}</g>`;
}

function bandLabels(bands: Band[], characterWidth: number): Markup[] {
  const roomIn = ({ x: [from, to] }: Band): number => Math.floor((to - from) / characterWidth - 0.5);
  const isRoomy = bands.every((band) => fullLines(band, Infinity)[0].length <= roomIn(band));
  let free = 0;
  return bands.flatMap((band) => {
    const [head, detail] = (isRoomy ? fullLines : shortLines)(band, roomIn(band));
    const [middle, half] = [(band.x[0] + band.x[1]) / 2, ((head.length + 0.5) * characterWidth) / 2];
    // With very many steps, even the numbers would run into each other.
    if (middle - half < free) return [];
    free = middle + half;
    return html`<text class="middle step" x="${round(middle)}%" y="17">${head}</text><text class="middle" x="${round(middle)}%" y="33">${detail}</text>`;
  });
}

/** `2 pause` above `until promoted`. `room` is in characters. */
function fullLines({ label, number }: Band, room: number): [string, string] {
  const [first = '', ...rest] = label.split(' ');
  const detail = rest.join(' ');
  return [
    `${number ?? ''} ${first}`.trim(),
    detail.length <= room ? detail : `${detail.slice(0, room - 1).trimEnd()}…`,
  ];
}

/** `2` above `pause`. Where only one word fits, a weight says more than "setWeight" does. */
function shortLines({ label, number, askedWeight }: Band, room: number): [string, string] {
  const [first = ''] = label.split(' ');
  const word =
    number === undefined ? 'end' : first === 'setWeight' && askedWeight !== null ? percent(askedWeight) : first;
  return [String(number ?? ''), [label, word].find(({ length }) => length <= room) ?? ''];
}

/** The time at the end of each band, where there is room. */
function timeTicks(bands: Band[], characterWidth: number): Markup[] {
  const ticks: Markup[] = [];
  let free = Infinity;
  for (const { seconds, x } of bands.toReversed()) {
    const text = duration(seconds[1]);
    if (x[1] > free) continue;
    ticks.push(html`<text class="end" x="${round(x[1])}%" y="${HEIGHT - 8}">${text}</text>`);
    free = x[1] - (text.length + 2) * characterWidth;
  }
  return ticks;
}

/** Each has a line of its own between the two panels, where it covers nothing. */
function markers({ whatIf, abort, crashes, outcome }: Forecast, bands: Band[]): Markup[] {
  const events = [
    ...(whatIf?.at && !crashes ? [{ at: whatIf.at, text: describeWhatIf(whatIf) }] : []),
    ...(crashes?.first ? [{ at: crashes.first, text: 'the first crash' }] : []),
    ...(crashes?.stopped && outcome === 'paused' ? [{ at: crashes.stopped, text: 'paused' }] : []),
    ...(abort && whatIf?.type !== 'abort' ? [{ at: abort, text: 'aborted' }] : []),
  ].map(({ at, text }) => ({ x: round(xOf(bands, at)), text }));
  return [
    ...events.map(({ x }) => html`<line class="event" x1="${x}%" x2="${x}%" y1="${TOP}" y2="${BOTTOM}"/>`),
    ...events.map(({ x, text }, i) => {
      const [side, gap] = x > 50 ? ['end', -6] : ['', 6];
      return html`<text class="event ${side}" x="${x}%" dx="${gap}" y="${PODS_BOTTOM + 15 * (i + 1)}">${text}</text>`;
    }),
  ];
}
