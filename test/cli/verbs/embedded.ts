// Runs a verb on a Bench's cluster, as the command line would on a real one.
import { onTestFinished } from 'vitest';
import { DEPLOYMENT } from '../../../src/api/kinds.ts';
import { report } from '../../../src/cli/program.ts';
import { Session } from '../../../src/cli/verbs/session.ts';
import { intercept } from '../../../src/cluster/intercept.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import type { Bench } from '../../operate/bench.ts';
import { fakeTerminal } from '../in-process.ts';

/** The result can be awaited, and meanwhile has the output so far and, once there is one, the exit code. */
export function running(bench: Bench, flags: any, verb: (session: Session) => Promise<void>) {
  const { terminal, output, interrupt } = fakeTerminal();
  const whole = flags.through ?? intercept(bench.cluster, (_, send) => send());
  const cluster = { ...(flags.rolloutsOnly ? rolloutsOnly(bench) : whole) };
  const session = new Session(terminal, { output: 'text', ...flags }, { ...cluster, namespace: 'shop' } as any);
  const state: { code?: number } = {};
  const ended = verb(session)
    .then(
      () => 0,
      (error) => report(error, terminal),
    )
    .then((code) => ({ ...output, ...Object.assign(state, { code }) }));
  onTestFinished(interrupt);
  return Object.assign(ended, { output, state, interrupt });
}

export const rolloutsOnly = (bench: Bench) =>
  intercept(bench.cluster, ({ kind }, send) =>
    kind.kind === 'Rollout' ? send() : Promise.reject(new ApiError(403, 'forbidden')),
  );

/** Moves the Rollout's template to a Deployment. */
export async function referToWorkload(bench: Bench) {
  const { selector, template } = bench.rollout.spec;
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'source' };
  const { name, ...type } = workloadRef;
  const source = { ...type, metadata: { name, namespace: 'shop' }, spec: { replicas: 0, selector, template } };
  await bench.cluster.create(DEPLOYMENT, source);
  await bench.cluster.patch(bench.ref, { spec: { template: null, workloadRef } });
  await bench.pass(30);
}
