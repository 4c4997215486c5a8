// What the status and the events say of configuration. None of it follows from a Secret's content.

import { normalEvent, type RolloutEvent, warningEvent } from '../../api/changes.ts';
import { describeConfig, entryFor, snapshottedKinds } from '../../api/config.ts';
import { UNDO } from '../../api/labels.ts';
import type { Rollout, RolloutStatus } from '../../api/rollout.ts';
import { type ConfigRecord, configKind } from '../../api/schema/config.ts';
import { conditionOf, type Finding } from '../model/conditions.ts';
import {
  CONFIG_UNDONE,
  COPY_LOST,
  type Config,
  copyKindsOf,
  findCopy,
  haveSameContent,
  knownCopies,
} from '../model/config.ts';
import type { ObservedState } from '../model/state.ts';
import { versionOf } from '../observe/config.ts';

export function configRecordOf({
  rollout,
  config,
  revisions,
  stable,
  isSettling,
}: ObservedState): ConfigRecord | undefined {
  const kinds = [
    ...snapshottedKinds(rollout.spec.config),
    ...[...config.copies, ...revisions.flatMap((each) => [...each.copies, ...each.formerCopies])].map(
      ({ kind }) => kind,
    ),
  ];
  if (kinds.length === 0) return undefined;
  const observed = config.originals
    .filter(({ state }) => state !== 'unread')
    .map((original) => ({ kind: original.kind, name: original.name, version: versionOf(original) }));
  const { hash, digest, copies } = stable;
  const last = rollout.status?.serin?.config?.stable;
  return {
    stable: digest ? { hash, digest, copies: [...copies] } : last?.hash === hash ? last : undefined,
    observed: observed.length > 0 ? observed : undefined,
    settling: isSettling || undefined,
    kinds: configKind.options.filter((kind) => kinds.includes(kind)),
  };
}

/** For a Rollout that has yet to start. Without this record, nothing would find its copies once their kind is `Live` again. */
export function withCopyKinds(status: RolloutStatus, rollout: Rollout): RolloutStatus {
  return { ...status, serin: { ...status.serin, config: { ...status.serin?.config, kinds: copyKindsOf(rollout) } } };
}

/** Completes "waiting for …". */
export function awaitedConfig({
  isSettled,
  changed = 'the template and its configuration',
  wanted,
  copies,
}: Config): string {
  if (!isSettled) return `${changed} to stop changing, so that one apply is one revision`;
  const uncopied = knownCopies(wanted).filter((each) => !findCopy(copies, each));
  return `${uncopied.map(describeConfig).join(', ')} to be copied`;
}

export function configUndone({ config }: ObservedState): Finding | undefined {
  const { undo, originals, copies } = config;
  const undone = undo?.copies.filter((copy) => {
    const original = entryFor(originals, copy);
    return original && !(original.state === 'found' && haveSameContent(copies, copy, original.copy));
  });
  if (!undo || !undone?.length) return undefined;
  const message =
    `after an undo, pods get what revision ${undo.revision} had of ${undone.map(describeConfig).join(', ')}, and not what is applied. ` +
    `The next change to the template or the configuration ends that, as does removing the annotation ${UNDO}`;
  return { type: CONFIG_UNDONE, status: 'True', reason: CONFIG_UNDONE, message };
}

export function copyLost({ copyNeeds }: ObservedState): Finding | undefined {
  const lost = copyNeeds.lost.find(({ isOnItsWay }) => !isOnItsWay);
  if (!lost) return undefined;
  const message =
    `${lost.copy.copy}, revision ${lost.revision.number}'s copy of ${describeConfig(lost.copy)}, is gone, so its new pods ` +
    'cannot get their content; put that content back in the original, or promote a revision that has its copies';
  return { type: COPY_LOST, status: 'True', reason: COPY_LOST, message };
}

export function configEvents(state: ObservedState, after: RolloutStatus): RolloutEvent[] {
  const { rollout, current, stable, config, isSettling, faults } = state;
  const before = rollout.status ?? {};
  const isNew = before.currentPodHash !== current.hash;
  const events: RolloutEvent[] = [];
  if (conditionOf(before.conditions, CONFIG_UNDONE) && !config.undo && !conditionOf(after.conditions, CONFIG_UNDONE)) {
    const isSwitchedOff = current.copies.some((copy) => !entryFor(config.originals, copy));
    const isOverruled = isNew || isSettling || isSwitchedOff || faults.spec.length > 0;
    events.push(
      isOverruled
        ? warningEvent(
            'ConfigUndoEnded',
            'The undo has ended, so the template and configuration that are applied count again',
          )
        : normalEvent(
            'ConfigUndoEnded',
            'The undo has ended, since the configuration that is applied is the one that runs',
          ),
    );
  }
  const changed = current.copies.filter((copy) => {
    const former = entryFor(stable.copies, copy);
    return former && !haveSameContent(config.copies, former, copy.copy);
  });
  if (isNew && changed.length > 0) {
    const message = `Revision ${current.number} differs from the stable in ${changed.map(describeConfig).join(', ')}`;
    events.push(normalEvent('ConfigChanged', message));
  }
  return events;
}
