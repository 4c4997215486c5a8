// The autoscalers in the files: how far they may scale a Rollout, and whether their metrics survive its updates.
import { z } from 'zod';
import { quoted } from '../api/checks/problems.ts';
import { HORIZONTAL_POD_AUTOSCALER, ROLLOUT, VERTICAL_POD_AUTOSCALER } from '../api/kinds.ts';
import type { KubeObject } from '../api/objects.ts';
import { type Signal, signalsOf } from '../core/observe/autoscalers.ts';
import { AUTOSCALERS, SCALED_OBJECT } from '../manifests/autoscalers.ts';
import { asApplied, metadataOf, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { boundsFor } from '../plan/range.ts';
import { CANARY } from '../routers/checks.ts';
import type { Range } from './capacity.ts';
import { type Remark, remark } from './rules.ts';
import { lookUp, type Subject } from './subject.ts';

const measured = z.object({ metrics: z.array(z.object({})).optional() });
const triggered = z.object({ triggers: z.array(z.object({ type: z.string(), metricType: z.string().optional() })) });

/** Undefined where the files do not say, as when the autoscaler is kept elsewhere. */
export function rangeOf(subject: Subject): Range | undefined {
  const { rollout } = subject;
  const { replicas } = rollout.spec;
  const bounds = boundsFor(rollout, objectsOf(subject, ownAutoscalers(subject)));
  return bounds ?? (replicas === undefined ? undefined : { min: replicas, max: replicas });
}

export function* checkAutoscalers(subject: Subject): Generator<Remark> {
  const autoscalers = ownAutoscalers(subject);
  const [first] = autoscalers;
  if (!first) return yield* checkTarget(subject);
  const { trafficRouting, dynamicStableScale, scaleSelector = 'Auto' } = subject.rollout.spec.strategy?.canary ?? {};
  if (!trafficRouting || dynamicStableScale) return;
  const signals = signalsAmong(subject, objectsOf(subject, autoscalers));
  const name = `${first.object.kind} ${quoted(metadataOf(first).name)}`;
  const needsAll = signals.has('load');
  const needsOneSide = signals.has('memory') || signals.has('value');
  const conflict = (field: string, message: string): Remark =>
    remark('autoscaler-conflict', [...CANARY, field], message);
  if (needsAll && needsOneSide) {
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

function ownAutoscalers(subject: Subject): Manifest[] {
  return autoscalersOf(subject, `${ROLLOUT.kind}/${subject.rollout.metadata.name}`);
}

function autoscalersOf(subject: Subject, target: string): Manifest[] {
  const namespace = namespaceOf(subject.manifest);
  return AUTOSCALERS.flatMap((kind) => lookUp(subject, { kind, namespace, name: target }) ?? []);
}

function objectsOf({ manifest }: Subject, autoscalers: Manifest[]): KubeObject[] {
  return autoscalers.map((autoscaler) => asApplied(autoscaler, namespaceOf(manifest)));
}

function signalsAmong({ rollout }: Subject, autoscalers: KubeObject[]): Set<Signal> {
  const sound = autoscalers.flatMap(asHorizontal).filter(({ spec }) => measured.safeParse(spec).success);
  return signalsOf({ rollout, canRead: () => true, list: ({ kind }) => sound.filter((each) => each.kind === kind) });
}

/** For a ScaledObject, the HorizontalPodAutoscaler that KEDA makes of it. */
function asHorizontal(object: KubeObject): KubeObject[] {
  if (object.kind !== SCALED_OBJECT.kind) return [object];
  const metrics = triggered
    .safeParse(object.spec)
    .data?.triggers.map(({ type, metricType }) =>
      type === 'cpu' || type === 'memory'
        ? { resource: { name: type } }
        : { external: { target: { type: metricType } } },
    );
  const { kind } = HORIZONTAL_POD_AUTOSCALER;
  return metrics?.length ? [{ ...object, kind, spec: { ...(object.spec as object), metrics } }] : [];
}
