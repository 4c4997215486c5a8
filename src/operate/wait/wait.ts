// Follows one revision of one Rollout from reading to reading, until it is known how that ended.

import { type DaemonSet, isDaemonSet } from '../../api/in-place/objects.ts';
import { desiredReplicas } from '../../api/in-place/rollout.ts';
import { describeRef, type Ref } from '../../api/kinds.ts';
import { isPreparing } from '../../status/in-place.ts';
import type { Standing } from '../../status/standing.ts';
import { unanswered } from '../../status/update.ts';
import { isObserved } from '../../workloads/pod-owner/index.ts';
import { imagesOf } from '../../workloads/template.ts';
import type { Reader } from '../read.ts';
import { Refusal } from '../state/refusal.ts';
import { type RolloutSummary, summaryOf } from '../view/summary.ts';
import { choiceNeedsPast, choose, type Followed, type Wanted } from './choice.ts';
import { type Ending, endingOfCurrent, type Goal } from './outcome.ts';
import { type PassedStep, PassedSteps } from './passed-steps.ts';
import { type Reading, read } from './reading.ts';
import { endingOfSuperseded, endingOfWithdrawn, isSuperseded, settlingPlace } from './superseded.ts';

export interface WaitOptions extends Wanted {
  until?: Goal | undefined;
}

export interface Report {
  /** The Rollout's, but Progressing while the revision has yet to appear. Undefined if there is no Rollout. */
  summary?: RolloutSummary | undefined;
  /** The number of the revision that is followed, once it has one. */
  revision?: number | undefined;
  /** What must happen before there is a revision to follow. Completes "waiting for …". */
  awaited?: string | undefined;
  /** The workload whose annotation asks for a Rollout that has yet to be created. */
  uncreated?: Ref | undefined;
  /** Since the last report. */
  passed?: PassedStep[] | undefined;
  /** What a person who watches should know. It is repeated for as long as it holds. */
  note?: string | undefined;
  ending?: Ending | undefined;
}

export class Wait {
  readonly ref: Ref;
  readonly #options: WaitOptions;
  #first: Reading | undefined;
  #chosen: { followed: Followed; start: Reading } | undefined;
  #steps: PassedSteps | undefined;

  constructor(ref: Ref, options: WaitOptions = {}) {
    this.ref = ref;
    this.#options = options;
  }

  /** It changes nothing, so a reading that fails half way can be made again. Gives the Refusal if there is no Rollout. */
  async read(reader: Reader): Promise<Reading | Refusal> {
    try {
      return await read(reader, this.ref, (reading) =>
        this.#chosen ? isSuperseded(this.#chosen.followed, reading) : choiceNeedsPast(this.#options, reading),
      );
    } catch (error) {
      if (error instanceof Refusal && error.reason === 'missing') return error;
      throw error;
    }
  }

