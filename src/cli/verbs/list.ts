import { isOutcome } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import { EXPERIMENT, type Kind, ROLLOUT } from '../../api/kinds.ts';
import { memoise } from '../../api/memoise.ts';
import { timestampInSeconds } from '../../api/time.ts';
import type { Scope } from '../../cluster/port.ts';
import { rowsOf } from '../../operate/listing.ts';
import { type Reader, readAll } from '../../operate/read.ts';
import { type ExperimentSummary, experimentSummary } from '../../operate/view/analysis.ts';
import { type RolloutSummary, summaryOf } from '../../operate/view/summary.ts';
import { widthOf } from '../terminal/style.ts';
import { printable } from '../terminal/text.ts';
import { age, type Look, span, styleOfPhase, table } from './look.ts';
import { STRATEGIES, weight } from './overview.ts';
import type { Session } from './session.ts';

interface ListFlags {
  allNamespaces?: boolean;
  name?: string;
  timestamps?: boolean;
}

interface Named {
  name: string;
  namespace: string;
}

/** Scripts read the columns, so they are those of `kubectl argo rollouts list`, and each cell is one word. */
interface Listing<Row> {
  kind: Kind;
  /** Gives a read that returns the same row for as long as its objects stay the same. */
  rows(scope: Scope): (reader: Reader) => Promise<Row[]>;
  headings: string[];
  cells(row: Row, look: Look): string[];
}

const ROLLOUTS: Listing<RolloutSummary> = {
  kind: ROLLOUT,
  rows: (scope) => rowsOf(scope, summaryOf),
  headings: ['STRATEGY', 'STATUS', 'STEP', 'SET-WEIGHT', 'READY', 'DESIRED', 'UP-TO-DATE', 'AVAILABLE'],
  cells: ({ strategy, phase, step, aborted, setWeight, replicas }, look) => [
    STRATEGIES[strategy],
    phaseCell(phase, look),
    step && !aborted ? `${Math.min(step.index + 1, step.count)}/${step.count}` : '-',
    setWeight === undefined ? '-' : weight(setWeight),
    `${replicas.ready}/${replicas.current}`,
    ...[replicas.desired, replicas.updated, replicas.available].map(String),
  ],
};

/** The reason has spaces, so it comes last. */
const WIDE_ROLLOUTS: Listing<RolloutSummary> = {
  ...ROLLOUTS,
  headings: [...ROLLOUTS.headings, 'NEEDS-PERSON', 'SINCE', 'REASON'],
  cells: (row, look) => [
    ...ROLLOUTS.cells(row, look),
    row.standing.needsPerson ? look.paint('bold', 'yes') : 'no',
    row.standing.since ? age(row.standing.since, look) : '-',
    printable(row.standing.sentence),
  ],
};

const EXPERIMENTS: Listing<ExperimentSummary> = {
  kind: EXPERIMENT,
  rows(scope) {
    const summarise = memoise((experiment: Experiment) => experimentSummary(experiment));
    return async (reader) => (await readAll<Experiment>(reader, EXPERIMENT, scope)).map(summarise);
  },
  headings: ['STATUS', 'DURATION', 'REMAINING', 'AGE'],
  cells: ({ phase, duration, endsAt, createdAt }, look) => [
    phaseCell(phase, look),
    printable(duration || '-'),
    endsAt && !isOutcome(phase) ? span(endsAt, look, 'until').replace(' ', '') : '-',
    age(createdAt, look),
  ],
};

export function listRollouts(session: Session, flags: ListFlags): Promise<void> {
  return list(session, flags, session.flags.output === 'wide' ? WIDE_ROLLOUTS : ROLLOUTS);
}

export function listExperiments(session: Session, flags: ListFlags): Promise<void> {
  return list(session, flags, EXPERIMENTS);
}

async function list<Row extends Named>(session: Session, flags: ListFlags, listing: Listing<Row>): Promise<void> {
  const scope = { namespace: flags.allNamespaces ? undefined : session.cluster.namespace, name: flags.name };
  const layout = new Layout(flags, listing);
  // What a row says, apart from the time.
  const timeless: Look = { ...session.look, now: 0 };
  const gist = memoise((row: Row) => JSON.stringify(session.isText ? layout.identity(row, timeless) : row));
  let known: Set<string> | undefined;
  for await (const rows of session.results(listing.rows(scope))) {
    const changed = rows.filter((row) => !known?.has(gist(row)));
    if (rows.length === 0 && session.isText && !session.flags.watch) return session.note('No resources found.');
    if (!known || changed.length > 0)
      session.print({ [listing.kind.plural]: changed }, (look) => layout.lines(changed, look).slice(known ? 1 : 0));
    known = new Set(rows.map(gist));
  }
}

/** Lines up each lot of rows with those that were printed before. */
class Layout<Row extends Named> {
  readonly #flags: ListFlags;
  readonly #listing: Listing<Row>;
  #headings: string[];

  constructor(flags: ListFlags, listing: Listing<Row>) {
    this.#flags = flags;
    this.#listing = listing;
    const headings = listing.headings.map((each) => (each === 'STATUS' ? each.padEnd('Inconclusive'.length) : each));
    this.#headings = [...this.#prefix('TIMESTAMP'.padEnd(20), 'NAMESPACE'), 'NAME', ...headings];
  }

  identity(row: Row, look: Look): string[] {
    return [row.namespace, row.name, ...this.#listing.cells(row, look)];
  }

  /** The first is the heading. */
  lines(rows: Row[], look: Look): string[] {
    const cells = rows.map((row) => [
      ...this.#prefix(timestampInSeconds(look.now), printable(row.namespace)),
      printable(row.name),
      ...this.#listing.cells(row, look),
    ]);
    const widest = (i: number): number => cells.reduce((most, row) => Math.max(most, widthOf(row[i])), 0);
    this.#headings = this.#headings.map((heading, i) => heading.padEnd(widest(i)));
    const [heading = '', ...lines] = table([this.#headings, ...cells]);
    return [look.paint('dim', heading), ...lines];
  }

  #prefix(time: string, namespace: string): string[] {
    return [...(this.#flags.timestamps ? [time] : []), ...(this.#flags.allNamespaces ? [namespace] : [])];
  }
}

function phaseCell(phase: string, { paint }: Look): string {
  return paint(styleOfPhase(phase), printable(phase));
}
