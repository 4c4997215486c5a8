import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { FLEET_KINDS, type Fleet, OLD_REVISIONS, REPLICAS } from './fleet.ts';

export interface Options extends Omit<Fleet, 'kind'> {
  fleet: Fleet['kind'];
  peer?: string;
  peerCrds?: string;
  serin?: string;
  nodeFlags?: string[];
  only?: 'serin' | 'peer';
  rounds: number;
  quietSeconds: number;
  keep?: string;
  refresh?: boolean;
  json?: string;
  requests?: boolean;
  profile?: string;
  churn?: boolean;
  takeover?: boolean;
  shards?: number;
  runs: number;
}

export function parseOptions(): Options {
  const command = new Command('npm run bench --')
    .description('Measures the controller with a fleet of Rollouts on a real control plane. Linux only.')
    .option('--peer <path>', "Argo Rollouts' controller, to measure in turn with Serin", existing)
    .option('--peer-crds <dir>', "the manifests/crds folder of its source; default: it runs on Serin's", existing)
    .option('--serin <path>', 'the cli/main.js of a built Serin; default: this tree is built', existing)
    .option('--node-flags <flags>', "more flags for Serin's Node", (text) => text.split(' '))
    .addOption(new Option('--only <controller>', 'measure just one').choices(['serin', 'peer']))
    .addOption(
      new Option('--fleet <kind>', 'routed adds NGINX and analysis; in-place has Deployments')
        .choices(FLEET_KINDS)
        .default('basic'),
    )
    .option('--rollouts <n>', 'a tenth are updated, up to 100, and a tenth as many aborted', atLeast(10), 1000)
    .option('--namespaces <n>', 'how many they are spread over', atLeast(1), 50)
    .option('--replicas-at-rest <n>', 'of those that are neither updated nor aborted', atLeast(0), REPLICAS)
    .option('--old-replica-sets <n>', `of each Rollout, up to ${OLD_REVISIONS}`, atLeast(0), OLD_REVISIONS)
    .option('--rounds <n>', 'for each controller; 0 only prepares the fleet', atLeast(0), 3)
    .option('--quiet-seconds <s>', 'how long after the restart its requests are counted', atLeast(1), 60)
    .option('--keep <dir>', 'keep prepared fleets here, and use those that it has', absolute)
    .option('--refresh', 'first let the controller rewrite a kept fleet that an older build prepared')
    .option('--json <file>', "write every round's figures and requests", absolute)
    .option('--requests', 'also print the requests by verb, resource and status code')
    .option('--profile <dir>', "write CPU profiles of Serin's rounds", absolute)
    .addOption(new Option('--churn', "instead, follow Serin's heap as AnalysisRuns come and go").conflicts('peer'))
    .addOption(new Option('--takeover', 'instead, time a standby that takes the Lease').conflicts(['peer', 'churn']))
    .addOption(
      new Option('--shards <n>', 'instead, compare the heaps of so many shards with that of one controller')
        .argParser(atLeast(2))
        .conflicts(['peer', 'churn', 'takeover']),
    )
    .option('--runs <n>', 'how many, for --churn', atLeast(500), 10_000)
    .parse();
  const options = command.opts<Options>();
  if (!options.peer && (options.only === 'peer' || options.peerCrds))
    command.error("error: --only peer and --peer-crds need --peer, the path of Argo Rollouts' controller.");
  if (options.peer && options.fleet === 'in-place')
    command.error('error: Argo Rollouts releases no Deployment in place; leave out --peer.');
  if (options.rollouts < 5 * options.namespaces)
    command.error('error: --rollouts must be at least five times --namespaces.');
  if (options.oldReplicaSets > OLD_REVISIONS) command.error(`error: --old-replica-sets is at most ${OLD_REVISIONS}.`);
  return options;
}

export function fleetOf({ fleet, rollouts, namespaces, replicasAtRest, oldReplicaSets }: Options): Fleet {
  return { kind: fleet, rollouts, namespaces, replicasAtRest, oldReplicaSets };
}

function absolute(path: string): string {
  return resolve(path);
}

function existing(path: string): string {
  if (existsSync(path)) return resolve(path);
  throw new InvalidArgumentError('There is nothing at that path.');
}

function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Use a whole number, at least ${least}.`);
  };
}
