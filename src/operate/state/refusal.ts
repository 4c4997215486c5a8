import { describeRef, type Kind, type Ref } from '../../api/kinds.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isLeftToKubernetes } from '../../status/in-place.ts';

/** A request that cannot be carried out. The message names the object and the cause, and the fix where there is one. */
export class Refusal extends Error {
  /** `moved`: the Rollout is no longer where the person saw it. */
  readonly reason: 'missing' | 'not-installed' | 'moved' | 'invalid';

  constructor(reason: Refusal['reason'], message: string) {
    super(message);
    this.name = 'Refusal';
    this.reason = reason;
  }
}

export function missing(ref: Ref): Refusal {
  const where = ref.namespace ? ` in namespace ${JSON.stringify(ref.namespace)}` : '';
  return new Refusal('missing', `There is no ${describeRef(ref)}${where}.`);
}

export function notInstalled({ kind }: Kind): Refusal {
  return new Refusal(
    'not-installed',
    `This cluster has no ${kind} CRD. Install the CRDs with \`serin crds | kubectl apply --server-side -f -\`.`,
  );
}

/** A command would then be stored, and steer nothing. `done` completes "was not …". */
export function mustHavePolicies(rollout: Rollout, ref: Ref, done: string): void {
  if (!isLeftToKubernetes(rollout)) return;
  const cause = "Serin's admission policies are not in force, so Kubernetes updates its Deployment by itself";
  throw new Refusal('invalid', `${describeRef(ref)} was not ${done}: ${cause}. \`serin why\` says what to do.`);
}
