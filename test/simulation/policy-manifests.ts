// RolloutPolicies as a platform team writes them, and the people whom they name.
import { type Ref, ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { diff } from '../../src/api/merge-patch.ts';
import type { Freeze, Policy } from '../checker/policies/spec.ts';
import type { PolicyPlan } from './case.ts';
import { asJson, BOUND_LABELS } from './manifests.ts';
import { NAMESPACE } from './router-objects.ts';
import type { World } from './world.ts';

/** Each user's groups. */
export const USERS: Record<string, string[]> = {
  ana: ['release'],
  ben: ['release', 'security'],
  cai: ['security'],
  dee: ['on-call'],
  eve: ['developers'],
};

/** The controller's namespace. */
const HOME = 'default';
const MINUTE_MS = 60_000;
/** It has no daylight saving, and is not a whole number of hours from UTC. */
const ZONE = { name: 'Asia/Kolkata', aheadMs: 330 * MINUTE_MS };
const STRATEGY_REF: Ref = { kind: ROLLOUT_POLICY, namespace: NAMESPACE, name: 'default-strategy' };

export function policyRef(nth: number): Ref {
  return { kind: ROLLOUT_POLICY, namespace: nth === 2 ? HOME : NAMESPACE, name: `policy-${nth}` };
}

/** Also says how long it is until its last freeze has ended. */
export function policySpecOf(nth: number, plan: PolicyPlan, now: number): { spec: Policy['spec']; lastsMs: number } {
  const { approval, override, selects, flaw } = plan;
  const { freeze, endsAt = now } = plan.freeze ? freezeOf(plan.freeze, now) : {};
  const labels = selects === 'label' ? BOUND_LABELS : selects === 'other-label' ? { tier: 'test' } : undefined;
  const name = selects === 'other-namespace' ? 'elsewhere' : NAMESPACE;
  const spec: Policy['spec'] = {
    selector: labels && { matchLabels: labels },
    namespaceSelector: nth === 2 ? { matchLabels: { 'kubernetes.io/metadata.name': name } } : undefined,
    freezes: freeze && [freeze],
    approval: approval && { groups: [approval.group], count: approval.count, aboveWeight: approval.aboveWeight },
    override: override ? { groups: ['on-call'] } : undefined,
  };
  if (flaw === 'count') spec.approval = { groups: ['release'], count: 0 };
  if (flaw === 'schedule') spec.freezes = [{ reason: 'Weekend', schedule: 'every Friday', duration: '64h' }];
  if (flaw === 'selector') spec.selector = { matchExpressions: [{ key: 'tier', operator: 'In', values: [] }] };
  return { spec: asJson(spec), lastsMs: endsAt - now };
}

function freezeOf(plan: NonNullable<PolicyPlan['freeze']>, now: number): { freeze?: Freeze; endsAt?: number } {
  const { how, inMs, forMs, twice, zoned } = plan;
  const reason = how;
  if (how === 'emergency') return { freeze: { reason } };
  const [from, until] = [now + inMs, now + inMs + forMs].map((time) => new Date(time).toISOString());
  if (how === 'one-off')
    return { freeze: { reason, from: inMs > 0 ? from : undefined, until }, endsAt: now + inMs + forMs };

  // With no delay it is the start of this minute, so the freeze may have begun. It comes again only the next day.
  const start = (inMs > 0 ? Math.ceil : Math.floor)((now + inMs) / MINUTE_MS) * MINUTE_MS;
  const shown = new Date(start + (zoned ? ZONE.aheadMs : 0));
  const delays = twice && shown.getUTCMinutes() < 58 ? [0, 2] : [0];
  const schedule = `${delays.map((delay) => shown.getUTCMinutes() + delay).join()} ${shown.getUTCHours()} * * *`;
  const seconds = Math.ceil(forMs / 1000);
  return {
    freeze: { reason, schedule, duration: `${seconds}s`, timeZone: zoned ? ZONE.name : undefined },
    endsAt: Math.max(now, start + Math.max(...delays) * MINUTE_MS + seconds * 1000),
  };
}

/** With no spec it is deleted. */
export function applyPolicy({ cluster: { store } }: World, ref: Ref, spec: Policy['spec'] | undefined): void {
  const { kind, namespace, name } = ref;
  const live = store.get<Policy>(ref);
  if (live && spec) store.patch(ref, { spec: diff(live.spec, spec) });
  else if (live) store.delete(ref);
  else if (spec)
    store.create(kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { namespace, name }, spec });
}

/** The policy that gives the Deployment its steps, as the setup has it now. */
export function applyStrategyPolicy(world: World): void {
  const { steps, inPlace } = world.setup;
  const canary = { steps: inPlace?.malformed ? [{ setWeight: -1 }] : steps };
  applyPolicy(world, STRATEGY_REF, inPlace?.withdrawn ? undefined : asJson({ strategy: { canary } }));
}
