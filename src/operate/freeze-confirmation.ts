// Only a controller knows which namespace is its own. It names each policy in the status of the Rollouts that this binds, also at
// rest, which shows whether a freeze has taken effect.

import { ROLLOUT } from '../api/kinds.ts';
import { describePolicy } from '../api/policy-words.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Clock, sleep } from '../cluster/clock.ts';
import type { Cluster } from '../cluster/port.ts';
import { policyRecordIn } from '../status/policy.ts';
import { type FreezeScope, freezeRef } from './freeze.ts';
import { readAll, unlessForbidden } from './read.ts';
import { Refusal } from './state/refusal.ts';

const PATIENCE_MS = 10_000;
const POLL_MS = 500;

/** Gives a note if it cannot be told. Rejects if a freeze of all namespaces is not in force, since it may be in the wrong one. */
export async function confirmFreeze(cluster: Cluster, scope: FreezeScope, clock: Clock): Promise<string | undefined> {
  const { namespace, everywhere } = scope;
  const ref = freezeRef(scope);
  const name = `${namespace}/${ref.name}`;
  const proviso = everywhere ? `; it works only if the controller runs in namespace "${namespace}"` : '';
  for (const end = clock.now() + PATIENCE_MS; ; await sleep(clock, POLL_MS)) {
    const rollouts = await readAll<Rollout>(cluster, ROLLOUT, everywhere ? {} : { namespace }).catch(unlessForbidden);
    if (!rollouts) return `you may not list the Rollouts, so it is not confirmed that the freeze binds them${proviso}`;
    if (rollouts.length === 0) return `there is no Rollout for it to bind yet${proviso}`;
    const bindings = rollouts.flatMap((each) => policyRecordIn(each).bindings?.find((one) => one.name === name) ?? []);
    if (bindings.some(({ problem }) => !problem)) return undefined;
    const misplaced = bindings.find(({ problem }) => problem?.startsWith('spec.namespaceSelector'))?.problem;
    if (everywhere && misplaced) {
      // It would go on holding that one namespace, as any invalid policy does.
      await cluster.delete(ref).catch(unlessForbidden);
      throw new Refusal(
        'invalid',
        `Nothing was frozen: "${namespace}" is not the controller's namespace (${misplaced}). Name that with --controller-namespace.`,
      );
    }
    if (clock.now() < end) continue;
    if (!everywhere)
      return "no Rollout shows the freeze yet; check that Serin's controller is running for this namespace";
    throw new Refusal(
      'invalid',
      `${describePolicy(name)} was written, but binds no Rollout after ${PATIENCE_MS / 1000} seconds, so nothing is known to be frozen. ` +
        `Check that Serin's controller is running in namespace "${namespace}". If it runs in another, freeze with that as ` +
        `--controller-namespace, and remove this one with \`serin unfreeze -A --controller-namespace ${namespace}\`.`,
    );
  }
}
