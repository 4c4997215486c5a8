// Follows a script on either cluster, then has its whole history judged.
import { type Breach, type Change, describeViolation, type Violation } from '../../checker/change.ts';
import { breachOf } from './invariants.ts';
import { differences, matches, type Pattern, show } from './patterns.ts';
import type { Expectation, Invariant } from './scenario.ts';
import type { Stage } from './stage.ts';
import { type Moment, type Reader, Timeline } from './timeline.ts';

interface PromiseChecker {
  observe(change: Change): void;
  readonly violations: readonly Violation[];
  /** What its goal still lacks. */
  gaps?(now: number): Breach[];
}

type Step<Action, F> = Action | Expectation<F> | Invariant<F>;

/** A script, with all that depends on the kind of workload that it is about. */
export interface Production<Action, F> extends Reader<F> {
  script: Step<Action, F>[];
  /** Creates the objects that the script begins with. */
  prepare(): Promise<void>;
  /** These bring the first revision to rest. A fresh scenario has none. */
  prologue: Step<Action, F>[];
  user: { readonly version: number; act(action: Action): Promise<unknown> };
  /** What holds once every pod has started or gone. */
  settled(facts: F | undefined): object;
  newChecker(): PromiseChecker;
}

interface Observable {
  observed: boolean;
}

/** Longer than any default delay, deadline or back-off. */
const REST_SECONDS = 900;
/** Kubernetes keeps times in whole seconds, so a wait that is timed by one can be this much shorter. */
const ROUNDING_MS = 1000;

class Unmet extends Error {}

/** Resolves to all that went wrong, followed by the timeline, or to nothing. */
export async function perform<Action extends object | string, F extends Observable>(
  production: Production<Action, F>,
  stage: Stage,
): Promise<string[]> {
  const player = new Player(production, stage);
  const unmet = await player.run().then(
    () => [],
    (error) => (error instanceof Unmet ? [error.message] : Promise.reject(error)),
  );
  const failures = [...unmet, ...player.judge(), ...stage.mishaps()];
  return failures.length > 0 ? [...failures, player.timeline.describe()] : [];
}

class Player<Action extends object | string, F extends Observable> {
  readonly timeline: Timeline<F>;
  readonly #production: Production<Action, F>;
  readonly #stage: Stage;
  readonly #invariants: { invariant: Invariant<F>; from: number }[] = [];
  /** Where the last line ended, and the next begins to look. */
  #cursor = { version: 0, at: 0 };
  #checking: { moments: Moment<F>[]; seen: number; checker: PromiseChecker } | undefined;

  constructor(production: Production<Action, F>, stage: Stage) {
    this.#production = production;
    this.#stage = stage;
    this.timeline = new Timeline(() => stage.changes(), production);
  }

  async run(): Promise<void> {
    const { prologue, script } = this.#production;
    await this.#production.prepare();
    for (const line of prologue) await this.#follow(line);
    // Proxies take a while to learn of the objects.
    if (this.#stage.virtual) await this.#stage.pass(REST_SECONDS);
    this.#stage.begin();
    for (const line of script) await this.#follow(line);
    if (this.#stage.virtual) await this.#rest(script.at(-1));
  }

  judge(): string[] {
    const start = this.timeline.moments[0]?.change.at ?? 0;
    const at = (time: number) => `At ${((time - start) / 1000).toFixed(1)}s`;
    const broken = this.#invariants.flatMap(({ invariant, from }) => {
      const breach = breachOf(invariant, this.timeline.since(from));
      return breach ? [`${at(breach.at)}, ${show(invariant)}: ${breach.detail}`] : [];
    });
    return [...broken, ...this.#checker().violations.map((each) => `${at(each.at)}, ${describeViolation(each)}`)];
  }

  async #follow(line: Step<Action, F>): Promise<void> {
    if (hasKey<Invariant<F>>(line, 'always', 'never')) {
      this.#invariants.push({ invariant: line, from: this.#cursor.version });
      return;
    }
    if (!hasKey<Expectation<F>>(line, 'expect', 'rests', 'stays')) return this.#act(line);
    const failure = await ('expect' in line
      ? this.#expect(line.expect, line)
      : 'rests' in line
        ? this.#reachRest(line.rests)
        : this.#stay(line.stays, line.for));
    if (failure) throw new Unmet(`Line ${this.#production.script.indexOf(line) + 1}, ${show(line)}: ${failure}`);
  }

  async #act(action: Action): Promise<void> {
    const at = this.#stage.clock.now();
    await this.#production.user.act(action);
    const { version } = this.#production.user;
    await this.#stage.until(() => version === 0 || this.timeline.moments.some((moment) => moment.version === version));
    this.#cursor = { version: Math.max(version, this.#cursor.version), at };
  }

