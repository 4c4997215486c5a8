// A Bench whose Rollout a RolloutPolicy binds.
import { ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { Bench } from './bench.ts';

/** The controller's namespace on a Bench. */
export const HOME = 'default';

export const ANN = { username: 'ann', groups: ['releasers', 'staff'] };
export const BOB = { username: 'bob', groups: ['releasers'] };
export const OLI = { username: 'oli', groups: ['on-call'] };
export const DEV = { username: 'dev', groups: ['staff'] };

export const OVERRIDE = { override: { groups: ['on-call'] } };
export const APPROVAL = { approval: { groups: ['releasers'] }, ...OVERRIDE };
export const FREEZE = { freezes: [{ reason: 'Incident' }], ...OVERRIDE };
export const STEPS = [{ setWeight: 25 }, { pause: {} }];

export const policyRef = (name = 'prod', namespace = 'shop') => ({ kind: ROLLOUT_POLICY, namespace, name });

export async function bind(bench: Bench, spec: object, name = 'prod', namespace = 'shop') {
  const { apiVersion, kind } = ROLLOUT_POLICY;
  await bench.cluster.create(ROLLOUT_POLICY, { apiVersion, kind, metadata: { name, namespace }, spec } as any);
  await bench.pass(5);
}

/** The update to `web:2` has gone as far as the policy and the steps let it. */
export async function bound(spec: object, steps: object[] = STEPS) {
  const bench = await Bench.start({ steps });
  await bind(bench, spec);
  await bench.ship('web:2');
  return bench;
}

/** Creates the Rollout again, which makes its revision a first one. */
export async function deployAgain(bench: Bench) {
  const { apiVersion, kind, spec } = bench.rollout;
  const { name, namespace } = bench.ref;
  await bench.cluster.delete(bench.ref);
  await bench.pass(120);
  await bench.cluster.create(bench.ref.kind, { apiVersion, kind, metadata: { name, namespace }, spec });
  await bench.pass(30);
}
