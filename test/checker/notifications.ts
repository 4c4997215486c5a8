// Holds what a receiver was sent, and the annotation that says so, to the statuses that were saved for one Rollout.

import { isDeepStrictEqual } from 'node:util';
import { awaitsAdoption, isUpdating, type Rollout, type Status } from './manifest.ts';

export const NOTIFIED = 'notified.notifications.argoproj.io';

/** The triggers with a `when`, each of which is true in one phase. */
export const CONDITIONS: Record<string, { phase: string; oncePerHash?: boolean }> = {
  'on-waiting': { phase: 'Paused' },
  'on-degraded': { phase: 'Degraded' },
  'on-healthy': { phase: 'Healthy', oncePerHash: true },
};

/** The triggers of events, each with a change of status that is sure to have that event. Other changes may have it too. */
export const EVENTS: Record<string, (was: Status, is: Status) => boolean> = {
  'on-rollout-paused': (was, is) => is.phase === 'Paused' && was.phase !== 'Paused' && !awaitsAdoption(was),
  'on-rollout-aborted': (was, is) =>
    is.abortedAt !== undefined && was.abortedAt === undefined && !!was.phase && isUpdating(is),
  'on-rollout-completed': (was, is) => !!was.stableRS && !!is.stableRS && is.stableRS !== was.stableRS,
};

export interface Arrival {
  trigger: string;
  /** As the notification tells it. */
  status: Status;
  /** Another after a controller has ended, or the Rollout has been created again. */
  sender: string;
  /** With `unanswered` the receiver has taken it, and its reply is lost. With `refused` it is to be given up. */
  outcome: 'accepted' | 'unanswered' | 'refused';
}

export interface Complaint {
  rule: string;
  detail: string;
}

/** One notification that is called for, or that may be. */
interface Call {
  trigger: string;
  /** The statuses that it may tell of. */
  texts: Set<string>;
  hash: string | undefined;
  isOwed: boolean;
  /** Those who have been told that it arrived. */
  senders: Set<string>;
  /** Every controller has had the time to save that it arrived. */
  isSettled?: boolean;
  /** What was saved of it has been lost, so it may come again or not at all. */
  isForgotten?: boolean;
}

export class NotificationChecker {
  readonly complaints: Complaint[] = [];
  /** Two controllers have run side by side, without an election or after a restore of etcd, so any may send anything again. */
  hasRivals = false;
  /** Kubernetes has been able to finish an update, which is then no promotion of Serin's. */
  mayAdopt = false;
  repeats = 0;
  readonly #calls: Call[] = [];
  /** By trigger, the call of a condition that is true. */
  readonly #holding = new Map<string, Call>();
  /** As `TRIGGER` or `HASH:TRIGGER`, which is how the annotation's keys begin. */
  readonly #accepted = new Set<string>();

