import { isSuccess } from '../../operate/wait/outcome.ts';
import type { Report } from '../../operate/wait/wait.ts';
import { printable } from '../terminal/text.ts';
import type { Session } from './session.ts';

/**
 * What `status` prints of one Rollout. Scripts read standard output, so its lines are those of `kubectl argo rollouts status`,
 * and never coloured. All else goes to standard error.
 */
export class StatusLines {
  readonly #session: Session;
  readonly #prefix: string;
  #line: string | undefined;
  #note: string | undefined;

  constructor(session: Session, prefix: string) {
    this.#session = session;
    this.#prefix = prefix;
  }

  tell({ summary, revision, passed = [], note, ending }: Report): void {
    const session = this.#session;
    for (const { number, count, label, skipped } of passed)
      this.#aside(`step ${number} of ${count} ${skipped ? 'skipped' : 'passed'}: ${label}`);
    if (summary) {
      const { phase, message } = summary;
      const line = message && (session.flags.watch || phase !== 'Degraded') ? `${phase} - ${message}` : phase;
      const hasOtherNews = !session.isText && (ending !== undefined || passed.length > 0);
      const followed = { revision, passed: passed.length > 0 ? passed : undefined, ...ending };
      if (line !== this.#line || hasOtherNews)
        session.print({ ...summary, followed }, () => [printable(this.#prefix + line)]);
      this.#line = line;
    }
    if (note && note !== this.#note) this.#aside(`note: ${note}`);
    this.#note = note;
    if (ending?.detail && isSuccess(ending)) this.#aside(`note: ${ending.detail}`);
  }

  /** For one of several, whose failure should not have to wait for the others' end. */
  fail(message: string): void {
    this.#session.note(`${this.#prefix}error: ${message}`);
  }

  #aside(text: string): void {
    if (this.#session.isText) this.#session.note(this.#prefix + text);
  }
}
