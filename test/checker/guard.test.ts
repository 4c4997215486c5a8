// The rules for the crash guard.
import { expect, test } from 'vitest';
import { POD_HASH } from '../../src/api/labels.ts';
import { GUARDED_PODS } from './crashes.ts';
import type { Guard } from './manifest.ts';
import { PAUSED, Story } from './story.ts';

const ABORT = { abort: true, phase: 'Degraded' };
const GUARD_PAUSE = { pauseConditions: [{ reason: 'CrashGuard' }], phase: 'Paused' };
const by = <T>(wrong: boolean, right: T, otherwise: T): T => (wrong ? otherwise : right);

/** An update to v2, with a pod on each side that is named after its revision. */
class Crashes extends Story {
  readonly #restarts = new Map<string, number>();

  constructor(guard: Guard = {}, isReady = true) {
    super({ steps: [{ setWeight: 10 }, { setWeight: 10 }, { pause: {} }, { setWeight: 10 }] });
    this.edit({ guard }).update('v2').grow('v2', 1).start('v1', true).start('v2', isReady).wait(5);
  }

  start(hash: string, isReady: boolean, name = hash): this {
    this.others(() => this.write('Pod', name, { metadata: { labels: { [POD_HASH]: hash } } }));
    return this.ready(name, isReady);
  }

  ready(name: string, isReady = true): this {
    const conditions = [{ type: 'Ready', status: isReady ? 'True' : 'False', lastTransitionTime: this.time }];
    return this.others(() => this.write('Pod', name, { status: { conditions } }));
  }

