#!/usr/bin/env node
// Each command imports its module when it runs, so that none pays for another's dependencies.
import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { printable } from './text.ts';

const { version, description } = createRequire(import.meta.url)('../../package.json');
const MOST_REPLICAS = 2 ** 31 - 1;

const program = new Command('serin').description(description).version(version);

program
  .command('plan')
  .description('show the pods and traffic at each step of an update, without a cluster')
  .argument('<file...>', 'YAML or JSON manifests; - reads standard input')
  .option('--replicas <n>', 'plan for this many pods instead of spec.replicas', parseReplicas)
  .addOption(new Option('-o, --output <format>', 'how to print the plan').choices(['text', 'json']).default('text'))
  .addOption(new Option('--play', 'watch each update unfold, in 20 seconds at most').conflicts('output'))
  .action(async (files, options) => (await import('./plan.ts')).runPlanCommand(files, options));

program
  .command('crds')
  .description('print the CustomResourceDefinitions, for `kubectl apply -f -`')
  .action(async () => (await import('./crds.ts')).printCrds());

program
  .command('controller')
  .description("run a cluster's Rollouts")
  .option('--kubeconfig <file>', "default: $KUBECONFIG, ~/.kube/config, or the pod's service account")
  .option('--context <name>', "the kubeconfig's context; default: its current one")
  .option('--instance-id <id>', 'run only Rollouts with this controller-instance-id label; default: those with none')
  .option('--settle-seconds <s>', 'how long routers get to follow a change, unless a Rollout says', parseSeconds, 5)
  .option('--aws-verify-target-group', 'ask AWS whether a load balancer has taken each weight', false)
  .addOption(
    new Option('--loglevel <level>', 'the least severe messages to log')
      .choices(['debug', 'info', 'warn', 'error'])
      .default('info'),
  )
  .action(async (options) => (await import('./controller.ts')).runControllerCommand(options));

function parseReplicas(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MOST_REPLICAS) return Number(text);
  throw new InvalidArgumentError(`Use a whole number from 0 to ${MOST_REPLICAS}.`);
}

function parseSeconds(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text) && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Use a number of seconds from 0, such as 5 or 0.5.');
}

function fail(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  process.stderr.write(`error: ${printable(message.replaceAll(/\s*\n\s*/g, ' '))}\n`);
  process.exitCode = 1;
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough.
  if (error.code !== 'EPIPE') fail(error);
  process.exit();
});

await program.parseAsync().catch(fail);
