// The AWS resources behind ALB Ingresses, which an analysis can take as arguments. They are learnt as weights are confirmed.
import type { RolloutStatus } from '../../api/rollout.ts';
import type { ObservedState } from '../model/state.ts';
import type { LiveSplitter } from '../model/traffic.ts';

type Alb = NonNullable<RolloutStatus['alb']>;

/** Empty while what the status has still holds. */
export function albFields(state: ObservedState): Pick<RolloutStatus, 'alb' | 'albs'> {
  const {
    rollout,
    update,
    traffic,
    strategy: { canary },
  } = state;
  const { status = {} } = rollout;
  const before = status.canary?.stablePingPong;
  const hasSwapped = canary.pingPong && before && before !== update.stableSide;
  if (!hasSwapped && !traffic.splitters.some(({ confirmation }) => confirmation?.arns)) return {};
  const albs = traffic.splitters.flatMap((splitter) => {
    const stored = [...(status.albs ?? []), status.alb].find((each) => each?.ingress === splitter.ref.name);
    return learnt(state, splitter) ?? (stored && hasSwapped ? swapped(stored) : stored) ?? [];
  });
  return albs.length > 0 ? { alb: albs[0], albs } : {};
}

function learnt({ traffic: { services } }: ObservedState, { ref, confirmation }: LiveSplitter): Alb | undefined {
  const arns = confirmation?.arns;
  if (!arns) return undefined;
  return {
    ingress: ref.name,
    loadBalancer: resourceAt(arns.loadBalancer),
    canaryTargetGroup: resourceAt(arns.targetGroups[services.canary ?? '']),
    stableTargetGroup: resourceAt(arns.targetGroups[services.stable ?? '']),
  };
}

/** With ping-pong the two groups change roles at each promotion. */
function swapped(alb: Alb): Alb {
  return { ...alb, canaryTargetGroup: alb.stableTargetGroup, stableTargetGroup: alb.canaryTargetGroup };
}

/** An ARN ends in `/NAME/ID`. */
function resourceAt(arn: string | undefined): Alb['loadBalancer'] {
  if (!arn) return undefined;
  const [name = '', id] = arn.split('/').slice(-2);
  return { name, arn, fullName: `${name}/${id}` };
}
