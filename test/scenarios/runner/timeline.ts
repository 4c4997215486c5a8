// The namespace after each change, in the order of the writes.
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../checker/change.ts';
import { History, type View } from '../../checker/history.ts';
import { type Facts, factsOf } from './facts.ts';

export class Moment {
  readonly change: Change;
  /** The resourceVersion. A deletion shares that of the change before it. */
  readonly version: number;
  readonly events: string[];
  readonly #view: View;
  #facts: Facts | undefined;

  constructor(change: Change, view: View, previous: Moment | undefined) {
    const event: any = change.after?.kind === 'Event' && change.after;
    const earlier = previous?.events ?? [];
    this.change = change;
    this.version = Number(change.after?.metadata.resourceVersion ?? previous?.version);
    this.events = ['Rollout', 'Deployment'].includes(event?.involvedObject?.kind)
      ? [...earlier, `${event.type} ${event.reason}: ${event.message}`]
      : earlier;
    this.#view = view;
  }

  get kind(): string | undefined {
    return (this.change.after ?? this.change.before)?.kind;
  }

  /** Undefined until the Rollout exists. */
  get facts(): Facts | undefined {
    const isWrite = this.change.bySerin && !changesOnlyOwners(this.change);
    this.#facts ??= factsOf(this.#view, this.events, isWrite ? this.kind : undefined);
    return this.#facts;
  }
}

export class Timeline {
  readonly #changes: () => Change[];
  #moments: Moment[] = [];
  #history = new History();

  constructor(changes: () => Change[]) {
    this.#changes = changes;
  }

  get moments(): Moment[] {
    const changes = this.#changes();
    // On the real cluster one kind's watch can overtake another's, so a change may arrive in the middle.
    if (!this.#moments.every(({ change }, index) => isSame(change, changes[index]))) {
      this.#moments = [];
      this.#history = new History();
    }
    for (const change of changes.slice(this.#moments.length)) {
      if ((change.after ?? change.before)?.kind !== 'Event') this.#history.add(this.#history.versionOf(change));
      this.#moments.push(new Moment(change, new Map(this.#history.latest), this.#moments.at(-1)));
    }
    return this.#moments;
  }

  get latest(): Moment | undefined {
    return this.moments.at(-1);
  }

  /** The moment at this resourceVersion, and all after it. */
  since(version: number): Moment[] {
    const { moments } = this;
    const start = moments.findLastIndex((moment) => moment.version <= version);
    return moments.slice(Math.max(start, 0));
  }

  /** For the message of a failure: each moment at which pods, traffic or status differ from the one before. */
  describe(): string {
    const start = this.moments[0]?.change.at ?? 0;
    const rows = this.moments.flatMap(({ facts, change }) => (facts ? [{ at: change.at, text: summary(facts) }] : []));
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

function summary(facts: Facts): string {
  const { revisions, pods, available, weight, selects, step, phase, message, replicas, legacy, stale, ready } = facts;
  const names = (Object.keys(revisions) as (keyof typeof revisions)[]).filter((name) => revisions[name]);
  const counts = names.map((name) => `${name}=${available[name]}/${pods[name]}`).join(' ');
  const traffic = selects.active
    ? `active:${selects.active} preview:${selects.preview}`
    : `${selects.stable}:${100 - weight} ${selects.canary}:${weight}`;
  const workload = legacy === undefined ? '' : ` legacy=${legacy}`;
  const restart = stale.total > 0 ? ` stale=${stale.total} ready=${ready.total}` : '';
  return `N=${replicas} ${counts}${workload}${restart} | ${traffic} | step ${step} ${phase} ${message ?? ''}`;
}
