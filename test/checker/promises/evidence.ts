// Promise 10: a missing status, ReplicaSet or Service is never taken for a good one.

import { POD_HASH } from '../../../src/api/labels.ts';
import { controllerOf, type KubeObject, type ReplicaSet } from '../../../src/api/objects.ts';
import { matches } from '../../../src/api/selector.ts';
import type { Breach } from '../change.ts';
import { backFrom, type Version, type View } from '../history.ts';
import { isInPlace } from '../in-place.ts';
import { isUpdating, type Rollout, type Status, strategyInForce } from '../manifest.ts';
import type { ObservedState, Revision } from '../observed-state.ts';
import { outcomeOn, stableOn } from '../roles.ts';
import { isInWindow } from '../rollback.ts';
import { BACKENDS, type Backend, selectedBy, subsetsIn } from '../traffic.ts';
import { touchesTraffic, type Write } from '../write.ts';
import { isAdoption } from './deployment.ts';
import { pausesAreServed } from './gates.ts';
import { gainsTraffic } from './traffic-before-pods.ts';

export function isRecovery({ kind, before, after }: Write): boolean {
  return kind === 'Rollout' && before.status.stableRS === undefined && after.status.stableRS !== undefined;
}

export function* rolesOutliveStatus(write: Write): Iterable<Breach> {
  const { before, after } = write;
  // The ReplicaSets of a Rollout that has been deleted with them are no evidence for the next one of its name.
  const mayBeOwn = ({ version }: Revision): boolean =>
    [undefined, ownerOf(before)].includes(version?.object && controllerOf(version.object)?.uid);
  if (!isRecovery(write) || isAdoption(write) || !before.revisions.some(mayBeOwn)) return;
  const { stableRS = '', currentPodHash, abort } = after.status;
  const earlier = [...backFrom(before.version)].flatMap(({ object }) =>
    object?.status?.stableRS ? object.status : [],
  );
  if (!mayBeStable(before, stableRS, earlier) && !isPromotedAtOnce(write, earlier[0]?.stableRS)) {
    yield { promise: 10, rule: 'unearned-stable', detail: `${stableRS} became stable when the status was lost` };
  }
  if (!isUpdating(after.status) || before.status.promoteFull) return;
  const [last] = earlier;
  const stood = !last || (last.abort && last.currentPodHash === currentPodHash);
  if (!abort && stood && outcomeOn(before.revision(currentPodHash)) === 'Aborted') {
    yield {
      promise: 10,
      rule: 'abort-forgotten',
      detail: `${currentPodHash} records an abort, and the status has none`,
    };
  }
  if (!abort) yield* pausesAreServed(write, before.rollout, true);
}

function ownerOf({ rollout, workload }: ObservedState): string | undefined {
  return (isInPlace(rollout) ? workload?.object : rollout)?.metadata.uid;
}

/** A candidate with no gate before it, or a rollback within the window, may be found again and promoted in one write. */
function isPromotedAtOnce(write: Write, last: string | undefined): boolean {
  const { before, after } = write;
  const candidate = before.revision(after.status.currentPodHash);
  const isReady = after.limits.replicas === 0 || candidate.available > 0;
  const isOnRecord = stableOn(candidate) !== undefined && outcomeOn(candidate) !== 'Aborted';
  if (isUpdating(after.status) || before.status.abort || !isReady) return false;
  if (isInWindow(before, candidate, before.revision(last))) return true;
  if (!isOnRecord) return false;
  return before.status.promoteFull === true || [...pausesAreServed(write, before.rollout, true)].length === 0;
}

/** `earlier` has the statuses from before the loss, newest first. */
function mayBeStable(state: ObservedState, hash: string, earlier: Status[]): boolean {
  const revision = state.revision(hash);
  const last = earlier[0]?.stableRS;
  if (hash === last) return true;
  const isCandidate = stableOn(revision) !== undefined || outcomeOn(revision) === 'Aborted';
  if (last === undefined) return !isCandidate;
  // The record on the ReplicaSets can lag the status, and goes with them when they are deleted.
  const { labels = {} } = state.revision(last).version?.object?.metadata ?? {};
  const isLastKnown = isInPlace(state.rollout)
    ? 'serin.dev/stable' in labels
    : outcomeOn(state.revision(last)) === 'Promoted';
  if (earlier.some(({ stableRS }) => stableRS === hash)) return !isLastKnown;
  return !isCandidate && state.revisions.every((each) => each.hash === hash);
}

