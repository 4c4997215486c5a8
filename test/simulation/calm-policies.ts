// In the calm, people end each hold of a policy, and the update must go on with no other event.
import { isDeepStrictEqual } from 'node:util';
import { POD, ROLLOUT_POLICY, refTo } from '../../src/api/kinds.ts';
import { isPolicyGoal, type PolicyGoal } from '../checker/policies/holds.ts';
import { isInvalidPolicy, type Policy } from '../checker/policies/spec.ts';
import { isOnFormerStrategy } from '../checker/promises/strategy.ts';
import { fallQuiet, MOST_NUDGES, QUIET_MS } from './calm.ts';
import type { Controllers } from './controllers.ts';
import { DEPLOYMENT_REF } from './deployment.ts';
import { grant, verifyNames, withdrawStrategy } from './policy-happenings.ts';
import { applyPolicy } from './policy-manifests.ts';
import type { World } from './world.ts';

/** Longer than a controller takes to ask again whether names are verified. */
const NAME_CHECK_MS = 30_000;

/** A controller asks whether names are verified when it starts or sees a new one, so at rest a restart could bring news. */
export function showUnverifiedNames({ cluster }: World, controllers: Controllers): void {
  if (cluster.verifiesNames) return;
  controllers.killAll();
  controllers.start();
}

/** A hold that comes back after what should have ended it fails the run. */
export async function pastPolicies<G extends string>(
  world: World,
  first: G,
  rest: () => Promise<G>,
): Promise<Exclude<G, PolicyGoal>> {
  const ended = new Set<string>();
  let goal = first;
  for (let holds = 0; isPolicyGoal(goal) && !world.failure; holds++) {
    if (ended.has(goal) || holds === MOST_NUDGES) world.fail('promise 13: still-held', `the update is still ${goal}`);
    // A strategy that was kept comes into force with the approval, and its steps then need one of their own.
    if (!isOnFormerStrategy(world.checker.state(world.now)?.rollout ?? { ...world.rollout, status: {} }))
      ended.add(goal);
    world.note(`at rest and ${goal}, so that is ended`);
    await endHold(world, goal);
    goal = await rest();
  }
  return goal as Exclude<G, PolicyGoal>;
}

async function endHold(world: World, goal: PolicyGoal): Promise<void> {
  const { cluster, clock } = world;
  if (goal !== 'frozen' || !cluster.verifiesNames) {
    verifyNames(world, true);
    await clock.advance(NAME_CHECK_MS);
  }
  const approvers = goal === 'unapproved' ? ['ana', 'ben', 'cai'] : [];
  for (const user of approvers) {
    grant(world, { type: 'approve', user, by: 'serin' });
    await clock.advance(NAME_CHECK_MS);
  }
  const holding = cluster.store
    .list<Policy>(ROLLOUT_POLICY)
    .filter((policy) => (goal === 'unusable' ? isInvalidPolicy(policy) : goal === 'frozen' && policy.spec.freezes));
  if (holding.length > 0 && holding.every(({ spec }) => spec.override))
    grant(world, { type: 'override', user: 'dee', by: 'serin' });
  else for (const policy of holding) applyPolicy(world, refTo(ROLLOUT_POLICY, policy), undefined);
}

/** The Rollout has its policy's steps. Deleting that policy hands the Deployment back unless an update is open, and replaces no pod. */
export async function endStrategy(world: World, goal: string): Promise<void> {
  const { cluster, setup } = world;
  const hasSteps = (): boolean => isDeepStrictEqual(world.rollout.spec.strategy?.canary?.steps ?? [], setup.steps);
  const pods = (): string =>
    JSON.stringify([
      world.replicaSets.map(({ spec }) => spec.replicas).filter(Boolean),
      cluster.store.list(POD).map(({ metadata }) => metadata.uid),
    ]);
  if (world.away || !hasSteps()) world.fail('promise 13: strategy-missing', "the Deployment lacks its policy's steps");
  const [before, { stableRS, currentPodHash } = {}] = [pods(), world.rollout.status];
  world.note('the strategy is withdrawn');
  withdrawStrategy(world, true);
  await fallQuiet(world, QUIET_MS);
  if (pods() !== before) world.fail('promise 2: replaced-by-hand-back', 'a pod was replaced');
  const marks = [cluster.store.get(DEPLOYMENT_REF), ...world.replicaSets].flatMap((each) =>
    Object.keys({ ...each?.metadata.labels }),
  );
  const isHandedBack = world.away !== undefined && !marks.some((mark) => mark.startsWith('serin.dev/'));
  if (stableRS === currentPodHash ? !isHandedBack : world.away || !hasSteps())
    world.fail('promise 13: wrong-hand-back', `it is ${goal}, and was ${isHandedBack ? '' : 'not '}handed back`);
  world.reached.add(`path strategy withdrawn ${isHandedBack ? 'at rest' : 'in an update'}`);
}
