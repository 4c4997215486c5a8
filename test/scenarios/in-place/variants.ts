// The scenarios that were written for a Rollout with its own ReplicaSets, played with a Deployment in place.

import type { Scenario } from '../vocabulary.ts';

/** Each is looked for in a scenario's JSON, and says why that cannot be played in place. */
export const EXCEPTIONS: [RegExp, string][] = [
  [/"(workloadRef|antiAffinity|scaleSelector|readsConfig)"/, 'it has a setting that is refused in place'],
  [/"(inherit|usurp|delete leaving orphans)"|"kind":"ReplicaSet"/, 'a Rollout in place owns and adopts no ReplicaSet'],
  [/"(scaleTargetRef|HPAReplicas)"/, "an autoscaler reads the Deployment's scale"],
  [
    /invalid template|refusing a template|fault in its template|"name":"a revision with /,
    'the API server refuses such a Deployment',
  ],
  [
    /instance id|created with spec.paused|a missing Service is named|holds a first deploy/,
    'Kubernetes makes the first pods',
  ],
  [/a Rollout that is deleted/, 'the Deployment outlives it, and stays held'],
  [/born with canaryMetadata/, "a ReplicaSet's template must equal the Deployment's"],
  [/phase, conditions and counts describe/, "a new template is no new generation of the Rollout's"],
  [/a route that is \w+ is named, and costs no pod/, "a dynamic canary is always under the Deployment's maxSurge"],
];

export function inPlaceVariants(scenarios: Scenario[]): Scenario[] {
  return scenarios
    .filter((each) => !EXCEPTIONS.some(([pattern]) => pattern.test(JSON.stringify(each))))
    .map((each) => ({ ...each, inPlace: {} }));
}
