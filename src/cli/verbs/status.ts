import { ROLLOUT } from '../../api/kinds.ts';
import { type Reader, readRolloutAlone } from '../../operate/read.ts';
import { workloadIn } from '../../operate/state/objects.ts';
import { type RolloutSummary, summaryOf } from '../../operate/view/summary.ts';
import { printable } from '../terminal/text.ts';
import type { Session } from './session.ts';

/** Scripts read these lines, so they are those of `kubectl argo rollouts status`, and never coloured. */
export async function status(session: Session, name: string, { timeout }: { timeout?: number }): Promise<void> {
  const { watch } = session.flags;
  const read = async (reader: Reader): Promise<RolloutSummary> => {
    const objects = await readRolloutAlone(reader, session.ref(ROLLOUT, name));
    return summaryOf(objects.subject, workloadIn(objects));
  };
  let last: string | undefined;
  for await (const summary of session.results(read, { timeoutMs: timeout })) {
    const { phase, message } = summary;
    const line = message && (watch || phase !== 'Degraded') ? `${phase} - ${message}` : phase;
    if (line !== last) session.print(summary, () => [printable(line)]);
    last = line;
    if (phase === 'Degraded') throw new Error(`The rollout is in a degraded state with message: ${message}`);
    if (phase === 'Healthy' || !watch) return;
  }
  if (last === undefined) throw new Error('The cluster had not answered when the wait ended.');
  const cause = session.interrupted ? 'was interrupted' : 'exceeded timeout';
  throw new Error(`Rollout status watch ${cause}. \`serin why\` says what it is waiting for.`);
}
