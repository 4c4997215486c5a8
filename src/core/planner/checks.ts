// Starting checks, ending those that nothing depends on any more, and forgetting old ones.

import { isOutcome } from '../../api/analysis.ts';
import { type Change, deletionOf, normalEvent, patchOf } from '../../api/changes.ts';
import type { Experiment } from '../../api/experiment.ts';
import { isInPlace } from '../../api/in-place/rollout.ts';
import { ANALYSIS_RUN, describeRef, EXPERIMENT, type Kind, refTo } from '../../api/kinds.ts';
import {
  ANALYSIS_TYPE,
  ATTEMPT,
  CALLED_OFF,
  IN_TRAFFIC,
  INSTANCE_ID,
  POD_HASH,
  RELEASED_BY,
  REVISION,
  SERVICE_PORTS,
  STEP_INDEX,
} from '../../api/labels.ts';
import { controlledBy, type Labels, type ObjectMeta, type PodTemplate, type Service } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import type { RolloutStatus } from '../../api/rollout.ts';
import { parseTime } from '../../api/time.ts';
import { withCopies } from '../../workloads/config/record.ts';
import type { Revision } from '../../workloads/workload.ts';
import { entryOf } from '../checks/roles.ts';
import { specOf } from '../checks/specs.ts';
import { bookkeeping, type Gate, type Write } from '../gate/gate.ts';
import type { GateState } from '../gate/moves.ts';
import { activeChecks, type Check, type CheckObject, ROLES } from '../model/checks.ts';
import { isHeldByPolicy } from '../model/holds.ts';
import { selectorsOf } from '../model/shares.ts';
import { isLost, type ObservedState } from '../model/state.ts';

const DEFAULT_HISTORY = 5;

/** `status` is the one that these writes follow. */
export function checkWrites(gate: Gate, state: GateState, status: RolloutStatus): Write[] {
  const wanted = activeChecks(state.checks);
  const creations = wanted.filter(({ phase }) => phase === '').map((check) => creationOf(state, check));
  const others = (kind: Kind): CheckObject[] =>
    state.checks.owned.filter(
      (object) => object.kind === kind.kind && !wanted.some((check) => check.object === object),
    );
  const [runs, experiments] = [others(ANALYSIS_RUN), others(EXPERIMENT)];
  const changes = [
    ...creations.filter((change) => typeof change !== 'string'),
    ...terminations(ANALYSIS_RUN, runs),
    ...expired(state, runs, status).map((run) => deletionOf(refTo(ANALYSIS_RUN, run), run)),
    ...terminations(EXPERIMENT, experiments),
  ];
  const oldExperiments = (expired(state, experiments, status) as Experiment[]).filter(hasNoPodsLeft);
  return [
    ...changes.map(bookkeeping),
    ...oldExperiments.flatMap((experiment) => gate.writesFor({ kind: 'delete-experiment', state, experiment })),
  ];
}

/** Deleting it sooner would cut its scale-down delay short, and hide the copies of configuration that its pods still use. */
function hasNoPodsLeft({ status }: Experiment): boolean {
  return !status?.templateStatuses?.some(({ replicas }) => replicas);
}

/** The change, or why there can be none. */
export function creationOf(state: ObservedState, check: Check): Change | string {
  const { rollout, current, stable, get } = state;
  const { ref, request } = check;
  if (state.faults.checks.length > 0) return 'its templates are not valid';
  // An experiment starts pods of its own, and an analysis that was planned before the hold may have none to measure.
  const hasNoPods = current.size === 0 && state.limits.replicas > 0;
  if (isHeldByPolicy(state) && (request.role === 'Experiment' || hasNoPods)) return 'a policy holds the update';
  // An experiment's baseline must never be made from the canary's template.
  if (isLost(stable) || isLost(current)) return 'a ReplicaSet is missing';
  const podsOf = ({ template, blueprint, copies }: Revision): PodTemplate =>
    template ?? withCopies(blueprint?.template ?? {}, copies);
  const result = specOf(request, {
    rollout,
    get,
    hashes: { Stable: stable.hash, Latest: current.hash },
    pods: { stable: podsOf(stable), canary: podsOf(current) },
  });
  if ('problems' in result) return result.problems.map(describeProblem).join('. ');
  const object = {
    apiVersion: ref.kind.apiVersion,
    kind: ref.kind.kind,
    metadata: metadataOf(state, check),
    spec: result.spec,
  };
  return { verb: 'create', ref, object, event: normalEvent(`${ref.kind.kind}Created`, `Created ${describeRef(ref)}`) };
}

