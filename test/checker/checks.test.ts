// The rules for analyses and experiments.
import { expect, test } from 'vitest';
import { POD_HASH } from '../../src/api/labels.ts';
import type { Canary } from './manifest.ts';
import { ROUTED, Story } from './story.ts';

const analysis = { templates: [{ templateName: 'health' }] };
const STEP: Canary = { steps: [{ analysis }, { pause: {} }] };
const BACKGROUND: Canary = { analysis, steps: [{ setWeight: 0 }, { pause: {} }] };
const ABORT = { abort: true, phase: 'Degraded' };
const by = <T>(wrong: boolean, right: T, otherwise: T): T => (wrong ? otherwise : right);
const ownedBy = (kind: string, name: string) => [{ kind, name, controller: true }];

/** Serin names the run in the status, and then makes it. */
function run(story: Story, name: string, gate: 'Step' | 'Background'): Story {
  const labels = { [POD_HASH]: 'v2', 'rollout-type': gate, ...(gate === 'Step' && { 'step-index': '0' }) };
  story.status({ canary: { [`current${gate}AnalysisRunStatus`]: { name } } });
  return story.write('AnalysisRun', name, { metadata: { labels, ownerReferences: ownedBy('Rollout', 'web') } });
}

const end = (story: Story, phase: string) => story.write('AnalysisRun', 'first', { status: { phase } });
const atStep = () => run(new Story(STEP).update('v2'), 'first', 'Step');
const watched = () => run(new Story(BACKGROUND).update('v2'), 'first', 'Background');
const next = (story: Story) => story.status({ currentStepIndex: 1 });
const unclear = (story: Story) =>
  end(story, 'Inconclusive').status({ pauseConditions: [{ reason: 'InconclusiveAnalysisRun' }] });
const promoted = (story: Story) => story.command({ pauseConditions: null });

function experimenting(available: number, seconds = 5): Story {
  const metadata = { labels: { [POD_HASH]: 'x' }, ownerReferences: ownedBy('Experiment', 'trial') };
  return new Story({ ...ROUTED, steps: [{ experiment: {} }] })
    .update('v2')
    .write('ReplicaSet', 'x', { metadata, spec: { replicas: 2 } })
    .available('x', available)
    .write('Service', 'baseline', { metadata, spec: { selector: metadata.labels } })
    .wait(seconds);
}

function weighBaseline(story: Story, weight: number): Story {
  const backendRefs = Object.entries({ stable: 100 - weight, canary: 0, baseline: weight }).map(([name, weight]) => ({
    name,
    weight,
  }));
  return story.write('HTTPRoute', 'web', { spec: { rules: [{ backendRefs }] } });
}

// biome-ignore format: one history a row
test.each<[name: string, rule: string, tell: (wrong: boolean) => Story]>([
  ['a step waits for its run', '6 check-skipped', (w) => next(end(atStep(), by(w, 'Successful', 'Running')))],
  ['an inconclusive run waits for a person', '6 check-skipped', (w) => next(w ? unclear(atStep()) : promoted(unclear(atStep())))],
  ['a success does not outlast a retry', '6 check-skipped', (w) => {
    const story = end(atStep(), 'Successful');
    return next(w ? story.command({ abort: true }).status(ABORT).command({ abort: false }).status({ phase: 'Progressing' }) : story);
  }],
  ['a failure aborts', '6 failure-ignored', (w) => end(watched(), 'Failed').status(by<object>(w, ABORT, { message: 'on we go' }))],
  ['a failure that has not been seen cannot', '6 failure-ignored', (w) => end(w ? watched() : watched().lag('AnalysisRun'), 'Failed').status({ message: 'on we go' })],
  ['an abort needs a failure', '7 abort-without-cause', (w) => end(watched().wait(600), by(w, 'Error', 'Successful')).status(ABORT)],
  ['no step is passed unwatched', '6 unwatched', (w) => next(w ? new Story(BACKGROUND).update('v2') : watched())],
  ['inconclusive background analysis holds the steps', '6 check-skipped', (w) => next(end(watched(), by(w, 'Running', 'Inconclusive')))],
  ['a run is not repeated', '6 check-repeated', (w) => run(w ? unclear(watched()) : promoted(unclear(watched())), 'second', 'Background')],
  ['an outcome is final', '6 outcome-changed', (w) => end(end(atStep(), by(w, 'Running', 'Failed')), 'Successful')],
  ["an experiment backend's pods come before its weight", '3 experiment-without-pods', (w) => weighBaseline(experimenting(by(w, 2, 1)), 20)],
  ['so does its Service, by the settle time', '4 experiment-unsettled', (w) => weighBaseline(experimenting(2, by(w, 5, 4)), 20)],
  ['its pods go a settle time after its weight', '4 experiment-removed-under-traffic', (w) => weighBaseline(experimenting(2), 20).wait(5).weight(0).wait(by(w, 5, 4)).write('ReplicaSet', 'x', { spec: { replicas: 0 } })],
])('%s', (_, rule, tell) => {
  expect(tell(false).broken).toEqual([]);
  expect(tell(true).broken).toEqual([rule]);
});
