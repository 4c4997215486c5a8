import { createHash } from 'node:crypto';
import { memoise } from '../../api/memoise.ts';
import type { KubeObject } from '../../api/objects.ts';
import { reasonOf } from '../../api/plugin-values.ts';
import { sleep } from '../../cluster/clock.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Callee } from '../../runtime/threads/calls.ts';
import { despiteOthers } from '../../runtime/threads/ended.ts';
import { Recent } from '../../runtime/threads/recent.ts';
import { Unanswered } from '../../runtime/unanswered.ts';
import type { Answering, Answers, Question, Reply } from './answering.ts';

const CHARACTERS_KEPT = 4 * 1024 * 1024;
/** A pass needs all of its answers at once, however large they are. */
const FEWEST_KEPT = 32;
/** For an entry's key and its place in the map. */
const OVERHEAD = 200;
const FAILURE_KEPT_MS = 60_000;

/** Asks one router plugin's thread, and keeps the latest answers. A router is pure, so an answer never goes stale. */
export class RouterAnswers {
  readonly #runtime: Runtime;
  readonly #thread: Callee<Answering>;
  readonly #onForgiven: (rollout: KubeObject) => void;
  readonly #replies = new Recent<string, string>(CHARACTERS_KEPT, ({ length }) =>
    Math.min(length + OVERHEAD, CHARACTERS_KEPT / FEWEST_KEPT),
  );
  readonly #open = new Map<string, Promise<void>>();
  /** Why the thread gave no reply. That may pass, so it is forgotten after a while, and `onForgiven` is told. */
  readonly #failures = new Map<string, string>();

  constructor(runtime: Runtime, thread: Callee<Answering>, onForgiven: (rollout: KubeObject) => void) {
    this.#runtime = runtime;
    this.#thread = thread;
    this.#onForgiven = onForgiven;
  }

  /** Throws Unanswered until there is a reply or a failure. */
  to<Q extends Question>(question: Q): Reply<Answers[Q['about']]> | { failure: string } {
    const key = keyOf(question, digestOf);
    const reply = this.#replies.get(key);
    if (reply !== undefined) return JSON.parse(reply);
    const failure = this.#failures.size > 0 ? this.#failures.get(keyOf(question, specDigestOf)) : undefined;
    if (failure !== undefined) return { failure };
    // A stopped controller's questions are refused at once, so asking again would never let go of the event loop.
    this.#runtime.signal.throwIfAborted();
    const answered = this.#open.get(key) ?? this.#ask(key, question).finally(() => this.#open.delete(key));
    this.#open.set(key, answered);
    throw new Unanswered(answered);
  }

  async #ask(key: string, question: Question): Promise<void> {
    const { cluster, signal } = this.#runtime;
    const { namespace = '', name } = question.routing.rollout.metadata;
    const caller = { namespace, name, cluster, signal };
    try {
      this.#replies.set(key, await despiteOthers(() => this.#thread.call('answer', question, caller)));
    } catch (error) {
      // A controller's own end is no fault of the plugin's, and must not be saved as one.
      if (!signal.aborted) void this.#keepFailure(question, reasonOf(error));
    }
  }

  /** Its key leaves out the Rollout's status, or saving the failure there would make a new question and another stall. */
  async #keepFailure(question: Question, failure: string): Promise<void> {
    const { clock, signal } = this.#runtime;
    const key = keyOf(question, specDigestOf);
    this.#failures.set(key, failure);
    await sleep(clock, FAILURE_KEPT_MS, signal);
    this.#failures.delete(key);
    this.#onForgiven(question.routing.rollout);
  }
}

const hashOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('base64');
const digestOf = memoise((object: KubeObject) => hashOf(object));
const specDigestOf = memoise(({ metadata: { namespace, name }, spec }: KubeObject) => hashOf([namespace, name, spec]));

function keyOf({ routing, objects, ...rest }: Question, ofRollout: (rollout: KubeObject) => string): string {
  const digests = objects?.map(({ ref, object }) => [ref, object && digestOf(object)]);
  return hashOf([rest, { ...routing, rollout: ofRollout(routing.rollout) }, digests]);
}
