// How many pods the workload that a Rollout has taken over from may give up. A standing rule, so a sync that restores it is undone.
import { describeRef, POD_TEMPLATE } from '../../api/kinds.ts';
import { REPLACED } from '../../api/labels.ts';
import { diff } from '../../api/merge-patch.ts';
import { sum } from '../capacity/limits.ts';
import { normalEvent, patchWrite, type Write } from '../decision.ts';
import type { Scene } from '../rollout/scene.ts';
import { allSettled } from '../traffic/shares.ts';
import type { Moves } from './gate.ts';

export function workloadWrites(scene: Scene, { sizes }: Moves, phase: string | undefined): Write[] {
  const policy = scene.rollout.spec.workloadRef?.scaleDown;
  if (!scene.workload || scene.workload.ref.kind === POD_TEMPLATE || !policy || policy === 'never') return [];
  // Pods that are about to go replace nothing.
  if (scene.restart || [...sizes].some(([revision, size]) => size < revision.available)) return [];
  const { ref, object } = scene.workload;
  const size = object.spec?.replicas ?? 1;
  const stored = object.metadata.annotations?.[REPLACED];
  const replaced = Math.max(0, Number.parseInt(stored ?? '', 10) || 0);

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
