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
      'Prints a Rollout to start from, which releases a Deployment, StatefulSet or DaemonSet in place. It changes nothing.',
    )
    .argument('<workload>', 'deployment/NAME, statefulset/NAME or daemonset/NAME');
  onCluster(adopt, terminal, async () => (await load()).adopt);

  const eject = program
    .command('eject')
    .summary('hand a workload back to Kubernetes, and remove its Rollout')
    .description(
      'Hands a workload back to Kubernetes, and removes its Rollout and serin.dev/canary. ' +
        'It refuses while that would release a template that has not been promoted.',
    )
    .argument('<rollout>')
    .option('-t, --timeout <duration>', 'how long to wait; default: 1m in place, and otherwise 10m', parseDuration);
  onCluster(eject, terminal, async () => (await load()).eject);
}
