/** Pods that are alike. */
interface Cohort {
  count: number;
  /** When they last became ready, or will. Infinity for pods that will not by themselves. */
  readyAt: number;
}

export interface PodCounts {
  total: number;
  ready: number;
  /** Ready for `minReadySeconds`. */
  available: number;
}

const MANY_COHORTS = 32;

/** The pods of one ReplicaSet, held as cohorts so that 2,000 cost no more than one. */
export class Pods {
  /** Oldest first. */
  #cohorts: Cohort[] = [];

  count(now: number, minReadyMs: number): PodCounts {
    const counts = { total: 0, ready: 0, available: 0 };
    for (const { count, readyAt } of this.#cohorts) {
      counts.total += count;
      if (readyAt <= now) counts.ready += count;
      if (readyAt + minReadyMs <= now) counts.available += count;
    }
    return counts;
  }

  /** When a pod next becomes ready or available. Infinity when none will. */
  nextChange(now: number, minReadyMs: number): number {
    let next = Infinity;
    for (const { readyAt } of this.#cohorts) {
      const at = readyAt > now ? readyAt : readyAt + minReadyMs;
      if (at > now && at < next) next = at;
    }
    return next;
  }

  add(count: number, readyAt: number): void {
    const youngest = this.#cohorts.at(-1);
    if (youngest?.readyAt === readyAt) youngest.count += count;
    else if (count > 0) this.#cohorts.push({ count, readyAt });
  }

  /** Makes one cohort of the available pods when there are many, as after an update of one pod at a time. */
  consolidate(now: number, minReadyMs: number): void {
    if (this.#cohorts.length < MANY_COHORTS) return;
    const available = this.#ready(now - minReadyMs);
    const [oldest] = available;
    if (oldest) this.#cohorts = [{ ...oldest, count: this.#take(Infinity, available) }, ...this.#cohorts];
  }

  /** In Kubernetes' order: unready pods, then those ready for the shortest time; among equals, the youngest. */
  scaleDown(count: number, now: number): void {
    const rank = ({ readyAt }: Cohort): number => Math.min(readyAt, now + 1);
    const inOrder = this.#cohorts.toReversed().sort((a, b) => rank(b) - rank(a));
    this.#take(count, inOrder);
  }

  /** Takes ready pods first, the oldest of them first. */
  kill(count: number, now: number): void {
    this.#take(count, [...this.#ready(now), ...this.#unready(now)]);
  }

  makeUnready(count: number, now: number): void {
    this.add(this.#take(count, this.#ready(now)), Infinity);
  }

  makeReady(count: number, now: number): void {
    this.add(this.#take(count, this.#unready(now)), now);
  }

  #ready(now: number): Cohort[] {
    return this.#cohorts.filter(({ readyAt }) => readyAt <= now);
  }

  #unready(now: number): Cohort[] {
    return this.#cohorts.filter(({ readyAt }) => readyAt > now);
  }

  /** Removes up to `wanted` pods from these cohorts, in their order, and says how many that was. */
  #take(wanted: number, from: Cohort[]): number {
    let taken = 0;
    for (const cohort of from) {
      const part = Math.min(cohort.count, wanted - taken);
      cohort.count -= part;
      taken += part;
    }
    this.#cohorts = this.#cohorts.filter(({ count }) => count > 0);
    return taken;
  }
}
