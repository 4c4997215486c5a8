// Reads the RolloutPolicies for a pass, which then gets another when one of them changes.

import { NAMESPACE, ROLLOUT_POLICY } from '../api/kinds.ts';
import type { PolicyReading } from '../core/model/policy.ts';
import { needsNamespaceLabels } from '../core/observe/policies.ts';
import type { Dependencies } from './dependencies.ts';
import { type Assignment, kindsAreReady } from './kind-controller.ts';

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

/** Long enough for a list to be answered, so that a controller's start shows no hold. */
const PATIENCE_MS = 2000;

/** For one Rollout, whose abort or scaling must not wait for a list that hangs or fails. */
export class PolicyReader {
  givesUpAt: number | undefined;
  readonly #assignment: Assignment;

  constructor(assignment: Assignment) {
    this.#assignment = assignment;
  }

  /** Undefined until they have been listed, or `givesUpAt`. */
  read(): PolicyReading | undefined {
    const { dependencies, key, ref } = this.#assignment;
    const reading = readPolicies(dependencies, key, ref.namespace);
    const now = dependencies.runtime.clock.now();
    this.givesUpAt = reading ? undefined : (this.givesUpAt ?? now + PATIENCE_MS);
    if (this.givesUpAt === undefined || now < this.givesUpAt) return reading;
    return {
      home: dependencies.home,
      policies: [],
      unreadable: 'the API server has yet to list them, or the namespaces',
    };
  }
}
