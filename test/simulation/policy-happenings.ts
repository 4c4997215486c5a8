// What platform teams, approvers and faults do in a run with policies.
import { ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { applyPatch } from '../../src/api/merge-patch.ts';
import { approve, override } from '../../src/operate/approval.ts';
import type { Rollout } from '../checker/manifest.ts';
import { requestsIn } from '../checker/policies/grants.ts';
import { nameOf, POLICY_KIND } from '../checker/policies/spec.ts';
import type { PolicyHappening, Span } from './case.ts';
import { noteRefusal, OWN, patchStatus } from './commands.ts';
import { injected } from './connection.ts';
import type { Controllers } from './controllers.ts';
import { DEPLOYMENT_REF } from './deployment.ts';
import { BOUND_LABELS } from './manifests.ts';
import { workloadRefOf } from './pod-owner-manifests.ts';
import { applyPolicy, applyStrategyPolicy, policyRef, policySpecOf, USERS } from './policy-manifests.ts';
import { ROLLOUT_REF, type World } from './world.ts';

type Grant = PolicyHappening & { type: 'approve' | 'override' };

const REASON = 'A fix for the incident';
/** The CRD refuses more. */
const MOST_REQUESTS = 20;
/** By then the garbage collector has deleted what a Rollout owned. */
const COLLECTION_MS = 1000;
/** More than the record keeps. */
const MANY = 36;

export function happenToPolicies(world: World, controllers: Controllers, what: PolicyHappening): void {
  world.reached.add(`happening ${what.type}`);
  perform(world, controllers, what);
}

function perform(world: World, controllers: Controllers, what: PolicyHappening): unknown {
  const { cluster, weather } = world;
  switch (what.type) {
    case 'apply-policy': {
      const { spec, lastsMs } = policySpecOf(what.nth, what, world.controllerNow);
      applyPolicy(world, policyRef(what.nth), spec);
      return outlast(world, world.controllerNow + lastsMs);
    }
    case 'delete-policy':
      return applyPolicy(world, policyRef(what.nth), undefined);
    case 'approve':
    case 'override':
      return grant(world, what);
    case 'signed-command':
      return sign(world, what.user, what.command, () => OWN[what.command](cluster, ROLLOUT_REF));
    case 'many-commands':
      for (let nth = 0; nth < MANY; nth++)
        weather.endAfter(nth * 100, () =>
          grant(world, { type: 'approve', user: nth % 3 ? 'eve' : 'dee', by: 'patch' }),
        );
      return;
    case 'relabel':
      return relabel(world);
    case 'recreate-rollout':
      world.returnsAfterMs = what.forMs + COLLECTION_MS;
      return world.away ?? cluster.store.delete(ROLLOUT_REF);
    case 'withdraw-strategy':
      withdrawStrategy(world, true);
      return weather.mendAfter(what, () => withdrawStrategy(world, false));
    case 'unlisted-policies':
      return refuseLists(world, controllers, what);
    case 'unverified-names':
      verifyNames(world, false);
      return what.stays || weather.endAfter(what.forMs, () => verifyNames(world, true));
  }
}

/** The history lasts until a freeze has ended by the controller's clock, which may yet jump back. */
function outlast(world: World, endsAt: number): void {
  if (world.controllerNow < endsAt) world.weather.endAfter(endsAt - world.controllerNow, () => outlast(world, endsAt));
}

export function grant(world: World, { type: command, user, by }: Omit<Grant, 'afterMs'>): void {
  const { cluster, rollout } = world;
  if (by === 'serin') {
    const send = () => (command === 'approve' ? approve(cluster, ROLLOUT_REF) : override(cluster, ROLLOUT_REF, REASON));
    sign(world, user, command, send);
    return;
  }
  const [present, waiting] = [rollout.status?.serin?.policy?.candidate, requestsIn(rollout.status)];
  const earlier = world.timeline.map((entry) =>
    'note' in entry ? undefined : (entry.after as Rollout)?.status?.serin?.policy?.candidate,
  );
  const candidate = by === 'stale' ? earlier.findLast((each) => each && each !== present) : present;
  const reasons = command === 'override' && {
    reason: REASON,
    policies: cluster.store.list(ROLLOUT_POLICY).map(nameOf),
  };
  const request = { command, user, groups: USERS[user], ...(candidate && { candidate }), ...reasons };
  if (waiting.length < MOST_REQUESTS) patchStatus(world, { serin: { requests: [...waiting, request] } });
}

/** A command takes no time here, so the name is its own for as long as it runs. */
function sign(world: World, user: string, what: string, send: () => Promise<unknown>): void {
  if (world.away) return;
  world.cluster.caller = { username: user, groups: USERS[user] };
  send()
    .catch((error: Error) => noteRefusal(world, error, what))
    .finally(() => {
      world.cluster.caller = undefined;
    });
}

/** Takes the label off, or puts it back. A Rollout that Serin makes has its workload's labels. */
function relabel(world: World): void {
  const { setup, cluster } = world;
  const workload = setup.podOwner ? workloadRefOf(setup) : DEPLOYMENT_REF;
  const ref = (setup.inPlace ?? setup.podOwner)?.annotated ? workload : ROLLOUT_REF;
  const live = cluster.store.get(ref);
  const patch = { metadata: { labels: (live ?? world.rollout).metadata.labels?.tier ? { tier: null } : BOUND_LABELS } };
  if (live) cluster.store.patch(ref, patch);
  else if (ref === ROLLOUT_REF) world.away = applyPatch(world.rollout, patch) as Rollout;
}

export function withdrawStrategy(world: World, withdrawn: boolean): void {
  if (!world.setup.inPlace?.byPolicy) return;
  world.setup = { ...world.setup, inPlace: { ...world.setup.inPlace, withdrawn } };
  world.wasLeftToKubernetes = true;
  applyStrategyPolicy(world);
}

function refuseLists(world: World, { feeds }: Controllers, { forMs, stays }: Span): void {
  world.refusesPolicies = true;
  for (const feed of feeds) if (feed.kind === POLICY_KIND) feed.cut(0, injected(410));
  if (stays) return;
  world.weather.endAfter(forMs, () => {
    world.refusesPolicies = false;
  });
}

export function verifyNames({ cluster, checker, nameGaps, now }: World, verifies: boolean): void {
  if (cluster.verifiesNames === verifies) return;
  cluster.verifiesNames = verifies;
  checker.endRest();
  if (verifies) Object.assign(nameGaps.at(-1) ?? {}, { until: now });
  else nameGaps.push({ from: now, until: Number.POSITIVE_INFINITY });
}
