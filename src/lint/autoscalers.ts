// The autoscalers in the files: how far they may scale a Rollout, and whether their metrics survive its updates.

import { isInPlace } from '../api/in-place/rollout.ts';
import { DAEMON_SET, DEPLOYMENT, ROLLOUT, VERTICAL_POD_AUTOSCALER } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { quoted } from '../api/words.ts';
import { AUTOSCALERS, scaledAs } from '../manifests/autoscalers.ts';
import { asApplied, metadataOf, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { countsIdlePods, signalsAmong } from '../plan/in-place.ts';
import { boundsFor } from '../plan/range.ts';
import { CANARY } from '../routers/checks.ts';
import type { Range } from './capacity.ts';
import { type Remark, remark } from './rules.ts';
import { lookUp, type Subject } from './subject.ts';

/** Undefined where the files do not say, as when the autoscaler is kept elsewhere. */
export function rangeOf(subject: Subject): Range | undefined {
  const { rollout } = subject;
  const { replicas } = rollout.spec;
  const bounds = boundsFor(rollout, autoscalerObjects(subject));
  return bounds ?? (replicas === undefined ? undefined : { min: replicas, max: replicas });
}

export function* checkAutoscalers(subject: Subject): Generator<Remark> {
  const [first] = ownAutoscalers(subject);
  const inPlace = isInPlace(subject.rollout);
  if (inPlace) yield* checkTargetInPlace(subject);
  else if (!first) yield* checkTarget(subject);
  const {
    trafficRouting,
    dynamicStableScale,
    scaleDownDelaySeconds,
    scaleSelector = 'Auto',
  } = subject.rollout.spec.strategy?.canary ?? {};
  if (!first || !trafficRouting || dynamicStableScale) return;
  const signals = signalsAmong(subject.rollout, autoscalerObjects(subject));
  const name = `${first.object.kind} ${quoted(metadataOf(first).name)}`;
  const needsAll = signals.has('load');
  const needsOneSide = countsIdlePods(signals);
  const conflict = (field: string, message: string): Remark =>
    remark('autoscaler-conflict', [...CANARY, field], message);
  if (inPlace) {
    // Unless one of these fields is in the way, the controller shrinks the stable by itself.
    const field =
      dynamicStableScale === false
        ? 'dynamicStableScale'
        : scaleDownDelaySeconds !== undefined && 'scaleDownDelaySeconds';
    const cause = `keeps all the stable's pods during an update, and ${name} has a memory or Value metric, so it would add too many`;
    if (needsOneSide && field) yield conflict(field, `${cause}; remove it`);
  } else if (needsAll && needsOneSide) {
    yield conflict(
      'trafficRouting',
      `runs up to twice the pods during an update, and ${name} mixes a metric that must count them all (CPU, Pods or a ` +
        'VerticalPodAutoscaler) with one that must not (memory or a Value target); set dynamicStableScale: true',
    );
  } else if (needsAll && scaleSelector === 'Stable') {
    yield conflict('scaleSelector', `hides the canary's load from ${name}, which would remove pods; use Auto`);
  } else if (needsOneSide && scaleSelector === 'All') {
    yield conflict('scaleSelector', `shows idle pods to ${name}, which would add too many; use Auto`);
  }
}

function* checkTarget(subject: Subject): Generator<Remark> {
  const { metadata, spec } = subject.rollout;
  if (!spec.workloadRef) return;
  const { kind, name } = spec.workloadRef;
  for (const manifest of autoscalersOf(subject, `${kind}/${name}`)) {
    if (manifest.object.kind === VERTICAL_POD_AUTOSCALER.kind) continue;
    const cause = `scales the ${kind}, but Rollout ${quoted(metadata.name)} runs its pods`;
    const message = `${cause}; target the Rollout, with apiVersion ${ROLLOUT.apiVersion}`;
    yield { ...remark('autoscaler-target', ['spec', 'scaleTargetRef'], message), manifest };
  }
}

function* checkTargetInPlace(subject: Subject): Generator<Remark> {
  const { metadata, spec } = subject.rollout;
  for (const manifest of autoscalersOf(subject, `${ROLLOUT.kind}/${metadata.name}`)) {
    const { kind, name = '' } = spec.workloadRef ?? {};
    const field = manifest.object.kind === VERTICAL_POD_AUTOSCALER.kind ? 'targetRef' : 'scaleTargetRef';
    const rest =
      kind === DAEMON_SET.kind && field === 'scaleTargetRef'
        ? 'a DaemonSet runs one pod on each node; remove the autoscaler'
        : `in place the pods and replicas are the ${kind}'s; target ${kind} ${quoted(name)}, with apiVersion ${DEPLOYMENT.apiVersion}`;
    const message = `targets Rollout ${quoted(metadata.name)}, but ${rest}`;
    yield { ...remark('autoscaler-target', ['spec', field], message), manifest };
  }
}

function ownAutoscalers(subject: Subject): Manifest[] {
  return autoscalersOf(subject, scaledAs(subject.rollout));
}

function autoscalersOf(subject: Subject, target: string): Manifest[] {
  const namespace = namespaceOf(subject.manifest);
  return AUTOSCALERS.flatMap((kind) => lookUp(subject, { kind, namespace, name: target }) ?? []);
}

/** Those that size the Rollout's pods. */
export function autoscalerObjects(subject: Subject): KubeObject[] {
  return ownAutoscalers(subject).map((autoscaler) => asApplied(autoscaler, namespaceOf(subject.manifest)));
}
