import type { Rollout } from '../../api/rollout.ts';
import { ownedChecks } from '../checks/checks.ts';
import { templateFaults } from '../checks/faults.ts';
import { lackingStepPlugins } from '../checks/step-plugins.ts';
import type { CheckObject } from '../model/checks.ts';
import { NO_PLUGINS } from '../model/plugins.ts';
import { type BoundPolicy, NO_POLICIES } from '../model/policy.ts';
import { recordedSide } from '../model/routing.ts';
import type { Snapshot, ToConfirm } from '../model/snapshot.ts';
import type { ObservedState } from '../model/state.ts';
import { recordedStrategy } from '../model/strategy.ts';
import type { Traffic } from '../model/traffic.ts';
import { observeConfig } from './config.ts';
import { copyNeedsOf } from './copies.ts';
import { knownExperimentBackends } from './experiment-backends.ts';
import { leavingRoutes } from './leaving.ts';
import { observePlacement } from './placement.ts';
import { policiesBinding } from './policies.ts';
import { recover } from './recovery.ts';
import { type Revisions, revisionsOf } from './revisions.ts';
import { keepsStrategy } from './routing-change.ts';
import { observeTraffic } from './traffic.ts';
import { type UsableSpec, withStrategy } from './usable-spec.ts';

/** What a pass finds before it looks at where the update stands. */
export interface Observation
  extends Pick<
    ObservedState,
    'rollout' | 'referenced' | 'placement' | 'config' | 'copyNeeds' | 'traffic' | 'leaving' | 'faults'
  > {
  revisions: Revisions;
  policies: readonly BoundPolicy[];
  isStrategyKept: boolean;
  /** Its AnalysisRuns and Experiments, old ones too. */
  ownedChecks: readonly CheckObject[];
  /** The objects whose absence a fault may rest on. */
  toConfirm: ToConfirm[];
}

/** `valid` is the usable spec's Rollout. */
export function observe(snapshot: Snapshot, usable: UsableSpec, valid: Rollout): Observation {
  const { plugins = NO_PLUGINS } = snapshot.options;
  const recovery = recover(snapshot, valid);
  const written = recovery?.rollout ?? valid;
  const owned = ownedChecks(snapshot, written);
  const trafficOf = (view: Snapshot, rollout: Rollout): Traffic =>
    observeTraffic(view, rollout, recordedSide(rollout), knownExperimentBackends(rollout, owned));
  const asWritten = trafficOf(snapshot, written);
  const config = observeConfig(snapshot, valid, usable.lacksTemplate);
  const problems = [...usable.problems, ...config.problems, ...asWritten.faults.map(({ message }) => message)];

  // The last strategy that could be run stays in force while the spec's is at fault, has dropped a route that is in use, or
  // would get round a policy.
  const recorded = recordedStrategy(written);
  const former = recorded && withStrategy(written, recorded, snapshot.options.plugins);
  const policies = policiesBinding(snapshot.policies ?? NO_POLICIES, valid, valid.status?.serin?.policy?.bindings);
  const isStrategyKept = former !== undefined && keepsStrategy(snapshot, policies, former, written);
  const mayLeave = former && problems.length === 0 && !isStrategyKept;
  const leaving = mayLeave ? leavingRoutes(snapshot, (view) => trafficOf(view, former), asWritten) : undefined;
  const rollout = former && (leaving || isStrategyKept || problems.length > 0) ? former : written;

  const mayStart = problems.length === 0 && rollout.metadata.deletionTimestamp === undefined;
  const known = usable.isUnrecorded ? 'unrecorded' : mayStart ? 'usable' : 'held';
  const template = usable.lacksTemplate ? 'unknown' : known;
  const unstartable = [...templateFaults(rollout, snapshot.get, plugins), ...lackingStepPlugins(rollout, plugins)];
  const revisions = revisionsOf(snapshot, rollout, usable.referenced, template, config);
  return {
    rollout,
    referenced: usable.referenced,
    placement: observePlacement(snapshot),
    revisions,
    policies,
    isStrategyKept,
    config,
    copyNeeds: copyNeedsOf(snapshot, valid, config, revisions, problems.length > 0),
    traffic: rollout === written ? asWritten : trafficOf(snapshot, rollout),
    leaving,
    faults: { spec: problems, checks: unstartable.flatMap((each) => each.problems), lostStatus: recovery?.evidence },
    ownedChecks: owned,
    toConfirm: [
      ...usable.toConfirm,
      ...asWritten.faults.map(({ ref }) => ref).filter(({ name }) => name !== ''),
      ...unstartable.flatMap(({ missing }) => missing ?? []),
    ],
  };
}
