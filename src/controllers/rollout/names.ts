// Whether the API server has verified the names in a Rollout's status. It has if the admission policy for that is in force when
// a name is first seen, which a dry run shows. An earlier answer would not do, since the policy may have been removed since.

import type { Ref } from '../../api/kinds.ts';
import { PROBE } from '../../api/labels.ts';
import type { Rollout } from '../../api/rollout.ts';
import { withinTimeLimit } from '../../cluster/clock.ts';
import type { Admission } from '../../core/model/snapshot.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { isAborted } from '../../runtime/scheduler/priority.ts';
import { admissionOf } from './admission.ts';

/** An abort matters more than the name that goes on record for it. */
const PATIENCE_IN_ABORT_MS = 1000;
const RETRY_MS = 2000;
const RETRY_WHILE_MISSING_MS = 10_000;

/** For one Rollout. */
export class NameCheck {
  #last: { answer: Admission; entries: string[]; askAgainAt: number | undefined } | undefined;

  /** Undefined while the status has no names and awaits none. */
  get answer(): Admission | undefined {
    return this.#last?.answer;
  }

  /** Nothing tells the controller when the policy has been installed. */
  get askAgainAt(): number | undefined {
    return this.#last?.askAgainAt;
  }

  /** Whether `ask` must come before a decision on this status. */
  isDue(rollout: Rollout, now: number): boolean {
    const entries = entriesOf(rollout);
    const last = this.#last;
    if (entries && (!last || now >= (last.askAgainAt ?? Number.POSITIVE_INFINITY))) return true;
    if (entries?.some((entry) => !last?.entries.includes(entry))) return true;
    this.#last = last && entries && { ...last, entries };
    return false;
  }

  /** A pass that failed has recorded nothing, so the next one can still get the name for a command. */
  forgetFailure(): void {
    if (typeof this.#last?.answer === 'object') this.#last = undefined;
  }

  async ask(runtime: Runtime, ref: Ref, rollout: Rollout): Promise<void> {
    const dryRun = (): Promise<void> => runtime.cluster.dryRun(ref, { status: { message: PROBE } }, 'status');
    const answer = await admissionOf(
      isAborted(rollout) ? withinTimeLimit(runtime, PATIENCE_IN_ABORT_MS, 'no answer in time', dryRun) : dryRun(),
    );
    const askAgainAt =
      answer === 'in-force'
        ? undefined
        : runtime.clock.now() + (answer === 'missing' ? RETRY_WHILE_MISSING_MS : RETRY_MS);
    this.#last = { answer, entries: entriesOf(rollout) ?? [], askAgainAt };
  }
}

function entriesOf({ metadata, status }: Rollout): string[] | undefined {
  const { requests = [], policy: { grants = [], bindings = [] } = {} } = status?.serin ?? {};
  // A request can be a copy of one that has been verified, so it is new in every version of the Rollout.
  const dated = requests.map((request) => [metadata.resourceVersion, request]);
  const entries = [...dated, ...grants].map((entry) => JSON.stringify(entry));
  const awaitsOne =
    !status?.abort && bindings.some(({ approval, override, freeze }) => approval ?? (override && freeze));
  return entries.length > 0 || awaitsOne ? entries : undefined;
}
