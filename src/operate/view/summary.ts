// What can be told from the Rollout alone, cheaply enough for a list of thousands.

import { deploymentNameOf, desiredReplicas, inPlaceRefOf, replacesPods } from '../../api/in-place/rollout.ts';
import { REVISION } from '../../api/labels.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { PolicyRecord } from '../../api/schema/policy-record.ts';
import { isSettling } from '../../core/model/config.ts';
import { neverDowngrades } from '../../core/model/replacement.ts';
import { settingsAt } from '../../core/model/steps.ts';
import { isAbortedAhead, mayHaveNewConfig, type Originals } from '../../status/config.ts';
import { deploymentHold, isLeftToKubernetes } from '../../status/in-place.ts';
import { awaitsControllerRevision, type SeenWorkload } from '../../status/pod-owner.ts';
import { isHeldByPolicy, policyRecordIn } from '../../status/policy.ts';
import { type Standing, standingOf } from '../../status/standing.ts';
import {
  causeOf,
  isAborted,
  isHeldByCrashes,
  isInvalid,
  isPromoted,
  isStableLost,
  isUpdating,
  mayHaveNewTemplate,
  revisionNumberOf,
  stableImagesOf,
  stepOf,
  unanswered,
  unseenTurn,
} from '../../status/update.ts';
import { imagesOf } from '../../workloads/template.ts';
import { appliedTemplateOf } from '../state/objects.ts';
import { formatPlace, placeOf } from '../state/place.ts';

export type Action = 'promote' | 'promoteFull' | 'pause' | 'resume' | 'abort' | 'retry' | 'restart' | 'undo';

export interface RolloutSummary {
  name: string;
  namespace: string;
  createdAt: string | undefined;
  /** The name of the Deployment that it releases in place. */
  deployment: string | undefined;
  /** The Deployment, StatefulSet or DaemonSet that it releases in place. */
  workload: { kind: string; name: string } | undefined;
  /** Set for a StatefulSet or DaemonSet alone, whose pods are replaced and not added: what an abort does to the updated ones. */
  onAbort: 'Restore' | 'Hold' | undefined;
  strategy: 'canary' | 'blueGreen';
  /** Healthy, Progressing, Paused or Degraded. Progressing while the status has yet to answer a change or a command. */
  phase: string;
  message: string | undefined;
  /** The same, for people. */
  standing: Standing;
  /** Why the update was aborted, is past its deadline, or was paused by the crash guard. Only Serin's controller says. */
  cause: string | undefined;
  revision: number | undefined;
  /** The current revision is not the stable one. That includes an aborted update. */
  updating: boolean;
  aborted: boolean;
  /** A freeze, an approval that is awaited or a policy that cannot be applied holds the update, or the first deploy. */
  heldByPolicy: boolean;
  /** `status.serin.policy`, while an approval or override could be for the current revision. */
  policy: PolicyRecord | undefined;
  /** In a canary with steps. `index` counts from 0, and equals `count` once all are done. */
  step: { index: number; count: number } | undefined;
  /** In a canary: the percentage that the steps so far ask for. */
  setWeight: number | undefined;
  replicas: { desired: number; current: number; updated: number; ready: number; available: number };
  /** Those of the template that was applied. None if that is in a workload which was not read. */
  images: string[];
  /** During an update and after an abort. Only Serin's controller says. */
  stableImages: string[] | undefined;
  /** Names the revision, attempt, step and holds. A command that is given it acts on no other. */
  place: string;
  /** Those that would have an effect now. */
  actions: Action[];
}

export function summaryOf(rollout: Rollout, workload?: SeenWorkload, originals?: Originals): RolloutSummary {
  const place = formatPlace(placeOf(rollout, workload, originals));
  return { ...outlineOf(rollout, workload, originals), place, actions: actionsFor(rollout, workload, originals) };
}