export function* stableComesBack({ version, before, after }: Write): Iterable<Breach> {
  if (!version.records || !after.status.message?.startsWith('StableLost:')) return;
  // The Rollout's annotations are written later in the same pass, and say nothing of the stable.
  if (after.status === before.status) return;
  const { stableRS } = after.status;
  const namesake = before.find('ReplicaSet', `${before.rollout.metadata.name}-${stableRS}`)?.object;
  if (namesake && controllerOf(namesake)?.uid !== ownerOf(before)) return;
  if (namesake && namesake.metadata.labels?.[POD_HASH] !== stableRS) return;
  const carrier = before.revisions.find((each) => stableOn(each)?.hash === stableRS && stableOn(each)?.template);
  if (carrier) yield { promise: 10, rule: 'stable-given-up', detail: `${carrier.hash} carries the stable's template` };
}

/** Whether the backend is there, and its whole selector matches the pods of the revision that it names. */
export function isUsable(state: ObservedState, backend: Backend): boolean {
  const { labels, hash } = state.traffic.backends[backend];
  if (!labels || hash === undefined) return labels !== undefined;
  const planned = hash === state.status.currentPodHash ? state.rollout.spec.template : undefined;
  const template = state.revision(hash).version?.object?.spec.template ?? planned;
  return !template || matches({ matchLabels: labels }, { ...template.metadata?.labels, [POD_HASH]: hash });
}

export function* onlySelectedPodsCount(write: Write): Iterable<Breach> {
  const { before, after } = write;
  if (!touchesTraffic(write)) return;
  for (const backend of BACKENDS.filter((each) => !isUsable(after, each))) {
    const { hash, labels } = after.traffic.backends[backend];
    if (hash !== before.traffic.backends[backend].hash && !retires(write, backend)) {
      yield {
        promise: 10,
        rule: 'selects-no-pods',
        detail: `the ${backend} backend went to ${hash}, whose pods it does not select`,
      };
    } else if (gainsTraffic(write, backend)) {
      const fault = labels ? `selects no pod of ${hash}` : 'is missing';
      yield { promise: 10, rule: 'selects-no-pods', detail: `the ${backend} backend gained traffic, and ${fault}` };
    }
  }
}

/** A canary backend that has no requests returns to the stable whatever it selects. */
function retires({ after: { traffic, status } }: Write, backend: Backend): boolean {
  const isIdle = traffic.splitters.every(
    (splitter) => traffic.backendShare(splitter, 'canary') === 0 && traffic.routes(splitter).taps.length === 0,
  );
  return backend === 'canary' && isIdle && traffic.backends.canary.hash === status.stableRS;
}

/** The ReplicaSets with pods whose hash this write takes off a Service or a DestinationRule. */
export function unhashedBy({ object, previous }: Version, view: View): ReplicaSet[] {
  // A write that was under way as the Rollout went may still replace one hash with another.
  const lost = object && hashesIn(object).length === 0 ? hashesIn(previous?.object) : [];
  if (lost.length === 0) return [];
  return [...view.values()].flatMap((each) => {
    const replicaSet = each.kind === 'ReplicaSet' ? (each.object as ReplicaSet | undefined) : undefined;
    return replicaSet?.spec.replicas && lost.includes(replicaSet.metadata.labels?.[POD_HASH] ?? '') ? [replicaSet] : [];
  });
}

/** For a write that Serin made because it took the Rollout to be gone. */
export function* orphansKeepTraffic(version: Version, view: View, rollout: KubeObject | undefined): Iterable<Breach> {
  // A Service that the Rollout had stopped naming was to be released in any case.
  const strategies = rollout && [(rollout as Rollout).spec.strategy, strategyInForce(rollout as Rollout)];
  if (strategies?.[0] && !JSON.stringify(strategies).includes(JSON.stringify(version.object?.metadata.name))) return;
  // In place the ReplicaSets outlive the Rollout, and a Service may select them all once only one has pods.
  const running = [...view.values()].filter(
    ({ kind, object }) => kind === 'ReplicaSet' && (object as ReplicaSet)?.spec.replicas,
  );
  const isAtRisk = (each: ReplicaSet): boolean =>
    rollout && isInPlace(rollout as Rollout)
      ? running.length > 1 && 'serin.dev/revision' in (each.metadata.labels ?? {})
      : !controllerOf(each);
  for (const { metadata } of unhashedBy(version, view).filter(isAtRisk)) {
    yield {
      promise: 10,
      rule: 'orphan-unhashed',
      detail: `${version.key} lost its hash while ${metadata.name} has pods`,
    };
  }
}

function hashesIn(object: KubeObject | undefined): string[] {
  return [selectedBy(object), ...subsetsIn(object).map(({ labels }) => labels?.[POD_HASH])].flatMap(
    (hash) => hash ?? [],
  );
}
