// What Serin does for a Deployment itself: it keeps the Rollout that `serin.dev/canary` stands for, and hands the Deployment back
// to Kubernetes once no Rollout releases it.

import { normalEvent, patchBetween, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { deploymentNameOf, isGenerated, rolloutFor, subscriptionsIn } from '../../api/in-place/rollout.ts';
import { describeRef, ROLLOUT, refTo } from '../../api/kinds.ts';
import { CANARY, RELEASED_BY } from '../../api/labels.ts';
import { controllerOf, type Deployment, type KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { isMarked } from '../../workloads/deployment/marks.ts';
import type { Revision } from '../../workloads/workload.ts';
import { bookkeeping, deploymentWrites, Gate, type Write } from '../gate/gate.ts';
import { conditionOf } from '../model/conditions.ts';
import { POLICIES_MISSING } from '../model/in-place.ts';
import type { Installed } from '../model/plugins.ts';
import { checkRollout } from '../observe/validity.ts';
import { abandonedStatusOf } from '../report/deployment-status.ts';

export interface DeploymentSnapshot {
  deployment: Deployment;
  /** Those of its namespace. */
  rollouts: readonly KubeObject[];
  /** Only a hand-back needs them. They include those that Kubernetes has yet to adopt, as after a restore. */
  revisions(): Revision[];
  /** It has this controller's instance id. Any controller hands back, since a Rollout that has gone leaves no id behind. */
  isOurs(object: KubeObject): boolean;
  installed: Installed | undefined;
  now: number;
}

export interface DeploymentDecision {
  /** One chain. */
  writes: Write[];
  /** What a person who looks only at the Deployment must know, for as long as it holds. */
  warnings: RolloutEvent[];
  /** The writes release a template or fail a pipeline, so they must not rest on a cache that lags. */
  isFinal?: boolean;
}

export function decideDeployment(snapshot: DeploymentSnapshot): DeploymentDecision {
  const { deployment, rollouts, isOurs, installed } = snapshot;
  const { name, annotations, deletionTimestamp } = deployment.metadata;
  const own = rollouts.filter((rollout) => deploymentNameOf(rollout) === name);
  const generated = own.find(isGenerated);
  const written = own.find((rollout) => rollout !== generated && !rollout.metadata.deletionTimestamp);
  const isAsked = annotations?.[CANARY] !== undefined;
  if (deletionTimestamp) return only([]);
  if (own.length === 0 && !isAsked) return handBack(snapshot);
  if (!isOurs(deployment)) return only([]);
  if (own.length === 0) return generate(snapshot);
  if (!generated) return only([], ...troublesOf(written), ...(isAsked && written ? [ignored(written)] : []));
  if (generated.metadata.deletionTimestamp) return only([]);
  // One that could not even abort must not take an update over.
  const heir = written && isOurs(written) && !('problems' in checkRollout(written, installed)) ? written : undefined;
  if (isAsked && !heir) return only(upkeep(deployment, generated), ...troublesOf(generated), ...troublesOf(written));

  const revisions = snapshot.revisions();
  const writes = new Gate().writesFor({
    kind: 'delete-generated',
    rollout: generated,
    deployment,
    revisions,
    written: heir,
  });
  const finishing = `${CANARY} is gone, but an update is open or aborted, so it keeps its last steps. Kubernetes gets the Deployment back once that is promoted or undone`;
  return writes.length > 0 ? { ...only(writes), isFinal: true } : only([], warningEvent('HandBackHeld', finishing));
}

function generate({ deployment, rollouts }: DeploymentSnapshot): DeploymentDecision {
  const object = rolloutFor(deployment);
  const ref = refTo(ROLLOUT, object);
  if (rollouts.some(({ metadata }) => metadata.name === ref.name)) {
    const message = `A new template is held, since the ${describeRef(ref)} that ${CANARY} needs exists and does not release this Deployment in place; delete that Rollout, or remove the annotation`;
    return only([], warningEvent('RolloutNameTaken', message));
  }
  const event = normalEvent('RolloutCreated', `Created ${describeRef(ref)}, which releases this Deployment in steps`);
  return only([bookkeeping({ verb: 'create', ref, object, event })]);
}

function upkeep(deployment: Deployment, generated: KubeObject): Write[] {
  const shared = ({ metadata: { labels = {}, annotations, ownerReferences }, spec }: KubeObject): object => ({
    metadata: {
      labels,
      annotations: { ...subscriptionsIn(annotations), [CANARY]: annotations?.[CANARY] },
      ownerReferences: controllerOf(generated) ? undefined : ownerReferences,
    },
    spec: { strategy: (spec as Rollout['spec']).strategy },
  });
  const [before, after] = [shared(generated), shared(rolloutFor(deployment, generated))];
  return patchBetween(refTo(ROLLOUT, generated), generated, before, after).map(bookkeeping);
}

function handBack({ deployment, revisions, now }: DeploymentSnapshot): DeploymentDecision {
  const event = normalEvent('HandedBack', 'Kubernetes updates this Deployment by itself again');
  const move = { kind: 'release-deployment', deployment, revisions: revisions(), event } as const;
  const mark = deployment.metadata.annotations?.[RELEASED_BY] ?? deployment.metadata.name;
  // One that has been replaced has lost its mark, and until that is back the cache does not keep its template.
  if (!isMarked(deployment) && move.revisions.some(({ isHeld }) => isHeld))
    return { ...only(deploymentWrites(deployment, mark)), isFinal: true };
  const gate = new Gate();
  if (!gate.refusalOf(move)) return { ...only(gate.writesFor(move)), isFinal: true };
  const held = `Its Rollout went while an update was open or aborted, so that stays held. Go back with \`kubectl rollout undo\`, or finish it with ${CANARY} or a Rollout`;
  const status = abandonedStatusOf(deployment, move.revisions, held, now);
  return { ...only(deploymentWrites(deployment, mark, status), warningEvent('HandBackHeld', held)), isFinal: true };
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

function only(writes: Write[], ...warnings: RolloutEvent[]): DeploymentDecision {
  return { writes, warnings };
}
