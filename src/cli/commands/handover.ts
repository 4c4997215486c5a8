import type { Command } from 'commander';
import { parseDuration } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { onCluster } from './verb.ts';

export function addHandover(program: Command, terminal: Terminal): void {
  const load = (): Promise<typeof import('../verbs/handover.ts')> => import('../verbs/handover.ts');

  const adopt = program
    .command('adopt')
    .summary('print a Rollout that releases a workload in place')
    .description(
      'Prints a Rollout to start from, which releases a Deployment, StatefulSet or DaemonSet in place. It changes nothing. ' +
        "The steps are those of the workload's serin.dev/canary annotation or policy, or else `10% 2m, 50% manual`. " +
        'Beside that annotation the Rollout is named NAME-rollout, so that kubectl and Helm can both create it. ' +
        'It refuses the strategies Recreate and OnDelete, a StatefulSet in the middle of an update, and a workload that a hand-written Rollout names.',
    )
    .argument('<workload>');
  onCluster(adopt, terminal, async () => (await load()).adopt);

  const eject = program
    .command('eject')
    .summary('hand a workload back to Kubernetes, and remove its Rollout')
    .description(
      'Hands a workload back to Kubernetes, and removes its Rollout and serin.dev/canary. ' +
        'It refuses while that would release a template or configuration that has not been promoted, ' +
        "and for a Rollout that has its own template or a policy's steps. " +
        'No pod of a workload in place is replaced. ' +
        "A workload that the Rollout has replaced gets the Rollout's replicas before the Rollout's pods go. " +
        'After a timeout or an interrupt, run it again to go on.',
    )
    .argument('<rollout>')
    .option(
      '-t, --timeout <duration>',
      'how long to wait; default: 1m for a workload in place, and otherwise 10m',
      parseDuration,
    );
  onCluster(eject, terminal, async () => (await load()).eject);
}
