// An earlier release leaves Rollouts in each state, and today's takes them over. Each test builds on those before it.
import { beforeAll, expect, test } from 'vitest';
import { STATES, STRATEGIES, Subject } from '../peer/subject.ts';
import { type Child, describeOnRig, type Rig } from '../rig/index.ts';
import { deployed, install } from '../rig/installation.ts';
import { FULL } from '../suite/full.ts';
import { buildRelease, whyNoRelease } from './helpers/releases.ts';

/** When what Serin stores changes, the last commit that stores the former format joins this table. */
const RELEASES = [{ commit: '54eb2e013599258396709cfe7b8692e06897ce3d', stores: 'roles in the status alone' }];

const SETTLE_SECONDS = 1;

/** `npm test` takes each strategy and each state once, and the full set takes every pair. */
const PAIRS = STRATEGIES.flatMap((strategy, row) =>
  STATES.filter((_, column) => FULL || column === (row + 1) % STATES.length).map((state) => ({ strategy, state })),
);

/** Waits for all, so that one failure hides no other. */
async function each(subjects: Subject[], act: (subject: Subject) => Promise<unknown>) {
  expect(subjects).toHaveLength(STRATEGIES.length * (FULL ? STATES.length : 1));
  await Promise.all(
    subjects.map((subject) =>
      act(subject).catch(({ message, actual, expected }) => {
        if (expected) expect.soft(actual, String(subject)).toEqual(expected);
        expect.soft(message, String(subject)).toBeUndefined();
      }),
    ),
  );
}

function suite(rig: Rig, commit: string) {
  let former: Child;
  let subjects: Subject[] = [];

  beforeAll(async () => {
    const { program, manifests } = await buildRelease(commit, rig.sandbox.path('release'));
    await install(rig.cluster, manifests);
    former = rig.startController({ settleSeconds: SETTLE_SECONDS, program });
    await rig.startWorkloads();
  });

  test('it leaves Rollouts at rest, paused, in an analysis and aborted', async () => {
    subjects = await Promise.all(PAIRS.map(({ strategy, state }) => Subject.create(rig, strategy, state)));
    await each(subjects, async (subject) => {
      if (subject.strategy === 'dynamic') await subject.app.referToDeployment('v1');
      await subject.stage();
    });
  });

  test("today's controller replaces no pod, and keeps each step, weight, AnalysisRun and abort", async () => {
    await install(rig.cluster, deployed('cluster/install.yaml'));
    await former.stop();
    rig.startController({ settleSeconds: SETTLE_SECONDS });
    await each(subjects, (subject) => subject.isKept());
    // By now the first passes are long over, so this would show what followed from them.
    await each(subjects, (subject) => subject.isKept());
  });

  test('it completes every update', async () => {
    await each(subjects, (subject) => subject.finish());
  });
}

for (const { commit, stores } of RELEASES) {
  const options = {
    installed: false,
    workloads: false,
    routerCrds: ['TraefikService', 'IngressRoute'],
    unavailable: whyNoRelease(commit),
  };
  describeOnRig(`an upgrade from the release that keeps ${stores}`, options, (rig) => suite(rig, commit));
}
