// Prepares the fleet for each controller, gives them their rounds in turn, and prints the result.
import { mkdirSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { Sandbox } from '../../test/rig/sandbox.ts';
import { type Contender, LIMITED } from './contenders.ts';
import { fleetOf, type Options } from './options.ts';
import { prepared, refresh } from './prepare.ts';
import { figuresTable, hardware, requestsTable } from './report.ts';
import { type Round, runRound } from './round.ts';

export async function compare(contenders: Contender[], options: Options): Promise<void> {
  const [fleet, { quietSeconds }] = [fleetOf(options), options];
  const setting = { hardware: hardware(), load: loadavg()[0], fleet, quietSeconds };
  const columns = contenders.map((contender) => ({ ...contender, rounds: [] as Round[] }));
  const scratch = new Sandbox();
  const keep = options.keep ?? scratch.folder;
  try {
    mkdirSync(keep, { recursive: true });
    for (const contender of contenders) {
      const saved = await prepared(contender, fleet, keep);
      if (options.refresh) await refresh(contender, saved);
    }
    for (let round = 1; round <= options.rounds; round++) {
      for (const contender of columns) {
        const [label, saved] = [`${contender.name}, round ${round}`, await prepared(contender, fleet, keep)];
        contender.rounds.push(await runRound({ label, contender, fleet, saved, quietSeconds }));
        // After every round, so that a failure loses none before it.
        if (options.json) writeFileSync(options.json, JSON.stringify({ ...setting, controllers: columns }, null, 2));
      }
    }
  } finally {
    await scratch.close();
  }
  if (options.rounds === 0) return;
  console.log(
    `${setting.hardware}, load ${setting.load} at the start.\n${describe(options)}\n\n${figuresTable(columns)}`,
  );
  if (options.requests) console.log(`\n${requestsTable(columns)}`);
}

function describe({ fleet, rollouts, namespaces, replicasAtRest, rounds, quietSeconds, ...options }: Options): string {
  return [
    `Fleet: ${fleet}. Rollouts: ${rollouts}. Namespaces: ${namespaces}. Replicas at rest: ${replicasAtRest}. Old ReplicaSets: ${options.oldReplicaSets}.`,
    `Rounds: ${rounds}, as median (least to most). Limit: ${LIMITED.join(' ')}. After the restart: ${quietSeconds} s.`,
    fleet === 'routed' && 'Serin runs with --settle-seconds=0, since Argo Rollouts has no such wait.',
    options.peer && !options.peerCrds && "Argo Rollouts runs on Serin's CRDs; --peer-crds gives it its own.",
    options.profile && 'Serin is being profiled, which costs it CPU and memory.',
  ]
    .filter(Boolean)
    .join('\n');
}
