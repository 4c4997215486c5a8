// What a route's Gateways say of it: https://gateway-api.sigs.k8s.io/reference/spec/#routeconditiontype
import { z } from 'zod';
import type { KubeObject } from '../../../api/objects.ts';
import {
  type Condition,
  conditions,
  describeCondition,
  isCurrent,
  rejected,
  statusReader,
  type Verdict,
} from '../../rejection.ts';

const parent = z.object({
  parentRef: z.object({ kind: z.string().optional(), name: z.string() }).optional(),
  controllerName: z.string().optional(),
  conditions,
});
const readStatus = statusReader(z.object({ parents: z.array(parent) }));

type Parent = z.infer<typeof parent>;

export function parentsOf(route: KubeObject): Parent[] {
  return readStatus(route)?.parents ?? [];
}

/**
 * One Gateway that has seen the route as it stands confirms it, since a Gateway that is gone leaves its entry. One that
 * has seen it and turned it down outweighs the others. `diverts` is whether any request is to bypass the stable backend.
 */
export function verdictOn(route: KubeObject, diverts: boolean): Verdict {
  const parents = parentsOf(route);
  const isDated = ({ observedGeneration }: Condition): boolean => observedGeneration !== undefined;
  const hasSeen = ({ conditions }: Parent): boolean =>
    conditions.some((each) => isDated(each) && isCurrent(each, route));
  const seen = parents.filter(hasSeen);
  const current = (seen.length > 0 ? seen : parents).flatMap(({ parentRef, conditions }) =>
    conditions.filter((each) => isCurrent(each, route)).map((condition) => ({ parentRef, condition })),
  );
  const refusal =
    current.find(({ condition }) => isNotInForce(condition)) ??
    current.find(({ condition }) => diverts && isPartlyInForce(condition));
  if (refusal) {
    const { parentRef, condition } = refusal;
    const who = parentRef ? `${parentRef.kind ?? 'Gateway'} ${JSON.stringify(parentRef.name)}` : 'a Gateway';
    return rejected(`${who} reports ${describeCondition(condition)}`);
  }
  if (!parents.some(({ conditions }) => conditions.some(isDated))) return {};
  const isPending = ({ type, status }: Condition): boolean => type === 'Accepted' && status === 'Unknown';
  return { confirmed: seen.some(({ conditions }) => !conditions.some(isPending)) };
}

/** The Gateway serves nothing of the route, or an earlier state of it. */
function isNotInForce({ type, status, message = '' }: Condition): boolean {
  if (type === 'PartiallyInvalid') return status === 'True' && !message.startsWith('Dropped Rule');
  return type === 'Accepted' && status === 'False';
}

/**
 * The weights hold, but some backend's share fails or some rule is dropped, and the status has no field that says which.
 * It may be the canary's, so this confirms no step. Nothing reaches a canary without weight, so it holds up no retreat.
 */
function isPartlyInForce({ type, status }: Condition): boolean {
  return (type === 'ResolvedRefs' && status === 'False') || (type === 'PartiallyInvalid' && status === 'True');
}