  async #expect(pattern: Pattern<F>, { after = 0, within = Number.POSITIVE_INFINITY }): Promise<string> {
    const { pace, toleranceMs, virtual } = this.#stage;
    const { version, at } = this.#cursor;
    const first = () =>
      this.timeline
        .since(version)
        .find(({ facts }) => facts && matches(facts, observed(pattern)) && matches(facts, pattern));
    if (!(await this.#stage.until(() => first() !== undefined))) return this.#gaps(pattern).join('; ') || 'timed out';
    this.#moveTo(first() as Moment<F>);
    const ms = this.#cursor.at - at;
    const early = ms < after * pace * 1000 - ROUNDING_MS - toleranceMs;
    return early || (virtual && ms > within * 1000) ? `it took ${ms / 1000 / pace}s` : '';
  }

  async #reachRest(pattern: Pattern<F>): Promise<string> {
    if (!(await this.#stage.until(() => this.#unrest(pattern).length === 0))) return this.#unrest(pattern).join('; ');
    this.#moveTo(this.timeline.latest as Moment<F>);
    return '';
  }

  async #stay(pattern: Pattern<F>, seconds: number): Promise<string> {
    await this.#stage.pass(seconds);
    const breach = breachOf({ always: pattern }, this.timeline.since(this.#cursor.version));
    this.#cursor = { version: this.timeline.latest?.version ?? 0, at: this.#stage.clock.now() };
    return breach?.detail ?? '';
  }

  /** However a script ends, Serin falls silent. Where it ends at rest, that is where it stays. */
  async #rest(last: Step<Action, F> | undefined): Promise<void> {
    await this.#stage.pass(REST_SECONDS);
    const { length } = this.timeline.moments;
    await this.#stage.pass(REST_SECONDS);
    const write = this.timeline.moments.slice(length).find(({ change }) => change.bySerin);
    if (write) throw new Unmet(`Long after the script ended, Serin wrote a ${write.kind}`);
    const gaps = hasKey<{ rests: Pattern<F> }>(last, 'rests') ? this.#unrest(last.rests) : [];
    if (gaps.length > 0) throw new Unmet(`Long after the script ended, ${gaps.join('; ')}`);
  }

  #moveTo({ version, change }: Moment<F>): void {
    this.#cursor = { version, at: Math.max(change.at, this.#cursor.at) };
  }

  #gaps(pattern: Pattern<F>): string[] {
    const facts = this.timeline.latest?.facts;
    return [...differences(facts, observed(pattern)), ...differences(facts, pattern)];
  }

  #unrest(pattern: Pattern<F>): string[] {
    const facts = this.timeline.latest?.facts;
    const gaps = [...this.#gaps(pattern), ...differences(facts, this.#production.settled(facts))];
    return gaps.length > 0 ? gaps : (this.#checker().gaps?.(this.#stage.clock.now()) ?? []).map(describeViolation);
  }

  /** Having seen every moment. It starts again when the timeline does. */
  #checker(): PromiseChecker {
    const { moments } = this.timeline;
    if (this.#checking?.moments !== moments)
      this.#checking = { moments, seen: 0, checker: this.#production.newChecker() };
    const { seen, checker } = this.#checking;
    for (const { change } of moments.slice(seen)) checker.observe(change);
    this.#checking.seen = moments.length;
    return checker;
  }
}

function hasKey<T>(line: unknown, ...keys: string[]): line is T {
  return typeof line === 'object' && line !== null && keys.some((key) => key in line);
}

/** A check counts only once the status describes the spec, unless its own pattern speaks of that. */
function observed(pattern: unknown): object {
  return hasKey(pattern, 'observed') ? {} : { observed: true };
}