/** Without what only a command needs, which costs a digest of the template. */
export function outlineOf(
  rollout: Rollout,
  workload?: SeenWorkload,
  originals?: Originals,
): Omit<RolloutSummary, 'place' | 'actions'> {
  const { metadata, spec, status = {} } = rollout;
  const pending = unanswered(rollout, workload, originals);
  const policy = policyRecordIn(rollout);
  const inPlace = inPlaceRefOf(rollout);
  return {
    name: metadata.name,
    namespace: metadata.namespace ?? '',
    createdAt: metadata.creationTimestamp,
    deployment: deploymentNameOf(rollout),
    workload: inPlace && { kind: inPlace.kind.kind, name: inPlace.name },
    onAbort: replacesPods(rollout) ? (neverDowngrades({ rollout }) ? 'Hold' : 'Restore') : undefined,
    strategy: spec.strategy?.blueGreen ? 'blueGreen' : 'canary',
    phase: pending ? 'Progressing' : (status.phase ?? 'Progressing'),
    message: pending ? awaiting(rollout, pending) : status.message || undefined,
    standing: standingOf(rollout, workload, originals),
    cause: pending ? undefined : causeOf(rollout),
    revision: revisionNumberOf(rollout),
    updating: isUpdating(rollout),
    aborted: isAborted(rollout),
    heldByPolicy: !pending && isHeldByPolicy(rollout),
    policy: !pending && !status.abort && policy.candidate !== undefined ? policy : undefined,
    step: stepOf(rollout),
    setWeight: setWeightOf(rollout),
    replicas: {
      desired: (inPlace && workload?.object.spec?.replicas) ?? desiredReplicas(rollout),
      current: status.replicas ?? 0,
      updated: status.updatedReplicas ?? 0,
      ready: status.readyReplicas ?? 0,
      available: status.availableReplicas ?? 0,
    },
    images: imagesOf(workload ? appliedTemplateOf(workload) : spec.template),
    stableImages: stableImagesOf(rollout),
  };
}

/** The phase is Progressing while a change settles, so the message must tell of an abort. */
function awaiting(rollout: Rollout, pending: string): string {
  if (!isSettling(rollout) && !awaitsControllerRevision(rollout)) return `waiting for the controller to see ${pending}`;
  const message = rollout.status?.message ?? `waiting for ${pending} to settle`;
  if (isAbortedAhead(rollout)) return `${message}; that revision has been aborted already`;
  return isAborted(rollout) ? `${message}; the last update stays aborted` : message;
}

function setWeightOf(rollout: Rollout): number | undefined {
  const canary = rollout.spec.strategy?.canary;
  if (!canary) return undefined;
  if (isAborted(rollout)) return 0;
  const { weight, total } = settingsAt(canary, stepOf(rollout)?.index ?? 0).traffic;
  return total > 0 ? (100 * weight) / total : undefined;
}

function actionsFor(rollout: Rollout, workload: SeenWorkload | undefined, originals?: Originals): Action[] {
  const { spec, status = {}, metadata } = rollout;
  const running = isUpdating(rollout) && !isAborted(rollout);
  const promotable =
    !isInvalid(rollout) &&
    !unseenTurn(rollout, workload, originals) &&
    !deploymentHold(workload) &&
    !isHeldByPolicy(rollout);
  const step = stepOf(rollout);
  const atGate =
    Boolean(status.pauseConditions?.length) ||
    isHeldByCrashes(rollout) ||
    (step !== undefined && step.index < step.count);
  const possible: Record<Action, boolean> = {
    promote: promotable && running && atGate && !isPromoted(rollout) && !spec.paused && !isStableLost(rollout),
    promoteFull: promotable && isUpdating(rollout) && !status.promoteFull,
    pause: !spec.paused,
    resume: spec.paused === true,
    abort:
      running ||
      (mayHaveNewTemplate(rollout, workload, originals) && !status.abort) ||
      (mayHaveNewConfig(rollout, originals) && !isAbortedAhead(rollout)),
    retry: isAborted(rollout) || (isInvalid(rollout) && status.abort === true) || isAbortedAhead(rollout),
    restart: true,
    undo: Number(metadata.annotations?.[REVISION]) > 1,
  };
  const meaningful: Action[] = isLeftToKubernetes(rollout) ? ['resume', 'undo'] : (Object.keys(possible) as Action[]);
  return meaningful.filter((action) => possible[action]);
}
