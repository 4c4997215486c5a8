// Measures the controller at fleet scale, beside Argo Rollouts' if given one. Usage: npm run bench -- --help
import { execFileSync, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { ISOLATED, whyNoIsolation } from '../../test/peer/isolation.ts';
import { binary } from '../../test/rig/binaries.ts';
import { churn } from './churn.ts';
import { compare } from './compare.ts';
import { type Contender, peer, serin } from './contenders.ts';
import { OLDEST_NODE } from './image.ts';
import { type Options, parseOptions } from './options.ts';
import { shards } from './shards.ts';
import { takeover } from './takeover.ts';

/** Runs this command again in a network namespace that has only loopback, and returns its exit code. */
async function runIsolated(): Promise<number> {
  const reason = whyNoIsolation();
  if (reason) throw new Error(`Argo Rollouts runs only in a network namespace of its own. ${reason}`);
  // Nothing can be downloaded from in there.
  for (const program of ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'] as const)
    await binary(program);
  const [command, ...args] = [...ISOLATED, process.execPath, '--import', 'tsx', ...process.argv.slice(1)];
  const env = { ...process.env, SERIN_BENCH_ISOLATED: '1' };
  return spawnSync(command as string, args, { stdio: 'inherit', env }).status ?? 1;
}

function serinFor({ serin: main, nodeFlags = [], profile }: Options): Contender {
  if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
    throw new Error(`the image's flags would mislead on Node ${process.version}; use Node ${OLDEST_NODE} or later`);
  }
  if (!main) execFileSync('npm', ['run', '-s', 'build:command'], { stdio: 'inherit' });
  const profiling = profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`] : [];
  return serin(main ?? resolve('dist/cli/main.js'), [...nodeFlags, ...profiling]);
}

function contendersFor(options: Options): Contender[] {
  return [
    ...(options.peer && options.only !== 'serin' ? [peer(options.peer, options.peerCrds)] : []),
    ...(options.only !== 'peer' ? [serinFor(options)] : []),
  ];
}

const options = parseOptions();
if (options.peer && !process.env.SERIN_BENCH_ISOLATED) process.exitCode = await runIsolated();
else if (options.churn) await churn(serinFor(options), options);
else if (options.takeover) await takeover(serinFor(options), options);
else if (options.shards) await shards(serinFor(options), options, options.shards);
else await compare(contendersFor(options), options);
