// Suites that keep to their own namespaces, side by side on one control plane and under one controller.

import { beforeAll, describe } from 'vitest';
import { type Child, describeOnRig } from '../rig/index.ts';
import { testAnalysisRuns } from './suites/analysis-runs.ts';
import { testExperiments } from './suites/experiments.ts';
import { testPlans } from './suites/plan.ts';
import { APPLIED_KINDS, testServerSideApply } from './suites/server-side-apply.ts';

describeOnRig('under one controller', { routerCrds: APPLIED_KINDS, concurrent: true }, (rig) => {
  let serin: Child;
  beforeAll(() => {
    serin = rig.startController({ settleSeconds: 1, args: ['--loglevel', 'debug'] });
  });

  describe('AnalysisRuns', () => testAnalysisRuns(rig, () => serin.logs()));
  describe('Experiments', () => testExperiments(rig));
  describe('server-side apply', () => testServerSideApply(rig));
  describe('serin plan', () => testPlans(rig));
});
