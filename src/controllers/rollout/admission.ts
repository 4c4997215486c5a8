// Whether the admission policies are in force. That they exist proves little: a binding may leave a namespace out, and the API
// server may have the plugin switched off. So each policy also denies a dry run with one annotation, and Serin sends that.

import { IN_PLACE_KINDS, type Ref } from '../../api/kinds.ts';
import { PROBE } from '../../api/labels.ts';
import { hasStatus } from '../../cluster/port.ts';
import type { Admission } from '../../core/model/snapshot.ts';
import { messageOf } from '../../runtime/log.ts';
import type { Runtime } from '../../runtime/runtime.ts';

const UNKNOWN: Admission = {};
const INTERVAL_MS = 60_000;
/** Until they are known to be in force. */
const RETRY_MS = 2000;
const RETRY_WHILE_MISSING_MS = 10_000;
/** Without them Kubernetes undoes each write at once, and the two would fight until the minute was over. */
const WRITES_BETWEEN_CHECKS = 30;

interface Asker {
  probes: readonly Ref[];
  wake(): void;
}

interface Namespace {
  askers: Map<string, Asker>;
  policies: Admission;
  /** The last answer alone. An API server takes a moment to load a new policy, so they count as missing after two. */
  answer: Admission;
  /** Passes that have written a ReplicaSet since the last check began. */
  writes: number;
  /** Undefined while a check is under way. */
  cancel?: (() => void) | undefined;
}

/** Asks once for each namespace that has a Rollout in place, outside the passes. */
export class AdmissionChecks {
  readonly #runtime: Runtime;
  readonly #namespaces = new Map<string, Namespace>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  in(namespace: string): Admission {
    return this.#namespaces.get(namespace)?.policies ?? UNKNOWN;
  }

  /** With no probes, the Rollout has stopped asking. */
  follow({ namespace, name }: Ref, probes: readonly Ref[] | undefined, wake: () => void): void {
    const known = this.#namespaces.get(namespace);
    if (probes) {
      const entry = known ?? { askers: new Map(), policies: UNKNOWN, answer: UNKNOWN, writes: 0 };
      entry.askers.set(name, { probes, wake });
      this.#namespaces.set(namespace, entry);
      if (!known) void this.#check(namespace, entry);
    } else if (known?.askers.delete(name) && known.askers.size === 0) {
      known.cancel?.();
      this.#namespaces.delete(namespace);
    }
  }

  noteWrite(namespace: string): void {
    const entry = this.#namespaces.get(namespace);
    if (entry?.cancel && ++entry.writes >= WRITES_BETWEEN_CHECKS && entry.answer === 'in-force')
      void this.#check(namespace, entry);
  }

  async #check(namespace: string, entry: Namespace): Promise<void> {
    const { clock, signal, log } = this.#runtime;
    entry.cancel?.();
    Object.assign(entry, { cancel: undefined, writes: 0 });
    const [name, asker] = [...entry.askers][0] as [string, Asker];
    // The next check uses another's objects, in case it is these that cannot be written.
    entry.askers.delete(name);
    entry.askers.set(name, asker);
    const answers = await Promise.all(asker.probes.map((ref) => this.#probe(ref)));
    if (signal.aborted || this.#namespaces.get(namespace) !== entry) return;

    const answer = answers.includes('missing')
      ? 'missing'
      : (answers.find((each) => each !== 'in-force') ?? 'in-force');
    const isSettled = answer === 'in-force' || (answer === 'missing' && entry.answer === 'missing');
    const policies = isSettled || (typeof answer === 'object' && entry.policies === UNKNOWN) ? answer : entry.policies;
    if (policies !== entry.policies) for (const { wake } of entry.askers.values()) wake();
    if (policies !== entry.policies && policies === 'missing')
      log.warn({ namespace }, 'admission policies not in force');
    const failsAgain = answer !== 'in-force' && entry.answer !== UNKNOWN && entry.answer !== 'in-force';
    Object.assign(entry, { policies, answer });
    const waitMs = answer === 'in-force' ? INTERVAL_MS : failsAgain ? RETRY_WHILE_MISSING_MS : RETRY_MS;
    entry.cancel = clock.after(waitMs, () => void this.#check(namespace, entry));
  }

  #probe(ref: Ref): Promise<Admission> {
    const subresource = IN_PLACE_KINDS.includes(ref.kind) ? 'status' : undefined;
    return admissionOf(this.#runtime.cluster.dryRun(ref, { metadata: { annotations: { [PROBE]: '' } } }, subresource));
  }
}

/** What the answer to a dry run shows, if a policy that is in force would deny that. */
export async function admissionOf(dryRun: Promise<void>): Promise<Admission> {
  try {
    await dryRun;
    return 'missing';
  } catch (error) {
    return hasStatus(error, 403, 422) && error.message.includes(PROBE) ? 'in-force' : { cause: messageOf(error) };
  }
}
