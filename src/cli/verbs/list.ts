import { isOutcome } from '../../api/analysis.ts';
import type { Experiment } from '../../api/experiment.ts';
import { EXPERIMENT, type Kind, ROLLOUT } from '../../api/kinds.ts';
import { memoise } from '../../api/memoise.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { timestampInSeconds } from '../../api/time.ts';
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
interface Listing<T, Row> {
  kind: Kind;
  summarise(object: T): Row;
  headings: string[];
  cells(row: Row, look: Look): string[];
}

const ROLLOUTS: Listing<Rollout, RolloutSummary> = {
  kind: ROLLOUT,
  summarise: summaryOf,
  headings: ['STRATEGY', 'STATUS', 'STEP', 'SET-WEIGHT', 'READY', 'DESIRED', 'UP-TO-DATE', 'AVAILABLE'],
  cells: ({ strategy, phase, step, setWeight, replicas }, look) => [
    STRATEGIES[strategy],
    phaseCell(phase, look),
    step ? `${step.index}/${step.count}` : '-',
    setWeight === undefined ? '-' : weight(setWeight),
    `${replicas.ready}/${replicas.current}`,
    ...[replicas.desired, replicas.updated, replicas.available].map(String),
  ],
};

const EXPERIMENTS: Listing<Experiment, ExperimentSummary> = {
  kind: EXPERIMENT,
  summarise: experimentSummary,
  headings: ['STATUS', 'DURATION', 'REMAINING', 'AGE'],
  cells: ({ phase, duration, endsAt, createdAt }, look) => [
    phaseCell(phase, look),
    printable(duration || '-'),
    endsAt && !isOutcome(phase) ? span(endsAt, look, 'until').replace(' ', '') : '-',
    age(createdAt, look),
  ],
};

export function listRollouts(session: Session, flags: ListFlags): Promise<void> {
  return list(session, flags, ROLLOUTS);
}

export function listExperiments(session: Session, flags: ListFlags): Promise<void> {
  return list(session, flags, EXPERIMENTS);
}

async function list<T extends KubeObject, Row extends Named>(
  session: Session,
  flags: ListFlags,
  listing: Listing<T, Row>,
): Promise<void> {
  const scope = { namespace: flags.allNamespaces ? undefined : session.cluster.namespace, name: flags.name };
  const summarise = memoise((object: T) => listing.summarise(object));
  const read = async (reader: Reader): Promise<Row[]> => (await readAll<T>(reader, listing.kind, scope)).map(summarise);
  const layout = new Layout(flags, listing);
  // What a row says, apart from the time.
  const timeless: Look = { ...session.look, now: 0 };
  const gist = memoise((row: Row) => JSON.stringify(session.isText ? layout.identity(row, timeless) : row));
  let known: Set<string> | undefined;
  for await (const rows of session.results(read)) {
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
  readonly #listing: Omit<Listing<never, Row>, 'summarise'>;
  #headings: string[];

  constructor(flags: ListFlags, listing: Omit<Listing<never, Row>, 'summarise'>) {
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
