// Tells a run as text: one line for each change, with pod hashes replaced by their images' names.
import { IN_TRAFFIC, POD_HASH } from '../../src/api/labels.ts';
import { diff } from '../../src/api/merge-patch.ts';
import {
  type ConfigObject,
  controllerOf,
  type Deployment,
  type KubeObject,
  type Pod,
  type ReplicaSet,
} from '../../src/api/objects.ts';
import type { Change } from '../checker/change.ts';
import { CHECK_KINDS } from '../checker/checks.ts';
import { namedIn } from '../checker/config.ts';
import { CONFIG_KINDS, History } from '../checker/history.ts';
import { isPausedAtStep, type Rollout, servicesOf } from '../checker/manifest.ts';
import { isOnlyNotifying, NOTIFIED } from '../checker/notifications.ts';
import { ObservedState } from '../checker/observed-state.ts';
import { POLICY_KIND } from '../checker/policies/spec.ts';
import { percent } from '../checker/write.ts';
import { imageOf } from './manifests.ts';
import { NAME } from './router-objects.ts';
import type { Entry } from './world.ts';

export function describeTimeline(timeline: readonly Entry[]): string[] {
  const start = timeline[0]?.at ?? 0;
  const history = new History();
  return timeline.flatMap((entry) => {
    const time = `${((entry.at - start) / 1000).toFixed(3).padStart(9)}s`;
    if ('note' in entry) return `${time}  >>>>>  ${entry.note}`;
    history.add(history.versionOf(entry));
    const text = describeChange(
      entry,
      ObservedState.of(history.latest, entry.at, { name: NAME, settleSeconds: 0, toleranceMs: 0 }),
    );
    return text ? `${time}  ${entry.bySerin ? 'Serin' : '     '}  ${text}` : [];
  });
}

export function withImageNames(text: string, timeline: readonly Entry[]): string {
  const images = new Map<string | undefined, string>();
  for (const entry of timeline) {
    const object = 'note' in entry ? undefined : (entry.after as ReplicaSet | Rollout | undefined);
    if (object?.kind !== 'ReplicaSet' || images.has(object.metadata.labels?.[POD_HASH])) continue;
    // Revisions that differ in their configuration have one image, and are told apart by the start of their hashes.
    const hash = object.metadata.labels?.[POD_HASH];
    const suffix = namedIn(object.spec.template).length > 0 ? `.${hash?.slice(0, 3)}` : '';
    images.set(hash, imageOf(object.spec.template) + suffix);
  }
  return [...images].reduce((named, [hash, image]) => (hash ? named.replaceAll(hash, image) : named), text);
}

function describeChange({ before, after, bySerin }: Change, state: ObservedState | undefined): string | undefined {
  const { kind, metadata } = (after ?? before) as KubeObject;
  const name = `${kind} ${metadata.name}`;
  if (kind === 'Pod')
    return bySerin ? `${name} ${after ? 'relabelled' : 'evicted'}` : describeExit(before as Pod, after as Pod);
  if (!after) return `${name} deleted`;
  if (kind === POLICY_KIND) return `${name}: ${JSON.stringify(after.spec)}`;
  if (CONFIG_KINDS.includes(kind)) return `${name}: ${JSON.stringify((after as ConfigObject).data ?? {})}`;
  if (kind === 'ReplicaSet') return describeReplicaSet(before as ReplicaSet | undefined, after as ReplicaSet, bySerin);
  if (!state) return bySerin ? `${name} ${before ? describeEdit(before, after) : 'created'}` : undefined;
  if (kind === 'AnalysisTemplate') return `${name} created`;
  if (CHECK_KINDS.has(kind)) return `${name}: ${describeCheck(after)}`;
  if (kind === 'PodDisruptionBudget') return `${name}: ${JSON.stringify(after.spec)}`;
  if (kind === 'Deployment')
    return before?.spec === after.spec && before?.metadata.annotations === after.metadata.annotations
      ? describeDeploymentStatus(before, after)
      : `${name} ${before ? describeEdit(before, after) : 'created'}`;
  if (kind === 'Rollout' && bySerin && before && isOnlyNotifying(before as Rollout, after as Rollout))
    return describeNotifying(after as Rollout);
  if (kind === 'Rollout')
    return bySerin && before?.spec === after.spec
      ? describeStatus(after as Rollout)
      : before && describeEdit(before, after);
  if (before && before.status !== after.status) return `${name} status: ${JSON.stringify(after.status)}`;
  return `${name}: ${describeTraffic(state, `${kind}/${metadata.name}`)}`;
}

