// Plays one scenario on either cluster, then has its whole history judged.
import { describeViolation } from '../../checker/change.ts';
import { Checker } from '../../checker/checker.ts';
import { NAME } from '../../simulation/router-objects.ts';
import type { Facts } from './facts.ts';
import { breachOf } from './invariants.ts';
import { differences, matches, type Pattern, show } from './patterns.ts';
import type { Action, Invariant, Line, Scenario } from './scenario.ts';
import { SETTLE_SECONDS, type Stage } from './stage.ts';
import { type Moment, Timeline } from './timeline.ts';
import { User } from './user.ts';

/** Longer than any default delay, deadline or back-off. */
const REST_SECONDS = 900;
/** Kubernetes keeps times in whole seconds, so a wait that is timed by one can be this much shorter. */
const ROUNDING_MS = 1000;

class Unmet extends Error {}

/** Resolves to all that went wrong, followed by the timeline, or to nothing. */
export async function play(scenario: Scenario, stage: Stage): Promise<string[]> {
  const player = new Player(scenario, stage);
  const unmet = await player.run().then(
    () => [],
    (error) => (error instanceof Unmet ? [error.message] : Promise.reject(error)),
  );
  const failures = [...unmet, ...player.judge(), ...stage.mishaps()];
  return failures.length > 0 ? [...failures, player.timeline.describe()] : [];
}

class Player {
  readonly timeline: Timeline;
  readonly #scenario: Scenario;
  readonly #stage: Stage;
  readonly #user: User;
  readonly #invariants: { invariant: Invariant; from: number }[] = [];
  /** Where the last line ended, and the next begins to look. */
  #cursor = { version: 0, at: 0 };
  #checking: { moments: Moment[]; seen: number; checker: Checker } | undefined;

  constructor(scenario: Scenario, stage: Stage) {
    this.#scenario = scenario;
    this.#stage = stage;
    this.#user = new User(scenario, stage);
    this.timeline = new Timeline(() => stage.changes());
  }

  async run(): Promise<void> {
    const { fresh, without, script } = this.#scenario;
    await this.#user.createObjects(without);
    // Proxies take a while to learn of the objects.
    if (fresh && this.#stage.virtual) await this.#stage.pass(REST_SECONDS);
    if (!fresh) {
      await this.#act({ deploy: 'v1' });
      await this.#follow({ rests: { phase: 'Healthy', stable: 'v1' } });
      if (this.#stage.virtual) await this.#stage.pass(REST_SECONDS);
    }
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

  async #follow(line: Line): Promise<void> {
    if (typeof line === 'string') return this.#act(line);
    if ('always' in line || 'never' in line) {
      this.#invariants.push({ invariant: line, from: this.#cursor.version });
      return;
    }
    if (!('expect' in line || 'rests' in line || 'stays' in line)) return this.#act(line);
    const failure = await ('expect' in line
      ? this.#expect(line.expect, line)
      : 'rests' in line
        ? this.#reachRest(line.rests)
        : this.#stay(line.stays, line.for));
    if (failure) throw new Unmet(`Line ${this.#scenario.script.indexOf(line) + 1}, ${show(line)}: ${failure}`);
  }

  async #act(action: Action): Promise<void> {
    const at = this.#stage.clock.now();
    await this.#user.act(action);
    const { version } = this.#user;
    await this.#stage.until(() => version === 0 || this.timeline.moments.some((moment) => moment.version === version));
    this.#cursor = { version: Math.max(version, this.#cursor.version), at };
  }

  async #expect(pattern: Pattern<Facts>, { after = 0, within = Number.POSITIVE_INFINITY }): Promise<string> {
    const { pace, toleranceMs, virtual } = this.#stage;
    const { version, at } = this.#cursor;
    const first = () => this.timeline.since(version).find(({ facts }) => facts?.observed && matches(facts, pattern));
    if (!(await this.#stage.until(() => first() !== undefined))) return this.#gaps(pattern).join('; ') || 'timed out';
    this.#moveTo(first() as Moment);
    const ms = this.#cursor.at - at;
    const early = ms < after * pace * 1000 - ROUNDING_MS - toleranceMs;
    return early || (virtual && ms > within * 1000) ? `it took ${ms / 1000 / pace}s` : '';
  }

  async #reachRest(pattern: Pattern<Facts>): Promise<string> {
    if (!(await this.#stage.until(() => this.#unrest(pattern).length === 0))) return this.#unrest(pattern).join('; ');
    this.#moveTo(this.timeline.latest as Moment);
    return '';
  }

  async #stay(pattern: Pattern<Facts>, seconds: number): Promise<string> {
    await this.#stage.pass(seconds);
    const breach = breachOf({ always: pattern }, this.timeline.since(this.#cursor.version));
    this.#cursor = { version: this.timeline.latest?.version ?? 0, at: this.#stage.clock.now() };
    return breach?.detail ?? '';
  }

  /** However a script ends, Serin falls silent. Where it ends at rest, that is where it stays. */
  async #rest(last: Line | undefined): Promise<void> {
    await this.#stage.pass(REST_SECONDS);
    const { length } = this.timeline.moments;
    await this.#stage.pass(REST_SECONDS);
    const write = this.timeline.moments.slice(length).find(({ change }) => change.bySerin);
    if (write) throw new Unmet(`Long after the script ended, Serin wrote a ${write.kind}`);
    const gaps = typeof last === 'object' && 'rests' in last ? this.#unrest(last.rests) : [];
    if (gaps.length > 0) throw new Unmet(`Long after the script ended, ${gaps.join('; ')}`);
  }

  #moveTo({ version, change }: Moment): void {
    this.#cursor = { version, at: Math.max(change.at, this.#cursor.at) };
  }

  #gaps(pattern: Pattern<Facts>): string[] {
    const facts = this.timeline.latest?.facts;
    return [...differences(facts, { observed: true }), ...differences(facts, pattern)];
  }

  #unrest(pattern: Pattern<Facts>): string[] {
    const facts = this.timeline.latest?.facts;
    const gaps = [...this.#gaps(pattern), ...differences(facts, { running: facts?.pods, available: facts?.pods })];
    return gaps.length > 0 ? gaps : this.#checker().gaps(this.#stage.clock.now()).map(describeViolation);
  }

  /** Having seen every moment. It starts again when the timeline does. */
  #checker(): Checker {
    const { pace, toleranceMs, staleMs } = this.#stage;
    const { moments } = this.timeline;
    if (this.#checking?.moments !== moments) {
      const checker = new Checker({ name: NAME, settleSeconds: SETTLE_SECONDS * pace, toleranceMs, staleMs });
      this.#checking = { moments, seen: 0, checker };
    }
    const { seen, checker } = this.#checking;
    for (const { change } of moments.slice(seen)) checker.observe(change);
    this.#checking.seen = moments.length;
    return checker;
  }
}
