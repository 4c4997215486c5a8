// Leader election. Nobody trusts the times in the Lease: each counts, on its own clock, from when it saw the Lease change.
import type { Ref } from '../../api/kinds.ts';
import { sleep } from '../../cluster/clock.ts';
import { hasStatus } from '../../cluster/port.ts';
import { isAfter, versionOf } from '../../cluster/resource-version.ts';
import { inform } from '../informer.ts';
import { messageOf } from '../log.ts';
import type { Runtime } from '../runtime.ts';
import { Store } from '../store.ts';
import { heldBy, type Lease, released, save, WANTED_BY, wantedBy } from './lease.ts';
import { type Clocks, type Instant, instantOf, Term, type Timing } from './term.ts';

export interface ElectionSettings extends Runtime, Clocks, Timing {
  lease: Ref;
  /** Unlike that of any other process, past or present, unless the Lease is shared. */
  identity: string;
  /** Other processes hold the Lease at the same time, under the same identity. None releases it. */
  isShared?: boolean;
  /** A term of another election, with which every term of this one ends. */
  within?: Term;
}

export class Election {
  /** Whether the last try at the Lease had a proper answer. */
  isInTouch = false;
  readonly #settings: ElectionSettings;
  /** The Lease that counts, since when, and the spec that was last seen. Only after a restore is that another Lease's. */
  #seen: { lease: Lease; at: number; spec: string } | undefined;
  /** Of all that it has seen, the one with the highest version. */
  #newest: Lease | undefined;
  /** The answer to the last claim, if that succeeded. */
  #written: Lease | undefined;
  #trouble: string | undefined;

  constructor(settings: ElectionSettings) {
    this.#settings = settings;
  }

  /**
   * Calls `lead` for each term that it wins, until the signal aborts. `lead` must resolve once the signal or the term's
   * has aborted and its writes have ended. Until then the Lease is renewed, and after a stop it is released.
   */
  async run(lead: (term: Term) => Promise<void>): Promise<void> {
    while (!this.#settings.signal.aborted) {
      const term = await this.#campaign();
      if (term) await this.serve(term, lead);
    }
  }

