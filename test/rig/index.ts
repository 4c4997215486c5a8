// What tests import. docs/contributing/testing.md describes the rig.
import { afterAll, beforeAll, describe, test } from 'vitest';
import { whyMissing } from './binaries.ts';
import { Rig, type RigOptions } from './rig.ts';

export { kindOf, POD } from './api.ts';
export type { Write } from './control-plane.ts';
export { Metrics } from './metrics.ts';
export { Prometheus, whyNoPrometheus } from './prometheus.ts';
export { serveTls, startProxy } from './proxy.ts';
export type { Child } from './sandbox.ts';
export { type Tally, Traffic, whyNoTraffic } from './traffic.ts';
export { waitFor } from './wait.ts';
export { Rig };

export interface SuiteOptions extends RigOptions {
  /** Why the suite cannot run here, if it needs more than the control plane and that is missing. */
  unavailable?: string;
  /** Its cases run side by side, unless one says otherwise. */
  concurrent?: boolean;
}

// When vitest is killed its workers live on, and so would their rigs.
process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));

// The first run may have to download the programs.
const START_MS = 600_000;

/**
 * A `describe` with a control plane of its own, which runs from before the suite's hooks until after them.
 * Where it cannot run, the suite is skipped with the reason, or fails under CI.
 */
export function describeOnRig(name: string, options: SuiteOptions, body: (rig: Rig) => void): void {
  const reason = whyMissing(['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl']) ?? options.unavailable;
  describe(name, options.concurrent ? { concurrent: true } : {}, () => {
    if (reason) return cannotRun(name, reason);
    const rig = new Rig();
    beforeAll(async () => void (await rig.start(options)), START_MS);
    // A sandbox may hold whole installations, which some disks take minutes to delete.
    afterAll(() => rig.stop(), START_MS);
    body(rig);
  });
}

export function cannotRun(name: string, reason: string): void {
  test('can run here', ({ skip }) => {
    if (process.env.CI) throw new Error(`${reason} Under CI these tests may not be skipped.`);
    // The default reporter shows no reason for a skip.
    process.stderr.write(`Skipping "${name}": ${reason}\n`);
    skip(reason);
  });
}