  /** Give it every change of the Rollout that a controller makes. */
  saved(before: Rollout, after: Rollout): void {
    const [was, is] = [before.status ?? {}, after.status ?? {}];
    if (is.phase && was !== is) {
      // The annotation outlives a lost status, and nothing then shows that its conditions had ended.
      this.#followConditions(is, was.phase ? [] : entriesOf(before));
      // A pause that begins under `spec.paused` has an event of its own, and leaves the message as it was.
      const beginsPause = (is.pauseConditions?.length ?? 0) > (was.pauseConditions?.length ?? 0);
      for (const [trigger, isSure] of Object.entries(EVENTS))
        if (textOf(was) !== textOf(is) || (beginsPause && trigger === 'on-rollout-paused'))
          this.#call(trigger, is, isSure(was, is) && !(this.mayAdopt && trigger === 'on-rollout-completed'));
    }
    const known = entriesOf(before);
    for (const key of entriesOf(after).filter((each) => !known.includes(each))) {
      if (!this.#accepted.has(key.slice(0, key.indexOf(':['))))
        this.#complain('recorded-unsent', `the annotation has ${key}, which the receiver has not accepted`);
    }
  }

  /** A person's command changes a status without ending what was true of it, so a notification may tell of that one. */
  edited({ status = {} }: Rollout): void {
    if (status.phase) this.#followConditions(status);
  }

  arrived({ trigger, status, sender, outcome }: Arrival): void {
    const text = textOf(status);
    const calls = this.#calls.filter((each) => each.trigger === trigger && each.texts.has(text));
    const call = calls.find(({ isOwed }) => isOwed) ?? calls.find(({ senders }) => senders.size === 0) ?? calls.at(-1);
    if (!call) {
      this.#complain('uncalled-for', `${trigger} tells of a status that was never saved, or that does not call for it`);
      return;
    }
    call.isOwed = false;
    // It may instead be for an alike call from before a restore. This call's own is then still to come, and counts for that one.
    const alike = calls.find((each) => each !== call && each.isForgotten && each.senders.size === 0);
    if (alike) alike.texts = new Set([...alike.texts, ...call.texts]);
    if (outcome === 'refused') return;
    if (call.senders.size > 0) this.repeats++;
    // One that is sent once for a revision is called for again if that revision is released again after the record was lost.
    const mayReturn = (each: Call): boolean => !!each.isForgotten && !!CONDITIONS[trigger]?.oncePerHash;
    const isSpent = (each: Call): boolean =>
      (each.isSettled && !mayReturn(each)) || (!each.isForgotten && each.senders.has(sender));
    if (!this.hasRivals && calls.every(isSpent))
      this.#complain('repeated', `${trigger} for ${call.hash} has arrived again, and nothing was lost`);
    if (outcome === 'unanswered') return;
    call.senders.add(sender);
    this.#accepted.add(CONDITIONS[trigger]?.oncePerHash ? `${call.hash}:${trigger}` : trigger);
  }

  /** The record of what is pending or sent has been lost, with the status, the Rollout or a part of etcd's history. */
  recordLost(): void {
    for (const call of this.#calls) Object.assign(call, { isOwed: false, isForgotten: true });
  }

  /** The controllers and the receiver have been well for long enough. */
  expectDelivered({ status }: Rollout): void {
    for (const call of this.#calls) {
      if (call.isOwed) this.#complain('lost', `${call.trigger} for ${call.hash} has not arrived`);
      call.isSettled = call.senders.size > 0;
    }
    if (status?.serin?.notifications)
      this.#complain('pending-at-rest', 'the status still has a record of notifications');
  }

  #followConditions(status: Status, sent: readonly string[] = []): void {
    for (const [trigger, { phase, oncePerHash }] of Object.entries(CONDITIONS)) {
      if (status.phase !== phase) {
        this.#holding.delete(trigger);
        continue;
      }
      const earlier = oncePerHash
        ? this.#calls.find((each) => each.trigger === trigger && each.hash === status.currentPodHash)
        : this.#holding.get(trigger);
      earlier?.texts.add(textOf(status));
      const isOwed = !sent.some((key) => key.startsWith(`${trigger}:[`));
      this.#holding.set(trigger, earlier ?? this.#call(trigger, status, isOwed));
    }
  }

  #call(trigger: string, status: Status, isOwed: boolean): Call {
    const texts = new Set([textOf(status)]);
    const call: Call = { trigger, texts, hash: status.currentPodHash, isOwed, senders: new Set() };
    this.#calls.push(call);
    return call;
  }

  #complain(rule: string, detail: string): void {
    this.complaints.push({ rule, detail });
  }
}

/** Whether a change is only to what is pending or has been sent. No pass over the Rollout has made it. */
export function isOnlyNotifying(before: Rollout, after: Rollout): boolean {
  const [was, is] = [before, after].map(({ metadata, status }) => [
    metadata.annotations?.[NOTIFIED],
    status?.serin?.notifications,
  ]);
  if (was?.every((part, index) => part === is?.[index])) return false;
  const rest = ({ status }: Rollout): Status => ({ ...status, serin: { ...status?.serin, notifications: undefined } });
  return isDeepStrictEqual(rest(before), rest(after));
}

function entriesOf({ metadata }: Rollout): string[] {
  return Object.keys(JSON.parse(metadata.annotations?.[NOTIFIED] ?? '{}'));
}

/** What tells one status from another, whatever the order of its fields. */
function textOf(status: Status): string {
  const { phase, message, currentPodHash, stableRS, currentStepIndex, observedGeneration, abortedAt } = status;
  return JSON.stringify([phase, message, currentPodHash, stableRS, currentStepIndex, observedGeneration, abortedAt]);
}