  /** One try at the Lease. A term that it wins must be served. */
  tryToWin(): Promise<Term | undefined> {
    const { signal, within } = this.#settings;
    return this.#attempt(async () => {
      const lease = await this.#read();
      if (this.waitMs() > 0 || signal.aborted) return undefined;
      const since = await this.#claim(lease, wantedBy(lease) ? { [WANTED_BY]: null } : undefined);
      return new Term(this.#settings, this.#settings, since, within);
    });
  }

  /** Renews the Lease until `lead` resolves, and then releases it. */
  async serve(term: Term, lead: (term: Term) => Promise<void>): Promise<void> {
    const { log, identity, lease, isShared } = this.#settings;
    // The answer to its claim may have come so late that another leads by now.
    if (term.isOver()) return;
    log.info({ identity, lease: `${lease.namespace}/${lease.name}` }, isShared ? 'joined' : 'leading');
    const renewals = this.#keepRenewing(term);
    let lapsed: boolean;
    try {
      await lead(term);
      lapsed = term.isOver();
    } finally {
      term.end();
    }
    await renewals;
    // Writes that were cut off may yet land, and a release would let the next leader start before they do.
    if (lapsed) log.warn({ identity }, 'lost the Lease, and stopped writing');
    else if (!isShared) await this.#release();
  }

  /** Takes note of the Lease. A sight that is out of date misleads no claim, since each reads the Lease first. */
  see(lease: Lease | undefined): void {
    const { log, steadyNow, identity } = this.#settings;
    const last = this.#seen?.lease.spec;
    // A Lease that was deleted is waited out like any other, since its holder may not know yet.
    if (!lease) return;
    if (!this.#newest || isAfter(versionOf(lease), versionOf(this.#newest))) this.#newest = lease;
    if (specOf(lease) === this.#seen?.spec) return;
    this.#seen = { lease, at: steadyNow(), spec: specOf(lease) };
    const leader = lease.spec?.holderIdentity;
    if (leader && leader !== identity && leader !== last?.holderIdentity) log.info({ leader }, 'standing by');
  }

  /** The other process that holds the Lease, as far as this one has seen. */
  get rival(): string | undefined {
    return this.waitMs() > 0 ? this.#seen?.lease.spec?.holderIdentity : undefined;
  }

  /** Until the Lease may be taken. */
  waitMs(): number {
    const { steadyNow, identity, leaseDurationMs } = this.#settings;
    const { holderIdentity, leaseDurationSeconds = leaseDurationMs / 1000 } = this.#seen?.lease.spec ?? {};
    if (!this.#seen || !holderIdentity || holderIdentity === identity) return 0;
    return Math.max(0, this.#seen.at + leaseDurationSeconds * 1000 - steadyNow());
  }

  /** Asks the holder for the Lease, unless it has changed since `last`. */
  async ask(last: Lease): Promise<void> {
    const { cluster, lease, identity } = this.#settings;
    await this.#attempt(() => save(cluster, lease, last, {}, { [WANTED_BY]: identity }));
  }

  async #campaign(): Promise<Term | undefined> {
    const { clock, signal, retryPeriodMs } = this.#settings;
    let news = new AbortController();
    const wake = (): void => news.abort();
    signal.addEventListener('abort', wake);
    const stopWatching = this.#watch(wake);
    let term: Term | undefined;
    while (!term && !signal.aborted) {
      news = new AbortController();
      term = await this.tryToWin();
      if (!term) await sleep(clock, Math.min(retryPeriodMs, this.waitMs() || retryPeriodMs), news.signal);
    }
    signal.removeEventListener('abort', wake);
    stopWatching();
    return term;
  }

  /** Polling alone would see the last renewal, or a release, up to a period late. Nothing else rests on this watch. */
  #watch(onChange: () => void): () => void {
    const { kind, namespace, name } = this.#settings.lease;
    const stop = new AbortController();
    const source = { kind, scope: { namespace, name }, store: new Store(onChange), onListed: () => {} };
    void inform({ ...this.#settings, signal: stop.signal }, source);
    return () => stop.abort();
  }

  async #keepRenewing(term: Term): Promise<void> {
    const { clock, retryPeriodMs } = this.#settings;
    for (;;) {
      await sleep(clock, retryPeriodMs, term.signal);
      if (term.isOver()) return;
      const since = await this.#attempt(() => this.#renew(term));
      if (since) term.extend(since);
    }
  }

  async #renew(term: Term): Promise<Instant | undefined> {
    const { identity, isShared } = this.#settings;
    // One request is enough unless somebody else has touched the Lease, as a fellow holder will have.
    const quick = this.#written && !isShared ? await this.#claim(this.#written).catch(unlessOutdated) : undefined;
    if (quick) return quick;
    const readAt = instantOf(this.#settings);
    const lease = await this.#read();
    if (lease && lease.spec?.holderIdentity !== identity) term.end();
    if (term.isOver()) return undefined;
    try {
      return await this.#claim(lease);
    } catch (error) {
      if (!isShared || !hasStatus(error, 409)) throw error;
      // If a fellow holder has won the race, its renewal came after the read and serves both.
      const { holderIdentity, renewTime } = (await this.#read())?.spec ?? {};
      return holderIdentity === identity && renewTime !== lease?.spec?.renewTime ? readAt : undefined;
    }
  }

  async #release(): Promise<void> {
    const { cluster, clock, log, identity, lease: ref } = this.#settings;
    await this.#attempt(async () => {
      const lease = await this.#read();
      if (lease?.spec?.holderIdentity !== identity) return;
      await save(cluster, ref, lease, released(clock.now()));
      log.info({ identity }, 'released the Lease');
    });
  }

  async #read(): Promise<Lease | undefined> {
    const { cluster, identity, steadyNow } = this.#settings;
    const newest = this.#newest;
    const lease = await cluster.get<Lease>(this.#settings.lease);
    this.see(lease);
    if (!lease || !newest || !isAfter(versionOf(newest), versionOf(lease))) return lease;
    // etcd has been restored. The Lease may read as free, or as this process's, while its last holder still leads.
    this.#newest = lease;
    const holder = newest.spec?.holderIdentity;
    if (holder && holder !== identity) this.#seen = { lease: newest, at: steadyNow(), spec: specOf(lease) };
    return lease;
  }

  async #claim(last: Lease | undefined, annotations?: Record<string, null>): Promise<Instant> {
    const { cluster, identity, lease, leaseDurationMs } = this.#settings;
    const since = instantOf(this.#settings);
    this.#written = undefined;
    this.#written = await save(cluster, lease, last, heldBy(identity, leaseDurationMs, since.wall, last), annotations);
    this.see(this.#written);
    return since;
  }

  /** Undefined if it failed. A conflict is only a race that was lost. */
  async #attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      const result = await work();
      this.isInTouch = true;
      this.#trouble = undefined;
      return result;
    } catch (error) {
      this.isInTouch = hasStatus(error, 409);
      if (!this.isInTouch) this.#report(error);
      return undefined;
    }
  }

  #report(error: unknown): void {
    const { log } = this.#settings;
    const fields = { error: messageOf(error) };
    if (fields.error === this.#trouble) return;
    this.#trouble = fields.error;
    if (!hasStatus(error, 403, 404)) log.warn(fields, 'cannot reach the Lease');
    else
      log.error(
        fields,
        'cannot use the Lease; grant get, list, watch, create and patch on leases, name another namespace with ' +
          '--leader-election-namespace, or run a single controller with --leader-elect=false',
      );
  }
}

function specOf({ spec = {} }: Lease): string {
  return JSON.stringify(spec);
}

function unlessOutdated(error: unknown): undefined {
  if (!hasStatus(error, 404, 409)) throw error;
}
