// Medians and ratios, as Markdown.
import { cpus, totalmem } from 'node:os';

/** The first six are the headline figures. */
const MEASURES = {
  peakMiB: 'peak resident memory, MiB',
  updateCpu: 'controller CPU during the updates, s',
  updateRequests: 'requests an update, events aside',
  finishSeconds: 'time until all updates finish, s',
  abortSeconds: 'abort until the canary is at zero, median, s',
  actSeconds: 'start until it acts on a waiting abort, median, s',
  restartRequests: 'other requests after the restart',
  restartWrites: 'of those, writes to a Rollout',
  restartLeases: 'of those, for the Lease',
  readySeconds: 'start until ready, s',
  restartCpu: 'controller CPU after the restart, s',
  restartMiB: 'peak resident memory before the updates, MiB',
  statusWrites: "writes to a Rollout's status, an update",
  abortRequests: 'requests an abort, events aside',
  slowestAbortSeconds: 'slowest abort, s',
  underWay: 'updates under way at the last abort',
  restingRequests: 'requests about Rollouts at rest during the updates',
  events: 'requests for events',
  lastEventSeconds: 'time until the last event is sent, s',
  planeCpu: "the control plane's CPU during the updates, s",
  admissionSeconds: 'time that writes spent in admission policies during the updates, s',
  driverCpu: "the driver's and the stand-in kubelet's CPU, s",
  series: 'metric series',
  scrapeCpu: 'controller CPU for a scrape, s',
  scrapeStallSeconds: 'slowest /healthz during a scrape, s',
  scrapedMiB: 'peak resident memory after three scrapes, MiB',
};

export type Figures = Partial<Record<keyof typeof MEASURES, number>>;

export interface Column {
  name: string;
  rounds: { figures: Figures; requests: Record<string, Record<string, number>> }[];
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function hardware(): string {
  return `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;
}

/** With two columns, the ratio is the second's median over the first's, and its range is that of the rounds' own ratios. */
export function figuresTable(columns: Column[]): string {
  const rows = Object.entries(MEASURES).map(([key, label]) => {
    const series = columns.map(({ rounds }) => rounds.map(({ figures }) => figures[key as keyof Figures] ?? NaN));
    const cells = series.map((values) => withRange(median(values), values, threeDigits));
    const [base, own] = series;
    return [label, ...cells, ...(base && own ? [ratio(own, base)] : [])];
  });
  return table(['measure', ...columns.map(({ name }) => name), ...(columns.length > 1 ? ['ratio'] : [])], rows);
}

/** The median count of each sort of request. */
export function requestsTable(columns: Column[]): string {
  const all = columns.flatMap(({ rounds }) => rounds.map(({ requests }) => requests));
  const rows = Object.keys(all[0] ?? {}).flatMap((cause) =>
    [...new Set(all.flatMap((requests) => Object.keys(requests[cause] ?? {})))].map((sort) => [
      `${cause}: ${sort}`,
      ...columns.map(({ rounds }) => String(median(rounds.map(({ requests }) => requests[cause]?.[sort] ?? 0)))),
    ]),
  );
  return table(['requests', ...columns.map(({ name }) => name)], rows);
}

export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [line(head), `|---|${'--:|'.repeat(head.length - 1)}`, ...rows.map(line)].join('\n');
}

function ratio(own: number[], base: number[]): string {
  if (base.includes(0)) return '';
  const each = own.map((value, round) => value / (base[round] ?? NaN));
  return withRange(median(own) / median(base), each, (value) => `${value.toFixed(2)}×`);
}

function withRange(middle: number, values: number[], format: (value: number) => string): string {
  const [least, most] = [format(Math.min(...values)), format(Math.max(...values))];
  return least === most ? format(middle) : `${format(middle)} (${least} to ${most})`;
}

function threeDigits(value: number): string {
  return value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}
