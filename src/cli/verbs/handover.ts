// The verbs that give a workload to Serin, and take it back.
import { IN_PLACE_DEPLOYMENT } from '../../api/kinds.ts';
import { systemClock } from '../../cluster/clock.ts';
import { adoption } from '../../operate/adopt.ts';
import { eject as handBack } from '../../operate/eject/eject.ts';
import { workloadNamed } from '../../operate/target.ts';
import { printable } from '../terminal/text.ts';
import { yamlLines } from '../terminal/yaml.ts';
import type { Session } from './session.ts';

export async function adopt(session: Session, argument: string): Promise<void> {
  const ref = workloadNamed(session.cluster.namespace, argument) ?? session.ref(IN_PLACE_DEPLOYMENT, argument);
  const { rollout, advice } = await adoption(session.cluster, ref);
  session.print(rollout, () => yamlLines(rollout).map(printable));
  for (const each of advice) session.note(`note: ${each}`);
}

export async function eject(session: Session, argument: string, { timeout }: { timeout?: number }): Promise<void> {
  const advice: string[] = [];
  try {
    const { workload, changed } = await handBack(session.cluster, session.cluster.namespace, argument, {
      clock: systemClock,
      timeoutMs: timeout,
      onWait: (what) => session.isText && session.note(`waiting for ${what}`),
      onAdvice: (each) => advice.push(each),
    });
    const { kind, name, namespace } = workload;
    const note = changed ? advice.join(' ') || undefined : 'Serin does not release it';
    const line = `${kind.kind.toLowerCase()} "${name}" ${changed ? 'handed back' : `unchanged: ${note}`}`;
    session.print({ kind: kind.kind, name, namespace, changed, note }, () => [printable(line)]);
  } finally {
    for (const each of advice) session.note(`note: ${each}`);
  }
}