  /** The container exits after a run of a second, and has been restarted. */
  exit(name: string, times = 1, reason = 'Error'): this {
    for (let count = 0; count < times; count++) {
      const restartCount = (this.#restarts.get(name) ?? 0) + 1;
      this.#restarts.set(name, restartCount);
      const terminated = { reason, startedAt: this.time, finishedAt: this.wait(1).time };
      const containerStatuses = [{ restartCount, lastState: { terminated } }];
      this.ready(name, false).others(() => this.write('Pod', name, { status: { containerStatuses } }));
    }
    return this;
  }

  count(crashes: number): this {
    return this.status({ serin: { guard: { crashes } } });
  }

  next(currentStepIndex = 1): this {
    return this.status({ currentStepIndex });
  }

  judgeLoops(): this {
    this.checker.expectLoopsAnswered(this.wait(30).now, 60_000);
    return this;
  }
}

const crashed = (guard?: Guard) => new Crashes(guard).exit('v2');
const atPause = () => new Crashes().next(2).status(PAUSED);
const guardPaused = () => new Crashes({ action: 'Pause' }).exit('v2', 3).count(3).status(GUARD_PAUSE);
const promoted = (story: Crashes) => story.command({ pauseConditions: null });

// biome-ignore format: one history a row
test.each<[name: string, rule: string, tell: (wrong: boolean) => Story]>([
  ['a step waits until a crashed pod has been up', '6 crash-ignored', (w) => crashed().wait(90).ready('v2').wait(by(w, 60, 59)).next()],
  ['so does the promotion', '6 crash-ignored', (w) => new Crashes().command({ currentStepIndex: 4 }).status({ message: 'nearly' }).wait(5).exit('v2').ready('v2').wait(by(w, 60, 59)).status({ stableRS: 'v2' })],
  ['a probe that fails long after the crash does not bring it back', '6 crash-ignored', (w) => crashed().ready('v2').wait(by(w, 61, 59)).ready('v2', false).next()],
  ['upSeconds sets the wait', '6 crash-ignored', (w) => crashed({ upSeconds: by(w, 5, 6) }).ready('v2').wait(5).next()],
  ['a guard that is off holds nothing', '6 crash-ignored', (w) => crashed({ action: by(w, 'Off', 'Pause') }).next()],
  ['a reboot holds nothing', '6 crash-ignored', (w) => new Crashes().exit('v2', 1, by(w, 'Unknown', 'OOMKilled')).next()],
  ['a replaced pod holds from its crash', '6 crash-ignored', (w) => crashed().count(1).remove('Pod', 'v2').wait(by(w, 60, 59)).next()],
  ["only the guard's own watch excuses a crash that was not seen", '6 crash-ignored', (w) => new Crashes().lag('Pod').wait(1).start('v2', true, 'other').exit('v2', w ? 1 : 0).lag(GUARDED_PODS).exit('v2').next()],
  ['a stable that crashes as often lifts the hold', '6 crash-ignored', (w) => (w ? new Crashes().start('v1', true, 'well') : new Crashes()).exit('v1').exit('v2').next()],
  ['a promote passes the crashes before it', '6 crash-ignored', (w) => {
    const story = promoted(atPause().exit('v2')).next(3).wait(5);
    return (w ? story.exit('v2') : story).next(4);
  }],
  ["the guard's pause waits for a person", '6 crash-ignored', (w) => (w ? guardPaused() : promoted(guardPaused())).ready('v2').wait(60).next()],
  ['an abort takes three crashes', '7 abort-without-cause', (w) => new Crashes().wait(600).exit('v2', by(w, 3, 2)).status(ABORT)],
  ['or as many as restarts says', '7 abort-without-cause', (w) => new Crashes({ restarts: by(w, 2, 3) }).wait(600).exit('v2', 2).status(ABORT)],
  ['reboots do not count', '7 abort-without-cause', (w) => new Crashes().wait(600).exit('v2', 3, by(w, 'Error', 'Unknown')).status(ABORT)],
  ['nor do exits before readiness', '7 abort-without-cause', (w) => new Crashes({}, !w).wait(600).exit('v2', 3).status(ABORT)],
  ['nor do those of an evicted pod', '7 abort-without-cause', (w) => {
    const story = new Crashes().wait(600).exit('v2', 2);
    if (w) story.others(() => story.write('Pod', 'v2', { status: { phase: 'Failed' } }));
    return story.exit('v2').status(ABORT);
  }],
  ["nor do the stable's", '7 abort-without-cause', (w) => new Crashes().wait(600).exit(by(w, 'v2', 'v1'), 3).status(ABORT)],
  ['a guard that pauses does not abort', '7 abort-without-cause', (w) => new Crashes({ action: by(w, 'Abort', 'Pause') }).wait(600).exit('v2', 3).status(ABORT)],
  ['a pause takes three crashes', '7 paused-without-crashes', (w) => new Crashes({ action: 'Pause' }).exit('v2', by(w, 3, 2)).status(GUARD_PAUSE)],
  ['and three more after a promote', '7 paused-without-crashes', (w) => promoted(guardPaused()).count(0).exit('v2', by(w, 3, 2)).status(GUARD_PAUSE)],
  ['the deadline runs under a hold only once the pause is over', '7 early-deadline', (w) => {
    const story = new Story({ steps: [{ pause: { duration: by(w, 10, 900) } }] }).update('v2', 0, PAUSED).wait(10);
    return story.status({ phase: 'Progressing' }).wait(600).status({ phase: 'Degraded', conditions: [{ reason: 'ProgressDeadlineExceeded' }] });
  }],
  ['only crashes are counted', '7 crashes-invented', (w) => new Crashes().exit('v2', 1, by(w, 'Error', 'Unknown')).count(1)],
  ['the count does not fall', '6 crashes-forgotten', (w) => crashed().count(1).count(by(w, 1, 0))],
  ['an abort has a cause', '7 abort-unexplained', (w) => new Crashes().command({ abort: true }).status({ ...ABORT, abortedAt: 'now', serin: { cause: by(w, 'someone', undefined) } })],
  ['a lone crash loop is stopped', '7 loop-not-stopped', (w) => new Crashes().exit('v2', 3).status(by<object>(w, ABORT, {})).judgeLoops()],
  ['a crash loop of the stable is reported', '7 stable-loop-unreported', (w) => new Crashes().exit('v1', 2).exit('v2', 3).status({ conditions: by(w, [{ type: 'StableCrashing' }], []) }).judgeLoops()],
])('%s', (_, rule, tell) => {
  expect(tell(false).broken).toEqual([]);
  expect(tell(true).broken).toEqual([rule]);
});

test('crashes are no longer reported at rest', () => {
  const story = new Story({});
  expect(story.checker.gaps(story.now)).toEqual([]);
  story.status({ conditions: [{ type: 'StableCrashing', reason: 'StableCrashing' }] });
  expect(story.checker.gaps(story.now)[0]?.detail).toContain('StableCrashing is still reported');
});
