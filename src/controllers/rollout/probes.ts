import { refKey } from '../../api/kinds.ts';
import { sleep, withinTimeLimit } from '../../cluster/clock.ts';
import type { Answer, Question } from '../../core/model/snapshot.ts';
import { messageOf } from '../../runtime/log.ts';
import type { Runtime } from '../../runtime/runtime.ts';

/** Answers one type of probe. It must give up when the signal aborts. */
export type Prober = (question: unknown, signal: AbortSignal) => Promise<Answer>;

const TIME_LIMIT_MS = 30_000;
/** The pause before a question that was answered "not yet" is asked again. */
const INTERVAL_MS = 5000;

interface Inquiry {
  /** The object's version when it was asked about. The answer says nothing of any other. */
  version: string | undefined;
  answer?: Answer | undefined;
  open: boolean;
}

/** One Rollout's slow questions, which run outside its passes. */
export class Probes {
  readonly #runtime: Runtime;
  readonly #probers: Record<string, Prober>;
  readonly #wake: () => void;
  readonly #inquiries = new Map<string, Inquiry>();

  constructor(runtime: Runtime, probers: Record<string, Prober>, wake: () => void) {
    this.#runtime = runtime;
    this.#probers = probers;
    this.#wake = wake;
  }

  answer(ref: Question['ref'], version: string | undefined): Answer | undefined {
    const inquiry = this.#inquiries.get(refKey(ref));
    return inquiry && inquiry.version === version ? inquiry.answer : undefined;
  }

  ask({ ref, probe }: Question, version: string | undefined): void {
    if (this.#inquiries.get(refKey(ref))?.open) return;
    const inquiry: Inquiry = { version, answer: this.answer(ref, version), open: true };
    this.#inquiries.set(refKey(ref), inquiry);
    void this.#inquire(probe, inquiry);
  }

  async #inquire(probe: Question['probe'], inquiry: Inquiry): Promise<void> {
    const { clock, signal } = this.#runtime;
    inquiry.answer = await this.#answerTo(probe);
    if (!inquiry.answer.confirmed) {
      this.#wake();
      await sleep(clock, INTERVAL_MS, signal);
    }
    inquiry.open = false;
    this.#wake();
  }

  async #answerTo({ type, question }: Question['probe']): Promise<Answer> {
    try {
      const prober = this.#probers[type];
      if (!prober) throw new Error(`this controller cannot ask a load balancer of type ${type}`);
      const tooLate = `no answer in ${TIME_LIMIT_MS / 1000}s`;
      return await withinTimeLimit(this.#runtime, TIME_LIMIT_MS, tooLate, (signal) => prober(question, signal));
    } catch (error) {
      return { confirmed: false, message: messageOf(error) };
    }
  }
}
