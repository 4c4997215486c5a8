// What the controller would decide about one Rollout, were it to start now.

import { type Change, patchOf } from '../api/changes.ts';
import { parseRollout } from '../api/checks/validation.ts';
import { snapshottedKinds } from '../api/config.ts';
import { deploymentNameOf, inPlaceRefOf, isInPlace } from '../api/in-place/rollout.ts';
import { POD, ROLLOUT, refTo } from '../api/kinds.ts';
import { INSTANCE_ID, REVISION } from '../api/labels.ts';
import { limitsOf } from '../api/limits.ts';
import { applyPatch, diff, isRecord } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';
import { describeProblem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import { configSettings } from '../api/schema/config.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { mostPods } from '../core/model/limits.ts';
import type { Options } from '../core/model/snapshot.ts';
import type { Decision } from '../core/report/decision.ts';
import { decide } from '../core/rollout/decide.ts';
import type { Inventory } from './inventory.ts';
import type { PlannedWrite, RolloutReport, Standing } from './report.ts';

/** The first may only stamp the routes, and so start the wait that hides a move. */
const PASSES = 2;
/**
 * A ReplicaSet's template is only for pods to come. Some routers keep weights in annotations, but each change has an event.
 * In place, Serin's records are labels.
 */
const MOVING = /^(metadata\.labels(?!\[serin\.dev\/)|spec\.(?!template$))/;

export async function checkTakeover(
  inventory: Inventory,
  stored: Rollout,
  options: Options,
  now: number,
): Promise<RolloutReport> {
  const config = configSettings.optional().safeParse(stored.spec?.config);
  // Under settings that cannot be read, the controller goes on with the snapshots that it has.
  if (!config.success || snapshottedKinds(config.data).length > 0) return bySpecAlone(stored);
  const writes: PlannedWrite[] = [];
  let rollout = stored;
  for (let pass = 0; pass < PASSES && !writes.some(({ moves }) => moves); pass++) {
    const decision = await decisionOf(inventory, rollout, options, now, pass === 0 ? 0 : settleMsOf(rollout, options));
    for (const write of writesOf(rollout, decision)) {
      const planned = describeWrite(write);
      if (pass === 0 || planned.moves) writes.push(planned);
      if (write.verb !== 'patch') continue;
      if (write.ref.kind === ROLLOUT) rollout = applyPatch(rollout, write.patch) as Rollout;
      else if (!planned.moves) inventory.amend(write);
    }
  }

  const fault = conditionOf(rollout.status?.conditions, 'InvalidSpec');
  return {
    ...identityOf(stored),
    outcome: fault ? 'cannot-run' : writes.some(({ moves }) => moves) ? 'moves' : 'keeps',
    problems: fault ? [fault.message] : [],
    writes,
    before: standingOf(stored),
    after: standingOf(rollout),
    newCap: newCapOf(stored),
  };
}

/** What the controller would do rests on the content of ConfigMaps and Secrets, and on its own rights to them. */
function bySpecAlone(stored: Rollout): RolloutReport {
  const parsed = parseRollout(stored);
  const problems = 'problems' in parsed ? parsed.problems.map(describeProblem) : [];
  const outcome = problems.length > 0 ? 'cannot-run' : 'not-checked';
  return {
    ...identityOf(stored),
    outcome,
    problems,
    writes: [],
    before: standingOf(stored),
    after: standingOf(stored),
  };
}

function identityOf(
  stored: Rollout,
): Pick<RolloutReport, 'namespace' | 'name' | 'instanceId' | 'deployment' | 'workload'> {
  const { namespace = '', name, labels } = stored.metadata;
  const ref = inPlaceRefOf(stored);
  const workload = ref && { kind: ref.kind.kind, name: ref.name };
  return { namespace, name, instanceId: labels?.[INSTANCE_ID], deployment: deploymentNameOf(stored), workload };
}

function decisionOf(
  inventory: Inventory,
  rollout: KubeObject,
  options: Options,
  startedAt: number,
  afterMs: number,
): Promise<Decision> {
  // No pod is read, so this cannot foresee that the crash guard will hold, pause or abort an update.
  const unaided = {
    podsOf: () => ({ pods: [] }),
    original: () => ({ cause: 'this check reads no ConfigMap or Secret' }),
    answer: () => undefined,
    failure: undefined,
    isRefused: () => false,
  };
  return inventory.read(rollout, (view) =>
    decide({ ...view, ...unaided, rollout, options, now: startedAt + afterMs, stampSeenAt: () => startedAt }),
  );
}

function settleMsOf({ spec }: Rollout, options: Options): number {
  return (Number(spec?.strategy?.canary?.trafficRouting?.settleSeconds ?? options.settleSeconds) || 0) * 1000;
}

function writesOf(rollout: Rollout, { status, chains }: Decision): Change[] {
  const change = diff(rollout.status ?? {}, status);
  return [...(change ? [patchOf(refTo(ROLLOUT, rollout), rollout, { status: change })] : []), ...chains.flat()];
}

function describeWrite(write: Change): PlannedWrite {
  const { verb, ref, event } = write;
  const fields = verb === 'patch' ? fieldsOf(write.patch) : [];
  const patchMoves = ref.kind !== ROLLOUT && (event !== undefined || fields.some((field) => MOVING.test(field)));
  const moves = verb === 'patch' ? patchMoves : verb !== 'delete' || ref.kind.kind === POD.kind;
  return {
    verb,
    kind: ref.kind.kind,
    namespace: ref.namespace,
    name: ref.name,
    fields,
    moves,
    message: event?.message,
  };
}

/** Two levels deep, and the keys of labels and annotations. */
function fieldsOf(patch: unknown, path: string[] = []): string[] {
  const depth = path[0] === 'metadata' ? 3 : 2;
  if (isRecord(patch) && path.length < depth)
    return Object.entries(patch).flatMap(([key, value]) => fieldsOf(value, [...path, key]));
  const [first, second, key] = path;
  return [key ? `${first}.${second}[${key}]` : path.join('.')];
}

function standingOf({ metadata, status }: Rollout): Standing {
  return { phase: status?.phase, revision: metadata.annotations?.[REVISION], step: status?.currentStepIndex };
}

function newCapOf(stored: KubeObject): RolloutReport['newCap'] {
  const parsed = parseRollout(stored);
  // Only Serin can have run a Rollout in place, so no cap is new to it.
  if ('problems' in parsed || isInPlace(stored)) return undefined;
  const { strategy, replicas = 1 } = parsed.rollout.spec;
  const canary = strategy?.canary;
  if (!canary?.trafficRouting || !canary.dynamicStableScale || canary.maxSurge === undefined) return undefined;
  return { maxSurge: canary.maxSurge, mostPods: mostPods(limitsOf(canary, replicas)) };
}
