// The record of commands, which needs no policy.
import { expect, test } from 'vitest';
import { describeCommand } from '../../../src/api/commands.ts';
import { abort, promote, promoteFull, retry } from '../../../src/operate/actions.ts';
import { Bench } from '../../operate/bench.ts';

const STEPS = {
  steps: [{ setWeight: 25 }, { pause: {} }, { setWeight: 50 }, { pause: { duration: 600 } }, { pause: {} }],
};
const recordOf = ({ rollout }: Bench) => (rollout.status.serin.commands ?? []).map(describeCommand);
const PATCHES = [{ pauseConditions: null }, { abort: true }, { abort: false }, { promoteFull: true }];
const RECORD = [
  'promoted revision 2 at step 2',
  'aborted revision 2 at step 4',
  'retried revision 2',
  'fully promoted revision 2 at step 2',
];
const UNNAMED = RECORD.map((words) => `a client that gave no verified name ${words}`);

async function started() {
  const bench = await Bench.start(STEPS);
  bench.cluster.caller = { username: 'jo' };
  await bench.ship('web:2');
  return bench;
}

test.for([
  [true, RECORD.map((words) => `"jo" ${words}`)],
  [false, UNNAMED],
] as const)(
  "Serin's commands are recorded once each, with a name if the API server verifies that: %s",
  async ([verifies, expected]) => {
    const bench = await started();
    bench.cluster.verifiesNames = verifies;
    for (const command of [promote, abort, retry, promoteFull]) {
      await command(bench.cluster, bench.ref);
      await bench.pass(60);
    }
    expect(recordOf(bench)).toEqual(expected);
    expect(bench.rollout.status.serin).not.toHaveProperty('requests');
  },
);

test("another client's are recorded without a name", async () => {
  const bench = await started();
  for (const status of PATCHES) {
    bench.cluster.store.patch(bench.ref, { status }, 'status');
    await bench.pass(60);
  }
  expect(recordOf(bench)).toEqual(UNNAMED);
});

test('what the controller does by itself is not recorded', async () => {
  const bench = await Bench.start({ steps: [{ setWeight: 25 }, { pause: { duration: 60 } }] });
  await bench.ship('web:2', 600);
  await bench.ship('web:crashing', 900);
  expect(bench.rollout.status.abort).toBe(true);
  await bench.ship('web:3', 600);
  expect([bench.rollout.status.phase, recordOf(bench)]).toEqual(['Healthy', []]);
});

test('it keeps the last 30, and an abort gets through however many wait for a controller', async () => {
  const bench = await started();
  for (let round = 0; round < 2; round++) {
    await bench.stopController();
    for (let count = 0; count < 25; count++)
      await (bench.rollout.status.abort ? retry : abort)(bench.cluster, bench.ref);
    expect(bench.rollout.status.serin.requests).toHaveLength(20);
    bench.startController();
    await bench.pass(60);
    expect(bench.rollout.status.phase).toBe(round === 0 ? 'Degraded' : 'Paused');
  }
  expect(recordOf(bench)).toHaveLength(30);
});

test('a command that no pass can act on is recorded once', async () => {
  const bench = await Bench.inPlace({}, STEPS);
  await bench.ship('web:2');
  bench.cluster.store.delete(bench.deploymentRef);
  bench.cluster.store.patch(bench.ref, { status: { serin: { guard: { promoted: true } } } }, 'status');
  await bench.pass(600);
  expect(recordOf(bench)).toEqual([UNNAMED[0]]);
});
