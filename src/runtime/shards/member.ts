// One of the processes that divide the Rollouts. Together they hold the Lease of a lone leader, which keeps out any
// controller that divides them otherwise or not at all. Within that term, each shard has a Lease and an election of its own.
import type { Ref } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { sleep } from '../../cluster/clock.ts';
import { inform } from '../informer.ts';
import { Election, type ElectionSettings } from '../leader/election.ts';
import { type Lease, wantedBy } from '../leader/lease.ts';
import type { Term } from '../leader/term.ts';
import { type Log, withFields } from '../log.ts';
import { Store } from '../store.ts';
import { nextMove, type Seat } from './balance.ts';
import type { Shard } from './share.ts';

export interface MemberSettings extends ElectionSettings {
  shards: number;
}

/** One spell as a shard's holder. */
export interface Tenure {
  shard: Shard;
  term: Term;
  /** Aborts when the process stops, or another has asked for the shard. */
  signal: AbortSignal;
  log: Log;
}

/** It must resolve once the tenure's signal or its term's has aborted and its writes have ended. */
type Lead = (tenure: Tenure) => Promise<void>;

export function shardLease(lease: Ref, { index, count }: Shard): Ref {
  return { ...lease, name: `${lease.name}.shard-${index}-of-${count}` };
}

export class Member {
  readonly #settings: MemberSettings;
  readonly #group: Election;
  #table: Table | undefined;

  constructor(settings: MemberSettings) {
    this.#settings = settings;
    // The duration is part of it, since each member counts on the others' renewals to last as long as its own.
    const identity = `serin-${settings.shards}-shards-${Math.ceil(settings.leaseDurationMs / 1000)}s`;
    this.#group = new Election({ ...settings, identity, isShared: true });
  }

  /** Whether the last try at the group's Lease had a proper answer. */
  get isInTouch(): boolean {
    return this.#group.isInTouch;
  }

  /** Whether it holds each shard. Empty while its group does not lead. */
  get holdings(): boolean[] {
    return this.#table?.holdings ?? [];
  }

  /** Calls `lead` for each shard that it takes, until the signal aborts. */
  run(lead: Lead): Promise<void> {
    return this.#group.run(async (term) => {
      this.#table = new Table(this.#settings, term, lead);
      await this.#table.run();
      this.#table = undefined;
    });
  }
}

interface Place {
  shard: Shard;
  ref: Ref;
  log: Log;
  election: Election;
  /** As the watch has it. */
  lease?: Lease;
  freeSince?: number | undefined;
  held?: { leave(): void; ended: Promise<void> } | undefined;
}

/** The shards' Leases, as one member follows, takes and gives them up during one term of its group. */
class Table {
  readonly #settings: ElectionSettings;
  readonly #lead: Lead;
  readonly #places: Place[];
  readonly #closing = new AbortController();
  readonly #causes: AbortSignal[];
  #news = new AbortController();

  constructor(settings: MemberSettings, within: Term, lead: Lead) {
    this.#settings = { ...settings, signal: this.#closing.signal, within };
    this.#causes = [settings.signal, within.signal];
    this.#lead = lead;
    this.#places = Array.from({ length: settings.shards }, (_, index) => {
      const shard = { index, count: settings.shards };
      const [ref, log] = [shardLease(settings.lease, shard), withFields(settings.log, { shard: index })];
      return { shard, ref, log, election: new Election({ ...this.#settings, lease: ref, log }) };
    });
  }

  get holdings(): boolean[] {
    return this.#places.map(({ held }) => held !== undefined);
  }

  async run(): Promise<void> {
    const { signal, lease } = this.#settings;
    for (const cause of this.#causes) cause.addEventListener('abort', () => this.#close(), { signal });
    if (this.#causes.some(({ aborted }) => aborted)) return this.#close();
    const store = new Store((object) => this.#see(object));
    void inform(this.#settings, { kind: lease.kind, scope: { namespace: lease.namespace }, store, onListed() {} });
    while (!signal.aborted) await this.#move();
    await Promise.all(this.#places.map(({ held }) => held?.ended));
  }

  #close(): void {
    this.#closing.abort();
    this.#news.abort();
    for (const { held } of this.#places) held?.leave();
  }

  #see(object: KubeObject): void {
    const place = this.#places.find(({ ref }) => ref.name === object.metadata.name);
    if (!place) return;
    place.lease = object as Lease;
    place.election.see(place.lease);
    if (wantedBy(place.lease) && place.lease.spec?.holderIdentity === this.#settings.identity) place.held?.leave();
    this.#news.abort();
  }

  async #move(): Promise<void> {
    const { clock, identity, retryPeriodMs } = this.#settings;
    if (this.#news.signal.aborted) this.#news = new AbortController();
    const seats = this.#places.map((place) => this.#seatAt(place));
    const move = nextMove(identity, seats, this.#settings);
    if (move.type === 'wait') {
      const expiries = this.#places.map(({ election }) => election.waitMs() || Infinity);
      return sleep(clock, Math.min(move.ms, this.#settings.leaseDurationMs, ...expiries), this.#news.signal);
    }
    const place = this.#places[move.shard] as Place;
    if (move.type === 'take') await this.#take(place);
    else if (place.lease) await place.election.ask(place.lease);
    const isDecided = move.type === 'take' && (place.held || place.election.waitMs() > 0);
    if (!isDecided) await sleep(clock, retryPeriodMs, this.#news.signal);
  }

  #seatAt(place: Place): Seat {
    const { identity, steadyNow } = this.#settings;
    const holder = place.held ? identity : place.election.rival;
    place.freeSince = holder ? undefined : (place.freeSince ?? steadyNow());
    return { holder, wantedBy: wantedBy(place.lease), freeMs: steadyNow() - (place.freeSince ?? steadyNow()) };
  }

  async #take(place: Place): Promise<void> {
    const { shard, election, log } = place;
    const term = await election.tryToWin();
    if (!term) return;
    const leaving = new AbortController();
    if (this.#closing.signal.aborted) leaving.abort();
    const served = election.serve(term, () => this.#lead({ shard, term, log, signal: leaving.signal }));
    const ended = served.then(() => {
      place.held = undefined;
      this.#news.abort();
    });
    place.held = { leave: () => leaving.abort(), ended };
  }
}
