import { Histogram, type Registry } from 'prom-client';
import type { RolloutStatus } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';

type Attempt = NonNullable<RolloutStatus['duration']>;

const MINUTES_TO_HOURS = [1800, 3600, 7200, 14_400, 28_800];

/** Times each update when its end is seen in a Rollout's status. One that had ended at first sight is not counted again. */
export class Durations {
  readonly #whole: Histogram;
  readonly #moving: Histogram;
  readonly #waiting: Histogram;
  readonly #attempts = new Map<string, Attempt>();

  constructor(registry: Registry) {
    const histogram = (name: string, help: string, buckets: number[]): Histogram =>
      new Histogram({ name, help, buckets, labelNames: ['status'], registers: [registry] });
    this.#whole = histogram(
      'rollout_duration_seconds',
      'How long updates took. status is Promoted, FastPromoted, Aborted, Superseded, RolledBack or FastRolledBack.',
      [30, 60, 120, 300, 600, 1200, ...MINUTES_TO_HOURS],
    );
    this.#moving = histogram(
      'rollout_progression_duration_seconds',
      'How long updates took, less waits for a person.',
      [30, 60, 120, 300, 600, 900, 1800, 3600],
    );
    this.#waiting = histogram('rollout_manual_pause_duration_seconds', 'How long updates waited for a person.', [
      0,
      60,
      300,
      600,
      ...MINUTES_TO_HOURS,
    ]);
  }

  see(key: string, attempt: Attempt = {}): void {
    const last = this.#attempts.get(key);
    this.#attempts.set(key, attempt);
    if (!last) return;
    const isNew = attempt.rolloutStartedAt !== last.rolloutStartedAt;
    if (isNew && !last.finishedAt)
      this.#count({ ...last, finishedAt: attempt.rolloutStartedAt, completionStatus: 'Superseded' });
    if (isNew || !last.finishedAt) this.#count(attempt);
  }

  forget(key: string): void {
    this.#attempts.delete(key);
  }

  #count(attempt: Attempt): void {
    const [start, end] = [parseTime(attempt.rolloutStartedAt), parseTime(attempt.finishedAt)];
    if (start === undefined || end === undefined) return;
    const lastWait = (end - (parseTime(attempt.manualPauseStartedAt) ?? end)) / 1000;
    const [whole, waited] = [(end - start) / 1000, (attempt.totalManualPauseDurationSeconds ?? 0) + lastWait];
    const labels = { status: attempt.completionStatus ?? '' };
    this.#whole.observe(labels, whole);
    this.#moving.observe(labels, Math.max(0, whole - waited));
    this.#waiting.observe(labels, waited);
  }
}
