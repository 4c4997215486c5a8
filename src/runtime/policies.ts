// Reads the RolloutPolicies for a pass, which then gets another when one of them changes.

import { NAMESPACE, ROLLOUT_POLICY } from '../api/kinds.ts';
import type { PolicyReading } from '../core/model/policy.ts';
import { needsNamespaceLabels } from '../core/observe/policies.ts';
import type { Dependencies } from './dependencies.ts';
import { kindsAreReady } from './kind-controller.ts';

/** Undefined until what it needs has been listed, or has failed to be. */
export function readPolicies(dependencies: Dependencies, key: string, namespace: string): PolicyReading | undefined {
  const { cache, reads, home } = dependencies;
  if (!kindsAreReady(dependencies, key, [ROLLOUT_POLICY])) return undefined;
  const namespaces = [...new Set([namespace, home])];
  for (const each of namespaces) reads.noteList(key, ROLLOUT_POLICY, each);
  const unreadable = namespaces.map((each) => cache.doubtAbout(ROLLOUT_POLICY, each)).find(Boolean);
  if (unreadable) return { home, policies: [], unreadable };
  const policies = namespaces.flatMap((each) => cache.store(ROLLOUT_POLICY, each).inNamespace(each));
  if (!policies.some((policy) => needsNamespaceLabels(policy, home))) return { home, policies };

  if (!kindsAreReady(dependencies, key, [NAMESPACE])) return undefined;
  const ref = { kind: NAMESPACE, namespace: '', name: namespace };
  reads.noteObject(key, ref);
  const object = cache.get(ref);
  const labels = object ? (object.metadata.labels ?? {}) : 'the watch of namespaces has yet to report it';
  return { home, policies, namespaceLabels: cache.doubtAbout(NAMESPACE, '') ?? labels };
}
