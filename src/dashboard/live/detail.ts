import { isDeepStrictEqual } from 'node:util';
import type { Ref } from '../../api/kinds.ts';
import type { UserInfo } from '../../api/objects.ts';
import type { Clock } from '../../cluster/clock.ts';
import { numbersIn, thresholdsOf } from '../../core/analysis/thresholds.ts';
import { checkRollout } from '../../core/observe/validity.ts';
import { KeyReader } from '../../operate/config/changes.ts';
import { historyOf } from '../../operate/history.ts';
import { holdsAhead } from '../../operate/holds-ahead.ts';
import { type Reader, readRollout } from '../../operate/read.ts';
import { type RolloutObjects, resolved, templateOfWorkload, workloadIn } from '../../operate/state/objects.ts';
import { type Kept, revisionsIn } from '../../operate/state/revisions.ts';
import type { AnalysisRunView } from '../../operate/view/analysis.ts';
import { rolloutView } from '../../operate/view/rollout.ts';
import { revisionsAmong, wayBack } from '../../operate/way-back.ts';
import { why } from '../../operate/why/why.ts';
import { policyRecordIn } from '../../status/policy.ts';
import { standingOf } from '../../status/standing.ts';
import type { Detail, Plot } from '../protocol/messages.ts';
import { type Caller, grantsOf } from './grants.ts';
import type { Subject } from './streams.ts';
import { onceSeen } from './unseen.ts';

/** One Rollout, with all that belongs to it. No ConfigMap or Secret is watched, and the copies are read from `cluster`. */
export function pageOf(ref: Ref, cluster: Reader, caller: Caller, clock: Clock): Subject {
  const keys = new KeyReader(cluster);
  let sent: Detail | undefined;
  return async (reader) => {
    const objects = await onceSeen(
      clock,
      () => readRollout(reader, ref),
      (read) =>
        sent !== undefined &&
        sent.why.state !== 'unseen' &&
        standingOf(read.subject, workloadIn(read)).state === 'unseen',
    );
    const user = policyRecordIn(objects.subject).candidate === undefined ? undefined : await caller();
    const detail = detailOf(objects, await keys.withKeys(objects.subject, historyOf(objects)), user, clock.now());
    if (isDeepStrictEqual(detail, sent)) return undefined;
    sent = detail;
    return { type: 'detail', detail };
  };
}

function detailOf(
  objects: RolloutObjects,
  history: Detail['history'],
  user: UserInfo | undefined,
  now: number,
): Detail {
  const view = rolloutView(objects);
  const { approve, override } = grantsOf(view.policy, user);
  const runs = view.revisions
    .flatMap((revision) => [revision, ...revision.experiments])
    .flatMap(({ analysisRuns }) => analysisRuns);
  return {
    view,
    why: why(objects, view),
    history,
    plots: runs.flatMap(plotsOf),
    grants: { approve: approve.map(({ name }) => name), override: override.map(({ name }) => name) },
    containers: containersOf(objects),
    waysBack: waysBackOf(objects, now),
    holdsAhead: holdsAhead(objects.subject, workloadIn(objects)),
  };
}

/** The controller's rules can be applied only to a valid Rollout whose template could be read. */
function waysBackOf(objects: RolloutObjects, now: number): Detail['waysBack'] {
  if ('problems' in checkRollout(objects.subject) || !resolved(objects).spec.template) return {};
  const kept = revisionsIn(objects);
  const revisions = revisionsAmong(objects, kept);
  // One from before the snapshots were switched on comes back as a new revision.
  const isWhole = ({ copies }: Kept): boolean => copies.length > 0 || revisions.stable.copies.length === 0;
  return Object.fromEntries(
    kept.map((each) => [each.hash, wayBack(objects.subject, revisions, each.hash, now, isWhole(each))]),
  );
}

function plotsOf(run: AnalysisRunView): Plot[] {
  return run.metrics.map((metric) => {
    const { path, thresholds } = thresholdsOf(metric);
    const values = metric.measurements.map(({ value }) =>
      metric.provider === 'compare' ? badPercentagesIn(value) : numbersIn(value, path),
    );
    return { run: run.name, metric: metric.name, thresholds, values };
  });
}

/** The canary's and the baseline's, from `canary 3/100, baseline 1/100`. None until both have had requests. */
function badPercentagesIn(value = ''): number[] {
  const both = [...value.matchAll(/(\d+)\/(\d+)/g)].map(([, bad, total]) => (100 * Number(bad)) / Number(total));
  return both.every(Number.isFinite) ? both : [];
}

/** The CRD does not check a template's shape. */
function containersOf(objects: RolloutObjects): Detail['containers'] {
  const workload = workloadIn(objects);
  const template = workload ? templateOfWorkload(workload) : objects.subject.spec.template;
  const { containers, initContainers } = template?.spec ?? {};
  return [containers, initContainers]
    .flat()
    .flatMap((each) => (each?.name ? [{ name: String(each.name), image: String(each.image ?? '') }] : []));
}
