import type { ReactNode } from 'react';
import type { Threshold } from '../../../core/analysis/thresholds.ts';
import type { MetricView } from '../../../operate/view/analysis.ts';
import type { Plot } from '../../protocol/messages.ts';
import { toneOf } from '../parts/phase.tsx';
import { clockTime } from '../parts/time.tsx';

// In pixels. The width is the container's, so positions along it are percentages.
const HEIGHT = 132;
const [TOP, BOTTOM] = [4, 112];
/** A run's first points stand at the left, rather than spread over the whole width. */
const FEWEST_SLOTS = 10;
const SIGNS = { '<': '<', '<=': '≤', '>': '>', '>=': '≥' };

const short = new Intl.NumberFormat('en', { maximumSignificantDigits: 4, notation: 'compact' }).format;

export function Chart({ metric, plot }: { metric: MetricView; plot: Plot }): ReactNode {
  const { name, measurements } = metric;
  const { values, thresholds } = plot;
  const sides = metric.provider === 'compare' ? ['new', 'stable'] : undefined;
  const numbers = values.flat();
  const [least, most] = extentOf(numbers);
  const y = scaleFor([least, most, ...thresholds.map(({ value }) => value)]);
  const x = (index: number): string => `${2 + (96 * index) / (Math.max(values.length, FEWEST_SLOTS) - 1)}%`;
  const points = [...measurements.entries()].flatMap(([index, measurement]) =>
    (values[index] ?? []).map((value, series) => ({ ...measurement, index, series, value })),
  );
  const times = [measurements[0], measurements.at(-1)].map((each) => clockTime(each?.startedAt));
  const label = `${name}, from ${least} to ${most}. ${thresholds.map(describe).join('. ')}`;
  return (
    <svg className="chart" width="100%" height={HEIGHT} role="img" aria-label={label}>
      <rect className="ground" y={TOP} width="100%" height={BOTTOM - TOP} rx={6} />
      {[...thresholds.entries()].map(([index, threshold]) => (
        <ThresholdLine key={index} threshold={threshold} y={y(threshold.value)} />
      ))}
      {points.map(({ index, series, value }) => {
        const before = values[index - 1]?.[series];
        return (
          before !== undefined && (
            <line
              key={`${index} ${series}`}
              className="trace"
              x1={x(index - 1)}
              y1={y(before)}
              x2={x(index)}
              y2={y(value)}
            />
          )
        );
      })}
      {points.map(({ index, series, value, phase, startedAt }) => (
        <circle
          key={`${index} ${series}`}
          className={sides?.[series] ?? toneOf(phase)}
          cx={x(index)}
          cy={y(value)}
          r={sides || phase === 'Successful' ? 2.5 : 4}
        >
          <title>{`${value} at ${clockTime(startedAt)}: ${phase}`}</title>
        </circle>
      ))}
      <text y={HEIGHT - 5}>{times.join(' – ')}</text>
      <text x="100%" y={HEIGHT - 5} textAnchor="end">
        {short(least)} to {short(most)}
        {sides && '%'}
      </text>
    </svg>
  );
}

/** Shades the side on which a measurement is not a success. */
function ThresholdLine({ threshold, y }: { threshold: Threshold; y: number }): ReactNode {
  const isBadAbove = threshold.operator.startsWith('>') === (threshold.condition === 'failure');
  return (
    <g className="threshold">
      <rect y={isBadAbove ? TOP : y} width="100%" height={isBadAbove ? y - TOP : BOTTOM - y} />
      <line x2="100%" y1={y} y2={y} />
      <text x={8} y={isBadAbove ? y - 6 : y + 14}>
        {describe(threshold)}
      </text>
    </g>
  );
}

function describe({ condition, operator, value }: Threshold): string {
  return `${condition === 'success' ? 'must be' : 'fails if'} ${SIGNS[operator]} ${value}`;
}

/** Leaves room above and below for a threshold's label. */
function scaleFor(numbers: number[]): (value: number) => number {
  const [least, most] = extentOf(numbers);
  const [top, bottom] = [TOP + 22, BOTTOM - 22];
  return (value) => bottom - (bottom - top) * (most === least ? 0.5 : (value - least) / (most - least));
}

function extentOf(numbers: number[]): [least: number, most: number] {
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}
