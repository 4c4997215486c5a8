import type { PodTemplate } from '../../api/objects.ts';

/** Pods that are alike. */
export interface Cohort {
  count: number;
  createdAt: number;
  /** The ReplicaSet's template at that time. */
  template: PodTemplate;
  /** When they last became ready, or will. Infinity for pods that will not by themselves. */
  readyAt: number;
  /** When they last stopped being ready. */
  failedAt: number | undefined;
  /** A pod that is an object in the store has a name, and a cohort to itself. */
  name: string | undefined;
  /** The latest. Only a pod that has a name can crash. */
  crash?: Crash | undefined;
}

/** `Unknown` follows a reboot of the node. */
export type ExitReason = 'Error' | 'OOMKilled' | 'Unknown';

export interface Crash {
  /** With this one. */
  count: number;
  /** Since the kubelet last forgot its back-off. */
  inARow: number;
  reason: ExitReason;
  /** The run that it ended. */
  startedAt: number;
  at: number;
  restartAt: number;
}

export interface PodCounts {
  total: number;
  ready: number;
  /** Ready for `minReadySeconds`. */
  available: number;
}

const MANY_COHORTS = 32;

/** The pods of one ReplicaSet, held as cohorts so that 2,000 cost no more than one. Changes return the pods affected. */
export class Pods {
  /** Available pods, in the order in which they became ready. They are set aside so that counting skips them. */
  #settled: Cohort[] = [];
  #settledCount = 0;
  /** The others, oldest first. */
  #cohorts: Cohort[] = [];

  count(now: number, minReadyMs: number): PodCounts {
    const counts = { total: this.#settledCount, ready: this.#settledCount, available: this.#settledCount };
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

  add(cohort: Cohort): void {
    const youngest = this.#cohorts.at(-1);
    if (youngest && areAlike(youngest, cohort)) youngest.count += cohort.count;
    else this.#cohorts.push(cohort);
  }

  /** Removes and returns every pod. */
  drain(): Cohort[] {
    this.unsettle();
    return this.#cohorts.splice(0);
  }

  remove(pod: Cohort): void {
    this.unsettle();
    this.#take(1, [pod]);
  }

  /** Sets the available pods aside when there are many cohorts, as after an update of one pod at a time. */
  settle(now: number, minReadyMs: number): void {
    if (this.#cohorts.length < MANY_COHORTS) return;
    for (const cohort of this.#ready(now - minReadyMs).sort((a, b) => a.readyAt - b.readyAt)) {
      this.#settled.push(cohort);
      this.#settledCount += cohort.count;
    }
    this.#cohorts = this.#unready(now - minReadyMs);
  }

  unsettle(): void {
    this.#cohorts = [...this.#settled.splice(0), ...this.#cohorts];
    this.#settledCount = 0;
  }

  /** In Kubernetes' order: unready pods, then those ready for the shortest time; among equals, the youngest. */
  scaleDown(count: number, now: number): Cohort[] {
    const rank = ({ readyAt }: Cohort): number => Math.min(readyAt, now + 1);
    const inOrder = this.#cohorts.toReversed().sort((a, b) => rank(b) - rank(a));
    for (let found = inOrder.reduce((sum, cohort) => sum + cohort.count, 0); found < count; ) {
      const cohort = this.#settled.pop();
      if (!cohort) break;
      this.#settledCount -= cohort.count;
      this.#cohorts.push(cohort);
      inOrder.push(cohort);
      found += cohort.count;
    }
    return this.#take(count, inOrder);
  }

  /** Takes ready pods first, the oldest of them first. */
  kill(count: number, now: number): Cohort[] {
    this.unsettle();
    return this.#take(count, [...this.#ready(now), ...this.#unready(now)]);
  }

  makeUnready(count: number, now: number): Cohort[] {
    this.unsettle();
    return this.#change(count, this.#ready(now), { readyAt: Infinity, failedAt: now });
  }

  makeReady(count: number, now: number): Cohort[] {
    return this.#change(count, this.#unready(now), { readyAt: now });
  }

  /** Oldest first, of those that are ready or else of those whose container is running and has yet to be. */
  running(state: 'ready' | 'starting', now: number): Cohort[] {
    this.unsettle();
    return state === 'ready'
      ? this.#ready(now)
      : this.#unready(now).filter(({ crash }) => now >= (crash?.restartAt ?? 0));
  }

  change(pod: Cohort, change: Partial<Cohort>): void {
    this.unsettle();
    this.#change(1, [pod], change);
  }

  #ready(now: number): Cohort[] {
    return this.#cohorts.filter(({ readyAt }) => readyAt <= now);
  }

  #unready(now: number): Cohort[] {
    return this.#cohorts.filter(({ readyAt }) => readyAt > now);
  }

  #change(count: number, from: Cohort[], change: Partial<Cohort>): Cohort[] {
    const taken = this.#take(count, from);
    for (const cohort of taken) this.add(Object.assign(cohort, change));
    return taken;
  }

  /** Removes up to `wanted` pods from these cohorts, in their order. A cohort that is taken whole keeps its identity. */
  #take(wanted: number, from: Cohort[]): Cohort[] {
    const taken = new Set<Cohort>();
    let left = wanted;
    for (const cohort of from) {
      if (left === 0) break;
      const count = Math.min(cohort.count, left);
      taken.add(count === cohort.count ? cohort : { ...cohort, count });
      if (count < cohort.count) cohort.count -= count;
      left -= count;
    }
    this.#cohorts = this.#cohorts.filter((cohort) => !taken.has(cohort));
    return [...taken];
  }
}

function areAlike(a: Cohort, b: Cohort): boolean {
  const sameTimes = a.readyAt === b.readyAt && a.createdAt === b.createdAt && a.failedAt === b.failedAt;
  return sameTimes && a.template === b.template && a.name === undefined && b.name === undefined;
}
