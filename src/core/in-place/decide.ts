// What Serin does for a workload in place itself: it keeps the Rollout that `serin.dev/canary` or a policy stands for, and hands
// the workload back to Kubernetes once no Rollout releases it.

import { normalEvent, patchBetween, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import type { InPlaceWorkload } from '../../api/in-place/objects.ts';
import { isGenerated, releases, sourceIn, subscriptionsIn } from '../../api/in-place/rollout.ts';
import { describeRef, ROLLOUT, refTo } from '../../api/kinds.ts';
import { CANARY, POLICY, RELEASED_BY } from '../../api/labels.ts';
import { controllerOf, type Deployment, type KubeObject } from '../../api/objects.ts';
import { describePolicy } from '../../api/policy-words.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isMarked } from '../../workloads/marks.ts';
import type { Placement } from '../../workloads/pod-owner/placement.ts';
import { recordedUpdatedFrom } from '../../workloads/pod-owner/stateful-set.ts';
import type { Revision } from '../../workloads/workload.ts';
import { bookkeeping, deploymentWrites, Gate, stillWrites, type Write } from '../gate/gate.ts';
import { conditionOf } from '../model/conditions.ts';
import { POLICIES_MISSING } from '../model/in-place.ts';
import type { Installed } from '../model/plugins.ts';
import type { PolicyReading } from '../model/policy.ts';
import { checkRollout } from '../observe/validity.ts';
import { abandonedStatusOf } from '../report/deployment-status.ts';
import { wantedRollout } from './wanted.ts';

export interface WorkloadSnapshot {
  workload: InPlaceWorkload;
  /** Those of its namespace. */
  rollouts: readonly KubeObject[];
  policies: PolicyReading;
  /** Few decisions need them. The revisions include those that Kubernetes has yet to adopt, as after a restore. */
  pods(): { revisions: Revision[]; placement: Placement | undefined };
  /** It has this controller's instance id. Any controller hands back, since a Rollout that has gone leaves no id behind. */
  isOurs(object: KubeObject): boolean;
  installed: Installed | undefined;
  now: number;
}

export interface WorkloadDecision {
  /** One chain. */
  writes: Write[];
  /** What a person who looks only at the workload must know, for as long as it holds. */
  warnings: RolloutEvent[];
  /** The writes release a template or fail a pipeline, so they must not rest on a cache that lags. */
  isFinal?: boolean;
}

export function decideWorkload(snapshot: WorkloadSnapshot): WorkloadDecision {
  const { workload, rollouts, policies, isOurs, installed } = snapshot;
  const { annotations, deletionTimestamp } = workload.metadata;
  const own = rollouts.filter((rollout) => releases(rollout, workload));
  const generated = own.find(isGenerated);
  const written = own.find((rollout) => rollout !== generated && !rollout.metadata.deletionTimestamp);
  const isAnnotated = annotations?.[CANARY] !== undefined;
  if (deletionTimestamp) return only([]);
  const { rollout: wanted, warning } = wantedRollout(workload, rollouts, generated, policies);
  // A policy that cannot be read may be what asks for the workload.
  if (own.length === 0 && !wanted)
    return warning ? only([], warning) : policies.unreadable ? only([]) : handBack(snapshot);
  if (!isOurs(workload)) return only([]);
  if (own.length === 0 && wanted) return generate(snapshot, wanted);
  if (!generated) return only([], ...troublesOf(written), ...(isAnnotated && written ? [ignored(written)] : []));
  if (generated.metadata.deletionTimestamp) return only([]);
  // One that could not even abort must not take an update over.
  const heir = written && isOurs(written) && !('problems' in checkRollout(written, installed)) ? written : undefined;
  if (wanted && !heir) return only(upkeep(generated, wanted), ...troublesOf(generated), ...troublesOf(written));

  const writes = new Gate().writesFor({
    kind: 'delete-generated',
    rollout: generated,
    workload,
    ...snapshot.pods(),
    written: heir,
  });
  const finishing = `${askerOf(generated)} no longer asks for a canary, but an update is open or aborted, so it keeps its last steps. Kubernetes gets the ${workload.kind} back once that is promoted or undone`;
  return writes.length > 0 ? { ...only(writes), isFinal: true } : only([], warningEvent('HandBackHeld', finishing));
}

function askerOf({ metadata }: KubeObject): string {
  const policy = metadata.annotations?.[POLICY];
  return policy === undefined ? CANARY : describePolicy(policy);
}

function generate({ workload, rollouts, pods }: WorkloadSnapshot, object: Rollout): WorkloadDecision {
  const ref = refTo(ROLLOUT, object);
  if (rollouts.some(({ metadata }) => metadata.name === ref.name)) {
    const taken = `the ${describeRef(ref)} that ${askerOf(object)} needs exists and does not release this ${workload.kind} in place`;
    const message =
      askerOf(object) === CANARY
        ? `A new template is held, since ${taken}; delete that Rollout, or remove the annotation`
        : `This Deployment gets no canary, since ${taken}; write a Rollout in place with another name`;
    // Until it is marked, the policy stops its controller at a new template, and no lost pod would come back.
    const { placement } = pods();
    const writes = placement ? stillWrites(placement, ref.name, recordedUpdatedFrom(placement.owner)) : [];
    return only(writes, warningEvent('RolloutNameTaken', message));
  }
  const event = normalEvent(
    'RolloutCreated',
    `Created ${describeRef(ref)}, which releases this ${workload.kind} in steps`,
  );
  return only([bookkeeping({ verb: 'create', ref, object, event })]);
}

function upkeep(generated: KubeObject, wanted: Rollout): Write[] {
  const shared = ({ metadata: { labels = {}, annotations, ownerReferences }, spec }: KubeObject): object => ({
    metadata: {
      labels,
      annotations: { ...subscriptionsIn(annotations), ...sourceIn(annotations) },
      ownerReferences: controllerOf(generated) ? undefined : ownerReferences,
    },
    spec: { strategy: (spec as Rollout['spec']).strategy },
  });
  const [before, after] = [shared(generated), shared(wanted)];
  return patchBetween(refTo(ROLLOUT, generated), generated, before, after).map(bookkeeping);
}

function handBack({ workload, pods, now }: WorkloadSnapshot): WorkloadDecision {
  const event = normalEvent('HandedBack', `Kubernetes updates this ${workload.kind} by itself again`);
  const { revisions, placement } = pods();
  const move = { kind: 'release-workload', workload, revisions, placement, event } as const;
  const mark = workload.metadata.annotations?.[RELEASED_BY] ?? workload.metadata.name;
  const holding = (status?: (deployment: Deployment) => object): Write[] =>
    placement
      ? stillWrites(placement, mark, recordedUpdatedFrom(placement.owner))
      : deploymentWrites(workload as Deployment, mark, status?.(workload as Deployment));
  // One that has been replaced has lost its mark, and until that is back the cache does not keep its template.
  if (!isMarked(workload) && revisions.some(({ isHeld }) => isHeld)) return { ...only(holding()), isFinal: true };
  const gate = new Gate();
  if (!gate.refusalOf(move)) return { ...only(gate.writesFor(move)), isFinal: true };
  const held = `Its Rollout went while an update was open or aborted, so that stays held. Go back with \`kubectl rollout undo\`, or finish it with ${CANARY} or a Rollout`;
  const writes = holding((deployment) => abandonedStatusOf(deployment, revisions, held, now));
  return { ...only(writes, warningEvent('HandBackHeld', held)), isFinal: true };
}

function troublesOf(rollout: KubeObject | undefined): RolloutEvent[] {
  return ['InvalidSpec', POLICIES_MISSING].flatMap((type) => {
    const message = conditionOf((rollout as Rollout | undefined)?.status?.conditions, type)?.message;
    return message ? [warningEvent(type, message)] : [];
  });
}

function ignored({ metadata }: KubeObject): RolloutEvent {
  const message = `Rollout ${JSON.stringify(metadata.name)} was written or edited by hand, so its strategy counts and not ${CANARY}; remove the annotation, or delete the Rollout`;
  return warningEvent('AnnotationIgnored', message);
}

function only(writes: Write[], ...warnings: RolloutEvent[]): WorkloadDecision {
  return { writes, warnings };
}
