// The strategy in force is one that the user wrote, an update holds under a fault, and no route is left with traffic.

import { isDeepStrictEqual } from 'node:util';
import { TRAFFIC_STAMP } from '../../../src/api/labels.ts';
import type { Deployment } from '../../../src/api/objects.ts';
import type { Strategy } from '../../../src/core/model/state.ts';
import type { Breach } from '../change.ts';
import { backFrom } from '../history.ts';
import { isInPlace, strategyWith } from '../in-place.ts';
import { isRefused, isUpdating, type Rollout, stepIndexOf, strategyInForce } from '../manifest.ts';
import type { ObservedState } from '../observed-state.ts';
import type { Write } from '../write.ts';
import { isAdoption } from './deployment.ts';
import { experimentBackendsOf } from './experiment-backends.ts';
import { movesToTwin } from './gates.ts';

export function isOnFormerStrategy(rollout: Rollout): boolean {
  return !isDeepStrictEqual(strategyInForce(rollout), rollout.spec.strategy);
}

export function* strategyHolds(write: Write): Iterable<Breach> {
  const { version, before, after } = write;
  if (!version.records) return;
  yield* updateIsHeld(write);
  const [was, is] = [before, after].map(({ status }) => status.serin?.strategy);
  if (is === undefined || is === was) return;
  const strategy = strategyInForce(after.rollout);
  if (![...strategiesWritten(after)].some((each) => isDeepStrictEqual(each, strategy))) {
    yield { promise: 6, rule: 'strategy-invented', detail: `the spec never had the strategy ${is}` };
  } else if (was !== undefined) yield* routesAreLeftIdle(write);
}

function* strategiesWritten({ version, workload, autoscalers }: ObservedState): Iterable<Strategy | undefined> {
  for (const { object: rollout } of backFrom(version)) {
    if (!rollout) continue;
    if (!isInPlace(rollout)) yield rollout.spec.strategy;
    else
      for (const { object } of backFrom(workload))
        if (object) yield strategyWith(rollout, object as Deployment, autoscalers);
  }
}

function* updateIsHeld(write: Write): Iterable<Breach> {
  const { before, after } = write;
  const [was, is] = [before.status, after.status];
  if (was.stableRS === undefined || before.revisions.length === 0 || !isUpdating(is)) return;
  if (is.currentPodHash !== was.currentPodHash) {
    if (isRefused(is) && !movesToTwin(write) && !isAdoption(write))
      yield { promise: 6, rule: 'moved-under-fault', detail: `${is.currentPodHash} was started under InvalidSpec` };
    return;
  }
  const stepped =
    stepIndexOf(after.rollout) > stepIndexOf(before.rollout) && is.currentStepHash === was.currentStepHash;
  if (stepped && !was.promoteFull && (isRefused(is) || isOnFormerStrategy(after.rollout))) {
    yield { promise: 6, rule: 'moved-under-fault', detail: 'a step was passed while the spec could not be run' };
  }
}

function* routesAreLeftIdle({ before, after }: Write): Iterable<Breach> {
  const { traffic } = before;
  // With no stable Service or subset there is nowhere to return the traffic to.
  if (traffic.backends.stable.labels === undefined) return;
  for (const splitter of traffic.splitters.filter((each) => !after.traffic.splitters.includes(each))) {
    const { splits, taps } = traffic.routes(splitter);
    const isExperimentBackend = (name: string | undefined): boolean =>
      experimentBackendsOf(before).some(({ service }) => service === name);
    const feedsExperiment = splits.some(({ backends }) =>
      backends.some(({ name, weight }) => weight > 0 && isExperimentBackend(name)),
    );
    const proxyView = wasReplaced(before, splitter) ? 'written' : 'lagging';
    if (traffic.backendShare(splitter, 'canary', proxyView) > 0 || taps.length > 0 || feedsExperiment) {
      yield {
        promise: 4,
        rule: 'route-left-behind',
        detail: `${splitter} left the strategy before its traffic had returned`,
      };
    }
  }
}

/** A route that someone else has left without Serin's annotation looks just like one that Serin has let go of. */
function wasReplaced(state: ObservedState, splitter: string): boolean {
  const [kind = '', name = ''] = splitter.split('/');
  const versions = [...backFrom(state.find(kind, name))];
  const stamped = versions.findIndex(({ object }) => object?.metadata.annotations?.[TRAFFIC_STAMP]);
  const since = stamped < 0 ? versions : versions.slice(0, stamped);
  return since[0]?.object !== undefined && (stamped < 0 ? since : since.slice(-1)).every(({ bySerin }) => !bySerin);
}
