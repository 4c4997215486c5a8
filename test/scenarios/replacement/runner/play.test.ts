// The key checks can fail: each case takes from a scenario the one thing that makes it pass.
import { expect, test } from 'vitest';
import { EmbeddedStage } from '../../runner/embedded-stage.ts';
import { REPLACEMENT_SCENARIOS } from '../index.ts';
import { daemonSet, healthyOn, pausingAt, type Scenario } from '../vocabulary.ts';
import { setupOf } from './manifests.ts';
import { play } from './play.ts';

async function failuresOf(scenario: Scenario, tamper = (_: EmbeddedStage) => {}): Promise<string> {
  const stage = new EmbeddedStage(setupOf(scenario));
  tamper(stage);
  return (await play(scenario, stage).finally(() => stage.stop())).join('\n');
}

function named(name: RegExp): Scenario {
  const scenario = Object.values(REPLACEMENT_SCENARIOS)
    .flat()
    .find((each) => name.test(each.name));
  if (!scenario) throw new Error(`No scenario is named ${name}`);
  return scenario;
}

test.each<[string, RegExp, Partial<Scenario>, RegExp]>([
  [
    'two zones that are disrupted',
    /^after an abort every node/,
    { canary: { topologyKey: '', maxUnavailable: 3, steps: pausingAt(50) } },
    /zonesDown is 2/,
  ],
  [
    'a node that joins on the aborted revision',
    /^after an abort every node/,
    { onAbort: 'Hold' },
    /template is 'v2'; expected 'v1'/,
  ],
  ['a pod that is downgraded', /nothing is downgraded/, { onAbort: 'Restore' }, /created.v1 is 5; expected at most 4/],
  ['a step that releases too many', /goes 1, 3, 5/, { annotation: '40% manual' }, /layout is 'v1 v1 v1 v2 v2'/],
  [
    'a second pod that is down',
    /never gets ready stops the update at one pod/,
    { workload: { podManagementPolicy: 'Parallel' }, canary: { maxUnavailable: 2, steps: pausingAt(60) } },
    /down is 2; expected at most 1/,
  ],
  [
    'an eviction that no budget holds',
    /^a disruption budget holds the update, and then/,
    { objects: [] },
    /expected \/PodDisruptionBudget/,
  ],
])('reports %s', async (_, name, change, failure) => {
  expect(await failuresOf({ ...named(name), ...change })).toMatch(failure);
});

test('reports what a sync releases once no policy holds it', async () => {
  const scenario = named(/^a sync that removes the partition releases nothing while/);
  const script = scenario.script.flatMap((line) =>
    line === 'kill the controller' ? [line, 'delete the policies' as const] : [line],
  );
  expect(await failuresOf({ ...scenario, script })).toMatch(/Line \d+, \{ stays: .*down is 1; expected 0/);
});

test('reports a broken promise that the script says nothing of', async () => {
  const blameSerin = (stage: EmbeddedStage) => {
    const remove = stage.delete.bind(stage);
    stage.delete = async (pod) => {
      const { length } = stage.changes();
      await remove(pod);
      Object.assign(stage.changes()[length] ?? {}, { bySerin: true });
    };
  };
  const scenario: Scenario = {
    name: '',
    ...daemonSet(1),
    canary: { steps: [] },
    script: [{ deletePod: 'a1' }, healthyOn('v1')],
  };
  expect(await failuresOf(scenario)).toBe('');
  expect(await failuresOf(scenario, blameSerin)).toMatch(/promise \d/);
});