function describeDeploymentStatus(before: KubeObject | undefined, after: KubeObject): string | undefined {
  const describe = ({ metadata, status }: Deployment): string =>
    [
      status?.observedGeneration === metadata.generation ? 'observed' : 'unobserved',
      ...(status?.conditions ?? []).map(({ reason }) => reason),
    ].join(', ');
  const is = describe(after as Deployment);
  return is === describe(before as Deployment) || after.metadata.name !== NAME
    ? undefined
    : `Deployment ${NAME}: ${is}`;
}

/** Only a pod that has had an exit is told of. */
function describeExit(before: Pod | undefined, after: Pod | undefined): string | undefined {
  const describe = (pod: Pod | undefined): string | undefined => {
    const { state, lastState, ready } = pod?.status?.containerStatuses?.[0] ?? {};
    const exit = state?.terminated ?? lastState?.terminated;
    return exit && (ready ? 'is ready again' : `is down (${exit.reason} at ${exit.finishedAt?.slice(11, 19)})`);
  };
  const [was, is] = [describe(before), describe(after)];
  return was === is ? undefined : `Pod ${(after ?? before)?.metadata.name} ${is ?? 'has gone'}`;
}

function describeNotifying({ metadata, status }: Rollout): string {
  const { pending = [] } = (status?.serin?.notifications ?? {}) as { pending?: unknown[] };
  const sent = Object.keys(JSON.parse(metadata.annotations?.[NOTIFIED] ?? '{}')).map((key) => key.split(':[')[0]);
  return `notifications: ${pending.length} pending, sent ${sent.join(' ') || 'none'}`;
}

function describeCheck({ metadata, spec, status }: KubeObject): string {
  const { phase = 'new', message } = (status ?? {}) as { phase?: string; message?: string };
  const flags = [
    (spec as { terminate?: boolean }).terminate && 'terminate',
    metadata.annotations?.[IN_TRAFFIC] && 'in traffic',
  ];
  return [phase, message, ...flags].filter(Boolean).join(', ');
}

function describeReplicaSet(before: ReplicaSet | undefined, after: ReplicaSet, bySerin: boolean): string | undefined {
  const owner = controllerOf(after)?.kind ?? 'Rollout';
  const image =
    (namedIn(after.spec.template).length > 0 ? `${after.metadata.labels?.[POD_HASH]}` : imageOf(after.spec.template)) +
    (controllerOf(after)?.name === NAME || owner === 'Rollout' ? '' : ` of the ${owner}`);
  const [was, is] = [before?.status?.availableReplicas ?? 0, after.status?.availableReplicas ?? 0];
  if (!bySerin && owner === 'Deployment' && before?.spec.replicas !== after.spec.replicas)
    return `${image} size ${before?.spec.replicas ?? 'none'} -> ${after.spec.replicas}`;
  if (!bySerin) return was === is ? undefined : `${image} has ${is} of ${after.spec.replicas} available`;
  if (before?.spec.replicas === after.spec.replicas) return `${image} ${describeEdit(before, after)}`;
  return `${image} size ${before?.spec.replicas ?? 'none'} -> ${after.spec.replicas}`;
}

function describeEdit(before: KubeObject, after: KubeObject): string {
  const editable = ({
    metadata: { labels, annotations, ownerReferences, finalizers },
    spec,
    status,
  }: KubeObject): object => ({
    labels,
    finalizers,
    annotations,
    owners: ownerReferences?.length,
    spec,
    status,
  });
  return `edited: ${JSON.stringify(diff(editable(before), editable(after)))}`;
}

function describeStatus({ status = {} }: Rollout): string {
  const flags = [
    status.abort && 'abort',
    status.promoteFull && 'promoteFull',
    isPausedAtStep(status) && 'pause',
    status.serin?.guard && `crashes ${status.serin.guard.crashes}`,
  ];
  const position = `stable ${status.stableRS}, current ${status.currentPodHash}, step ${status.currentStepIndex ?? (status.blueGreen?.scaleUpPreviewCheckPoint ? 'last' : '-')}`;
  return `status: ${[position, ...flags.filter(Boolean)].join(', ')}; ${status.phase}: ${status.message ?? ''}`;
}

function describeTraffic({ traffic, limits, rollout }: ObservedState, key: string): string {
  const selections = `stable backend selects ${traffic.backends.stable.hash ?? 'all'}, canary backend ${traffic.backends.canary.hash ?? 'all'}`;
  if (key.startsWith('Service/') && !servicesOf(rollout).includes(key.slice('Service/'.length))) return 'not named';
  if (!limits.routed || !traffic.splitters.includes(key)) return selections;
  const taps = traffic.routes(key).taps.length;
  const others = traffic.routes(key).splits[0]?.others;
  return `${percent(traffic.backendShare(key, 'canary'))}${taps > 0 ? ` and ${taps} managed routes` : ''} to the canary backend${others ? `, ${others} to experiment backends` : ''}`;
}
