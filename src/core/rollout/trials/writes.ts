// Starting trials, ending those that nothing depends on any more, and forgetting old ones.
import { isOutcome } from '../../../api/analysis.ts';
import { ANALYSIS_RUN, describeRef, EXPERIMENT, type Kind, refTo } from '../../../api/kinds.ts';
import {
  ANALYSIS_TYPE,
  ATTEMPT,
  CALLED_OFF,
  IN_TRAFFIC,
  INSTANCE_ID,
  POD_HASH,
  REVISION,
  SERVICE_PORTS,
  STEP_INDEX,
} from '../../../api/labels.ts';
import { controlledBy, type Labels, type ObjectMeta, type PodTemplate, type Service } from '../../../api/objects.ts';
import { describeProblem } from '../../../api/problem.ts';
import type { RolloutStatus } from '../../../api/rollout.ts';
import { parseTime } from '../../../api/time.ts';
import { normalEvent, patchWrite, type Write } from '../../decision.ts';
import { selectorsOf } from '../../traffic/shares.ts';
import { isLost, type Revision } from '../revisions.ts';
import type { Scene } from '../scene.ts';
import { entryOf, ROLES } from './roles.ts';
import { specOf } from './specs.ts';
import { allOf, type Trial, type TrialObject } from './trials.ts';

const DEFAULT_HISTORY = 5;

/** `status` is the one that these writes follow. */
export function trialWrites(scene: Scene, status: RolloutStatus): Write[] {
  const wanted = allOf(scene.trials);
  const creations = wanted.filter(({ phase }) => phase === '').map((trial) => creationOf(scene, trial));
  const ofKind = (kind: Kind): Write[] => {
    const others = scene.owned.filter(
      (object) => object.kind === kind.kind && !wanted.some((trial) => trial.object === object),
    );
    return [...terminations(kind, others), ...deletions(scene, kind, others, status)];
  };
  return [...creations.filter((write) => typeof write !== 'string'), ...ofKind(ANALYSIS_RUN), ...ofKind(EXPERIMENT)];
}

/** The write, or why there can be none. */
export function creationOf(scene: Scene, trial: Trial): Write | string {
  const { rollout, current, stable, get } = scene;
  const { ref, request } = trial;
  if (scene.faults.length > 0) return 'its templates are not valid';
  // An experiment's baseline must never be made from the canary's template.
  if (isLost(stable) || isLost(current)) return 'a ReplicaSet is missing';
  const podsOf = ({ replicaSet, blueprint }: Revision): PodTemplate =>
    replicaSet?.spec.template ?? blueprint?.template ?? {};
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
    metadata: metadataOf(scene, trial),
    spec: result.spec,
  };
  return { verb: 'create', ref, object, event: normalEvent(`${ref.kind.kind}Created`, `Created ${describeRef(ref)}`) };
}

function metadataOf(scene: Scene, { ref, request }: Trial): ObjectMeta {
  const { rollout, current, course } = scene;
  const instance = rollout.metadata.labels?.[INSTANCE_ID];
  const { labels, annotations } =
    request.role === 'Experiment'
      ? {
          labels: rollout.metadata.labels,
          annotations: request.experiment.templates.some(({ weight }) => weight) ? trafficAnnotations(scene) : {},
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
    annotations: { ...annotations, [REVISION]: String(current.number), [ATTEMPT]: String(course.attempt ?? 0) },
    ownerReferences: [controlledBy(rollout)],
  };
}

function trafficAnnotations({ traffic }: Scene): Labels {
  const stable = selectorsOf(traffic, 'stable').find(({ ref }) => ref.name === traffic.services.stable);
  const ports = (stable?.object as Service | undefined)?.spec?.ports?.map((port) => ({ ...port, nodePort: undefined }));
  return { [IN_TRAFFIC]: 'true', ...(ports && { [SERVICE_PORTS]: JSON.stringify(ports) }) };
}

function terminations(kind: Kind, objects: TrialObject[]): Write[] {
  const metadata = kind === EXPERIMENT ? { annotations: { [CALLED_OFF]: 'true' } } : {};
  return objects
    .filter(({ spec, status }) => !isOutcome(status?.phase) && !spec.terminate)
    .map((object) => patchWrite(refTo(kind, object), object, { metadata, spec: { terminate: true } }));
}

function deletions({ rollout }: Scene, kind: Kind, objects: TrialObject[], status: RolloutStatus): Write[] {
  const { successfulRunHistoryLimit = DEFAULT_HISTORY, unsuccessfulRunHistoryLimit = DEFAULT_HISTORY } =
    rollout.spec.analysis ?? {};
  const shown = ROLES.map((role) => entryOf(status, role)?.name);
  const createdAt = ({ metadata }: TrialObject): number => parseTime(metadata.creationTimestamp) ?? 0;
  const newestFirst = objects
    .filter(({ metadata, status }) => isOutcome(status?.phase) && !metadata.deletionTimestamp)
    .filter(({ metadata }) => !shown.includes(metadata.name) && !metadata.annotations?.[IN_TRAFFIC])
    .sort((a, b) => createdAt(b) - createdAt(a));
  const beyond = (limit: number, successful: boolean): TrialObject[] =>
    newestFirst.filter(({ status }) => (status?.phase === 'Successful') === successful).slice(Math.max(0, limit));
  return [...beyond(successfulRunHistoryLimit, true), ...beyond(unsuccessfulRunHistoryLimit, false)].map((object) => ({
    verb: 'delete',
    ref: refTo(kind, object),
    resourceVersion: object.metadata.resourceVersion ?? '',
  }));
}
