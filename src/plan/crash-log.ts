import { POD } from '../api/kinds.ts';
import type { Pod } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { parseTime } from '../api/time.ts';
import type { Change } from '../cluster/embedded/store.ts';
import { guardSettingsOf } from '../core/model/guard.ts';
import { deadlineMsOf } from '../core/model/strategy.ts';
import type { Crashes, Frame, Mark } from './report.ts';
import { isHeldByGuard, isPausedByGuard } from './waits.ts';

/** Notes when the pods of an update crash, and what the controller does about it. */
export class CrashLog {
  readonly crashes: Crashes;
  /** Where the update stands now. */
  state: Frame['crashes'];
  readonly #oldHash: string | undefined;
  /** How long the update may go without progress before it is aborted. */
  readonly #deadlineMs: number;
  #wasSuspected = false;
  #timesOutAt = Infinity;

  /** In place, the Rollout must come with its Deployment's settings. */
  constructor(rollout: Rollout) {
    const settings = guardSettingsOf(rollout);
    this.#oldHash = rollout.status?.stableRS;
    this.#deadlineMs = rollout.spec.progressDeadlineAbort ? deadlineMsOf(rollout) : Infinity;
    this.crashes = {
      action: settings?.action ?? 'Off',
      upSeconds: settings ? settings.upMs / 1000 : null,
      first: null,
      held: null,
      stopped: null,
      promoted: null,
      cause: null,
    };
    // A live update may be held or paused already, and then no write need come.
    this.#noteStatus(rollout, { seconds: 0, afterSteps: 0 });
  }

  note({ kind, after }: Change, rollout: Rollout, at: Mark): void {
    const pod = kind.kind === POD.kind ? (after as Pod | undefined) : undefined;
    if (pod?.status?.containerStatuses?.some(({ state }) => state?.terminated)) this.crashes.first ??= at;
    this.#noteStatus(rollout, at);
  }

  #noteStatus(rollout: Rollout, at: Mark): void {
    const { crashes } = this;
    const { abort, abortedAt, stableRS, serin } = rollout.status ?? {};
    if (stableRS !== this.#oldHash) crashes.promoted ??= at;
    const isHeld = isHeldByGuard(rollout);
    if (isHeld) crashes.held ??= at;
    crashes.cause = serin?.cause ?? null;

    // The progress deadline can abort an update whose pods crash too, even while the guard waits to act.
    const hasTimedOut = (parseTime(abortedAt) ?? -Infinity) >= this.#timesOutAt;
    const isGuards = crashes.action === 'Abort' && this.#wasSuspected && !hasTimedOut;
    const isPaused = !abort && isPausedByGuard(rollout);
    if (isPaused || (abort && isGuards)) crashes.stopped ??= at;
    // An abort clears these records, so it is judged by the last status before it.
    if (!abort) {
      const { at: since, stopped } = serin?.progress ?? {};
      const isRunning = !stopped && rollout.status?.phase !== 'Paused';
      this.#wasSuspected = serin?.guard?.suspectedAt !== undefined;
      this.#timesOutAt = isRunning ? (parseTime(since) ?? Infinity) + this.#deadlineMs : Infinity;
    }
    this.state = abort ? 'aborted' : isPaused ? 'paused' : isHeld ? 'held' : undefined;
  }
}