function metadataOf(state: ObservedState, { ref, request }: Check): ObjectMeta {
  const { rollout, current, update } = state;
  const instance = rollout.metadata.labels?.[INSTANCE_ID];
  const { labels, annotations } =
    request.role === 'Experiment'
      ? {
          labels: rollout.metadata.labels,
          annotations: {
            ...(request.experiment.templates.some(({ weight }) => weight) && trafficAnnotations(state)),
            ...(isInPlace(rollout) && { [RELEASED_BY]: rollout.metadata.name }),
          },
        }
      : {
          labels: {
            ...request.analysis.analysisRunMetadata?.labels,
            ...rollout.spec.selector?.matchLabels,
            [ANALYSIS_TYPE]: request.role,
            ...(request.role === 'Step' && { [STEP_INDEX]: String(request.step) }),
          },
          annotations: request.analysis.analysisRunMetadata?.annotations,
        };
  return {
    name: ref.name,
    namespace: ref.namespace,
    labels: { ...labels, [POD_HASH]: current.hash, ...(instance && { [INSTANCE_ID]: instance }) },
    annotations: { ...annotations, [REVISION]: String(current.number), [ATTEMPT]: String(update.attempt ?? 0) },
    ownerReferences: [controlledBy(rollout)],
  };
}

function trafficAnnotations({ traffic }: ObservedState): Labels {
  const stable = selectorsOf(traffic, 'stable').find(({ ref }) => ref.name === traffic.services.stable);
  const ports = (stable?.object as Service | undefined)?.spec?.ports?.map((port) => ({ ...port, nodePort: undefined }));
  return { [IN_TRAFFIC]: 'true', ...(ports && { [SERVICE_PORTS]: JSON.stringify(ports) }) };
}

function terminations(kind: Kind, objects: CheckObject[]): Change[] {
  const metadata = kind === EXPERIMENT ? { annotations: { [CALLED_OFF]: 'true' } } : {};
  return objects
    .filter(({ spec, status }) => !isOutcome(status?.phase) && !spec.terminate)
    .map((object) => patchOf(refTo(kind, object), object, { metadata, spec: { terminate: true } }));
}

function expired({ rollout }: ObservedState, objects: CheckObject[], status: RolloutStatus): CheckObject[] {
  const { successfulRunHistoryLimit = DEFAULT_HISTORY, unsuccessfulRunHistoryLimit = DEFAULT_HISTORY } =
    rollout.spec.analysis ?? {};
  const shown = ROLES.map((role) => entryOf(status, role)?.name);
  const createdAt = ({ metadata }: CheckObject): number => parseTime(metadata.creationTimestamp) ?? 0;
  const newestFirst = objects
    .filter(({ metadata, status }) => isOutcome(status?.phase) && !metadata.deletionTimestamp)
    .filter(({ metadata }) => !shown.includes(metadata.name) && !metadata.annotations?.[IN_TRAFFIC])
    .sort((a, b) => createdAt(b) - createdAt(a));
  const beyond = (limit: number, successful: boolean): CheckObject[] =>
    newestFirst.filter(({ status }) => (status?.phase === 'Successful') === successful).slice(Math.max(0, limit));
  return [...beyond(successfulRunHistoryLimit, true), ...beyond(unsuccessfulRunHistoryLimit, false)];
}
