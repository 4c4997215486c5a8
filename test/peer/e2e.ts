// Runs Argo Rollouts' end-to-end suite against Serin. docs/contributing/testing.md says how.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { binary } from '../rig/binaries.ts';
import { ISOLATED, whyNoIsolation } from './isolation.ts';

if (process.env.SERIN_PEER_E2E && process.env.SERIN_PEER_CHECKOUT) {
  const obstacle = whyNoIsolation();
  if (obstacle) throw new Error(obstacle);
  // Nothing can be downloaded from inside.
  for (const program of ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'] as const)
    await binary(program);
  const inside = fileURLToPath(new URL('e2e-inside.ts', import.meta.url));
  const [command, ...args] = [...ISOLATED, process.execPath, ...process.execArgv, inside, ...process.argv.slice(2)];
  process.exitCode = spawnSync(command as string, args, { stdio: 'inherit' }).status ?? 1;
} else {
  console.log("Skipped. Set SERIN_PEER_E2E to Argo Rollouts' test binary, and SERIN_PEER_CHECKOUT to its source.");
}
