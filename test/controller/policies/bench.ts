import { ROLLOUT_POLICY } from '../../../src/api/kinds.ts';
import type { Bench } from '../../operate/bench.ts';

const refOf = (name: string, namespace: string) => ({ kind: ROLLOUT_POLICY, namespace, name });

/** Creates the policy, or patches its spec. The controller's namespace is `default`. */
export async function setPolicy(bench: Bench, spec: object, name = 'rules', namespace = 'shop') {
  const { store } = bench.cluster;
  const { apiVersion, kind } = ROLLOUT_POLICY;
  if (store.get(refOf(name, namespace))) store.patch(refOf(name, namespace), { spec });
  else store.create(ROLLOUT_POLICY, { apiVersion, kind, metadata: { name, namespace }, spec });
  await bench.pass(10);
}

export async function deletePolicy(bench: Bench, name = 'rules', namespace = 'shop') {
  bench.cluster.store.delete(refOf(name, namespace));
  await bench.pass(10);
}

/** By image, leaving out those that have none. */
export function sizesIn({ cluster }: Bench) {
  const all = cluster.store.list<any>({ apiVersion: 'apps/v1', kind: 'ReplicaSet', plural: 'replicasets' });
  return Object.fromEntries(
    all.flatMap(({ spec }) => (spec.replicas ? [[spec.template.spec.containers[0].image, spec.replicas]] : [])),
  );
}
