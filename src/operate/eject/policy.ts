// A RolloutPolicy's strategy keeps a Deployment with Serin, so waiting for the controller to let go of it would never end.

import { isGenerated } from '../../api/in-place/rollout.ts';
import { DEPLOYMENT, ROLLOUT_POLICY } from '../../api/kinds.ts';
import { OPT_OUT, POLICY } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { RolloutPolicy } from '../../api/policy.ts';
import { describePolicy } from '../../api/policy-words.ts';
import type { Rollout } from '../../api/rollout.ts';
import { hasStatus } from '../../cluster/port.ts';
import { policyRecordIn } from '../../status/policy.ts';
import type { Reader } from '../read.ts';

/** Why the workload cannot be handed back, if a policy gives it its Rollout, or would once its annotation has gone. */
export async function policyObstacle(
  reader: Reader,
  { kind, metadata }: KubeObject,
  rollouts: Rollout[],
): Promise<string | undefined> {
  const generated = rollouts.find(isGenerated);
  if (!generated || kind !== DEPLOYMENT.kind) return undefined;
  const source = generated.metadata.annotations?.[POLICY];
  const bound = (policyRecordIn(generated).bindings ?? []).flatMap(({ name, problem }) => (problem ? [] : name));
  const label = `\`kubectl label deployment/${metadata.name} ${OPT_OUT}=true -n ${metadata.namespace}\``;
  for (const name of new Set([...(source ? [source] : []), ...bound])) {
    const cause = `${describePolicy(name)} gives it a canary`;
    const policy = await readPolicy(reader, name);
    if (policy === 'denied') {
      if (name !== source) continue;
      return `${cause}. If that has allowOptOut: true, Serin hands it back after ${label}. Otherwise ask the policy's owner`;
    }
    if (!policy?.spec?.strategy) continue;
    if (!policy.spec.allowOptOut)
      return `${cause}, and does not allow the label ${OPT_OUT}. Ask the policy's owner to set allowOptOut: true, or to change its selector`;
    if (metadata.labels?.[OPT_OUT] !== 'true') return `${cause}. Opt out first, with ${label}`;
  }
  return undefined;
}

/** One in the controller's namespace binds people who may not read it. */
async function readPolicy(reader: Reader, fullName: string): Promise<RolloutPolicy | 'denied' | undefined> {
  const [namespace = '', name = ''] = fullName.split('/');
  try {
    return await reader.get<RolloutPolicy>({ kind: ROLLOUT_POLICY, namespace, name });
  } catch (error) {
    if (hasStatus(error, 403)) return 'denied';
    throw error;
  }
}