  /** Takes each reading in turn, from the first that found the Rollout. */
  report(reading: Reading | Refusal): Report {
    if (reading instanceof Refusal) return this.#deleted('was deleted');
    this.#first ??= reading;
    const { rollout, workload } = reading;
    if (rollout.metadata.uid !== this.#first.rollout.metadata.uid)
      return this.#deleted('was deleted and created again');
    const summary = summaryOf(rollout, workload, reading.originals);
    if (rollout.metadata.deletionTimestamp) return { summary, ...this.#deleted('is being deleted') };

    if (!this.#chosen) {
      const choice = choose(this.#options, reading, this.#first);
      if ('failure' in choice) return { summary, ending: { outcome: 'unknown', detail: choice.failure } };
      if ('awaited' in choice) return awaiting(summary, reading, choice.awaited, choice.hint);
      this.#chosen = { followed: choice.followed, start: reading };
    }
    const { followed, start } = this.#chosen;
    if (isSuperseded(followed, reading)) {
      const ending = endingOfSuperseded(followed, reading, start);
      return { summary, revision: followed.number, note: this.#renumbered(followed), ending };
    }
    const withdrawn = endingOfWithdrawn(followed, reading, start);
    if (withdrawn) return { summary, ending: withdrawn };
    followed.settling ??= settlingPlace(reading);
    identify(followed, reading, start);
    const report = this.#ofCurrent(reading, summary, this.#first);
    return { ...report, revision: followed.number, note: report.note ?? this.#renumbered(followed) };
  }

  #renumbered({ number = 0 }: Followed): string | undefined {
    const { revision } = this.#options;
    return revision && number > revision ? `Revision ${revision} was put back as revision ${number}.` : undefined;
  }

  #ofCurrent(reading: Reading, summary: RolloutSummary, first: Reading): Report {
    const { rollout, workload, hash, observed, denied } = reading;
    if (unanswered(rollout, workload, reading.originals) || (isPreparing(rollout) && !observed)) return { summary };
    if (!observed) return { summary: progressing(summary, 'the controller to see the changed workload') };
    let passed: PassedStep[] = [];
    if (hash) {
      this.#steps ??= new PassedSteps(first.rollout, hash);
      const fresh = this.#steps.since(rollout);
      // What was done before the wait began is no news.
      if (reading !== first) passed = fresh;
    }
    const { until } = this.#options;
    const ending = endingOfCurrent(reading, summary, until);
    const uncounted = ending?.outcome === 'healthy' && uncountedPods(reading);
    if (uncounted) return { summary: progressing(summary, uncounted), passed };
    const blind =
      denied && `You may not read ${describeRef(denied)}, so this misses a change to it that no controller has seen.`;
    if (ending?.outcome === 'paused') return { summary, passed, ending, note: summary.standing.sentence };
    if (ending) return { summary, passed, ending, note: ending.outcome === 'healthy' ? blind : undefined };
    return { summary, passed, note: noteOn(summary, until) };
  }

  #deleted(how: string): Report {
    const ending: Ending = { outcome: 'deleted', detail: `${describeRef(this.ref)} ${how}.` };
    return { revision: this.#chosen?.followed.number, ending };
  }
}

/** The line that scripts read, such as `Paused - CanaryPauseStep`, does not say whether a timer or a person is awaited. */
function noteOn(
  { standing: { state, sentence, needsPerson } }: RolloutSummary,
  goal: Goal | undefined,
): string | undefined {
  if (state === 'progressing') return undefined;
  if (!needsPerson || state === 'paused') return sentence;
  const waitGoesOn = goal === 'paused' ? ' That is no planned pause, so the wait goes on.' : '';
  return `${sentence}${waitGoesOn} \`serin why\` says what to do.`;
}

/** Only Kubernetes knows which nodes a DaemonSet is for. Until it has said, one with no pods yet seems to lack none. */
function uncountedPods({ rollout, workload }: Reading): string | undefined {
  if (!workload || !isDaemonSet(workload.object)) return undefined;
  const daemonSet = workload.object as DaemonSet;
  const isUncounted = Boolean(daemonSet.status?.desiredNumberScheduled) && desiredReplicas(rollout) === 0;
  return isUncounted || !isObserved(daemonSet) ? `the nodes of ${describeRef(workload.ref)} to be counted` : undefined;
}

/** Gives the revision its hash and its number, as the controller gives them out. */
function identify(followed: Followed, { hash, number, template }: Reading, start: Reading): void {
  if (!hash) return;
  followed.hash = hash;
  followed.template = template;
  const isOfFormerRevision = hash !== start.rollout.status?.currentPodHash && number <= start.number;
  if (!isOfFormerRevision) followed.number = number || undefined;
}

/** How another revision is doing must not pass for news of the one that was asked for. */
function awaiting(summary: RolloutSummary, reading: Reading, awaited: string, hint: string | undefined): Report {
  const images = imagesOf(reading.template).join(', ');
  const present = `The Rollout is at revision ${reading.number}${images && `, with ${images}`}.`;
  const held = summary.policy?.firstDeploy && `A RolloutPolicy holds its first deploy. ${summary.message}.`;
  const note = [reading.number > 0 && present, held, hint].filter(Boolean).join(' ') || undefined;
  return { summary: progressing(summary, awaited), awaited, note };
}

function progressing(summary: RolloutSummary, awaited: string): RolloutSummary {
  const standing: Standing = { state: 'progressing', sentence: `It is waiting for ${awaited}.`, needsPerson: false };
  return { ...summary, phase: 'Progressing', message: `waiting for ${awaited}`, standing, cause: undefined };
}
