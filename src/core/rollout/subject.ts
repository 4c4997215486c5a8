// What a pass finds before it looks at where the update stands: the strategy in force, the revisions, and every fault.
import type { Rollout } from '../../api/rollout.ts';
import type { Refusal } from '../analysis/templates.ts';
import type { Doubt, Snapshot } from '../decision.ts';
import { NO_PLUGINS } from '../plugins.ts';
import { knownArms } from '../traffic/arms.ts';
import { type Leaving, leavingRoutes } from '../traffic/leaving.ts';
import { observeTraffic, type Traffic } from '../traffic/observe.ts';
import { recordedSide } from '../traffic/routing.ts';
import { lackingStepPlugins } from './plugins/steps.ts';
import { recover } from './recovery.ts';
import { type Revisions, revisionsOf } from './revisions.ts';
import { recordedStrategy } from './strategy.ts';
import { templateFaults } from './trials/check.ts';
import { ownedTrials, type TrialObject } from './trials/trials.ts';
import { type UsableSpec, withStrategy } from './usable-spec.ts';
import type { Workload } from './workload.ts';

export interface Subject {
  /** Valid, with its workload's template and the strategy in force, and with the roles in its status. */
  rollout: Rollout;
  workload: Workload | undefined;
  revisions: Revisions;
  traffic: Traffic;
  /** Its AnalysisRuns and Experiments, old ones too. */
  owned: readonly TrialObject[];
  /** Why some of its trials or plugin steps could not start. */
  faults: readonly Refusal[];
  /** Faults in its spec, workload, Services and routes. While there is one, all that goes on is a retreat. */
  problems: readonly string[];
  leaving: Leaving | undefined;
  /** If the status was lost, what the stable has been told by. */
  recovery: string | undefined;
  doubts: Doubt[];
}

export function subjectOf(snapshot: Snapshot, usable: UsableSpec, valid: Rollout): Subject {
  const { plugins = NO_PLUGINS } = snapshot.options;
  const recovery = recover(snapshot, valid);
  const written = recovery?.rollout ?? valid;
  const owned = ownedTrials(snapshot, written);
  const observe = (view: Snapshot, rollout: Rollout): Traffic =>
    observeTraffic(view, rollout, recordedSide(rollout), knownArms(rollout, owned));
  const asWritten = observe(snapshot, written);
  const problems = [...usable.problems, ...asWritten.faults.map(({ message }) => message)];

  const recorded = recordedStrategy(written);
  const former = recorded && withStrategy(written, recorded, snapshot.options.plugins);
  const leaving =
    former && problems.length === 0 ? leavingRoutes(snapshot, (view) => observe(view, former), asWritten) : undefined;
  const rollout = former && (leaving || problems.length > 0) ? former : written;

  const isHeld = problems.length > 0 || rollout.metadata.deletionTimestamp !== undefined;
  const state = usable.lacksTemplate ? 'unknown' : isHeld ? 'held' : 'usable';
  const faults = [...templateFaults(rollout, snapshot.get, plugins), ...lackingStepPlugins(rollout, plugins)];
  return {
    rollout,
    workload: usable.workload,
    revisions: revisionsOf(snapshot, rollout, usable.workload, state),
    traffic: rollout === written ? asWritten : observe(snapshot, rollout),
    owned,
    faults,
    problems,
    leaving,
    recovery: recovery?.evidence,
    doubts: [
      ...usable.doubts,
      ...asWritten.faults.map(({ ref }) => ref).filter(({ name }) => name !== ''),
      ...faults.flatMap(({ missing }) => missing ?? []),
    ],
  };
}
