// How many pods the workload that a Rollout has taken over from may give up. A standing rule, so a sync that restores it is undone.
import { describeRef, POD_TEMPLATE, ROLLOUT, refTo } from '../../api/kinds.ts';
import { HAND_BACK, REPLACED, REVISION } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { sum } from '../capacity/limits.ts';
import { normalEvent, patchWrite, type RolloutEvent, type Write } from '../decision.ts';
import { type Scene, yieldsToWorkload } from '../rollout/scene.ts';
import { allSettled } from '../traffic/shares.ts';
import type { Moves } from './gate.ts';

/** The Rollout need not be valid. */
export function scalesWorkloadDown({ spec }: Partial<Rollout>): boolean {
  const { kind, scaleDown } = spec?.workloadRef ?? {};
  return kind !== POD_TEMPLATE.kind && Boolean(scaleDown) && scaleDown !== 'never';
}

/** Puts the finalizer on the Rollout or takes it off, and leaves any others. */
export function finalizerWrite(rollout: KubeObject, wanted: boolean, event?: RolloutEvent): Write {
  const others = rollout.metadata.finalizers?.filter((name) => name !== HAND_BACK) ?? [];
  const finalizers = wanted ? [...others, HAND_BACK] : others;
  return patchWrite(refTo(ROLLOUT, rollout), rollout, { metadata: { finalizers } }, event);
}

/** The workload gives up nothing until the Rollout has the finalizer, by which it gets its pods back. */
export function workloadWrites(scene: Scene, moves: Moves, phase: string | undefined): Write[] {
  const { rollout, current } = scene;
  if (rollout.metadata.deletionTimestamp) return [];
  const wanted = scalesWorkloadDown(rollout);
  if (wanted === (rollout.metadata.finalizers?.includes(HAND_BACK) ?? false))
    return wanted ? drain(scene, moves, phase) : [];
  // The pass that numbers a revision writes the Rollout already, and a second write would be refused.
  return rollout.metadata.annotations?.[REVISION] === String(current.number) ? [finalizerWrite(rollout, wanted)] : [];
}

/** How many of its pods the workload has given up in a migration that is not done. */
export function replacedOf({ metadata }: KubeObject): number {
  return Math.max(0, Number.parseInt(metadata.annotations?.[REPLACED] ?? '', 10) || 0);
}

function drain(scene: Scene, { sizes }: Moves, phase: string | undefined): Write[] {
  const policy = scene.rollout.spec.workloadRef?.scaleDown;
  if (!scene.workload || yieldsToWorkload(scene)) return [];
  // Pods that are about to go replace nothing.
  if (scene.restart || [...sizes].some(([revision, size]) => size < revision.available)) return [];
  const { ref, object } = scene.workload;
  const size = object.spec?.replicas ?? 1;
  const stored = object.metadata.annotations?.[REPLACED];
  const replaced = replacedOf(object);

  const done =
    phase === 'Healthy' && scene.limits.replicas > 0 && (!scene.routed || allSettled(scene.traffic.selectors));
  if (!done && policy !== 'progressively') return [];
  const next = done ? 0 : Math.max(0, size - toGiveUp(scene, replaced, phase));
  // Once the migration is done nothing is owed to the workload, so no later trouble revives it.
  const owed = done ? 0 : replaced + size - next;
  const patch = diff(
    { metadata: { annotations: { [REPLACED]: stored } }, spec: { replicas: size } },
    { metadata: { annotations: { [REPLACED]: owed > 0 ? String(owed) : undefined } }, spec: { replicas: next } },
  );
  const event = normalEvent('ScalingWorkload', `Scaled ${describeRef(ref)} from ${size} to ${next}`);
  return patch ? [patchWrite(ref, object, patch, next === size ? undefined : event)] : [];
}

/** One pod for each of the Rollout's that serves and has not yet replaced one. Negative to get back those that a failure took. */
function toGiveUp({ routed, current, stable, revisions }: Scene, replaced: number, phase: string | undefined): number {
  const serving = routed ? stable.available : sum(revisions, (revision) => revision.available);
  // During an update the workload's template is the unproven one.
  return phase === 'Degraded' && current === stable ? serving - replaced : Math.max(0, serving - replaced);
}
