// The namespace after each change, in the order of the writes.
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../checker/change.ts';
import { History, type View } from '../../checker/history.ts';

/** How the objects of one moment become the facts that a script can speak of. */
export interface Reader<F> {
  /** Undefined until there is anything to say. `wrote` is the kind that Serin has just written. */
  factsOf(view: View, events: string[], wrote: string | undefined): F | undefined;
  /** One row of a failure's timeline. */
  summaryOf(facts: F): string;
}

const RELEASED_KINDS = ['Rollout', 'Deployment', 'StatefulSet', 'DaemonSet'];

export class Moment<F> {
  readonly change: Change;
  /** The resourceVersion. A deletion shares that of the change before it. */
  readonly version: number;
  readonly events: string[];
  readonly #view: View;
  readonly #reader: Reader<F>;
  #facts: F | undefined;

  constructor(change: Change, view: View, previous: Moment<F> | undefined, reader: Reader<F>) {
    const event: any = change.after?.kind === 'Event' && change.after;
    const earlier = previous?.events ?? [];
    this.change = change;
    this.version = Number(change.after?.metadata.resourceVersion ?? previous?.version);
    this.events = RELEASED_KINDS.includes(event?.involvedObject?.kind)
      ? [...earlier, `${event.type} ${event.reason}: ${event.message}`]
      : earlier;
    this.#view = view;
    this.#reader = reader;
  }

  get kind(): string | undefined {
    return (this.change.after ?? this.change.before)?.kind;
  }

  get facts(): F | undefined {
    const isWrite = this.change.bySerin && !changesOnlyOwners(this.change);
    this.#facts ??= this.#reader.factsOf(this.#view, this.events, isWrite ? this.kind : undefined);
    return this.#facts;
  }
}

export class Timeline<F> {
  readonly #changes: () => Change[];
  readonly #reader: Reader<F>;
  #moments: Moment<F>[] = [];
  #history = new History();

  constructor(changes: () => Change[], reader: Reader<F>) {
    this.#reader = reader;
    this.#changes = changes;
  }

  get moments(): Moment<F>[] {
    const changes = this.#changes();
    // On the real cluster one kind's watch can overtake another's, so a change may arrive in the middle.
    if (!this.#moments.every(({ change }, index) => isSame(change, changes[index]))) {
      this.#moments = [];
      this.#history = new History();
    }
    for (const change of changes.slice(this.#moments.length)) {
      if ((change.after ?? change.before)?.kind !== 'Event') this.#history.add(this.#history.versionOf(change));
      this.#moments.push(new Moment(change, new Map(this.#history.latest), this.#moments.at(-1), this.#reader));
    }
    return this.#moments;
  }

  get latest(): Moment<F> | undefined {
    return this.moments.at(-1);
  }

  /** The moment at this resourceVersion, and all after it. */
  since(version: number): Moment<F>[] {
    const { moments } = this;
    const start = moments.findLastIndex((moment) => moment.version <= version);
    return moments.slice(Math.max(start, 0));
  }

  /** For the message of a failure: each moment at which pods, traffic or status differ from the one before. */
  describe(): string {
    const start = this.moments[0]?.change.at ?? 0;
    const rows = this.moments.flatMap(({ facts, change }) =>
      facts ? [{ at: change.at, text: this.#reader.summaryOf(facts) }] : [],
    );
    return rows
      .filter(({ text }, index) => text !== rows[index - 1]?.text)
      .map(({ at, text }) => `${((at - start) / 1000).toFixed(1).padStart(8)}s  ${text}`)
      .slice(-40)
      .join('\n');
  }
}

/** On a real cluster Serin gives up its fields just after it has come to rest, which moves no pod or request. */
function changesOnlyOwners({ before, after }: Change): boolean {
  if (!before || !after?.metadata.managedFields) return false;
  const { managedFields, resourceVersion } = before.metadata;
  return isDeepStrictEqual(before, { ...after, metadata: { ...after.metadata, managedFields, resourceVersion } });
}

function isSame(a: Change, b: Change | undefined): boolean {
  return a.after === b?.after && a.before === b?.before && a.bySerin === b?.bySerin;
}
