// A revision's template is the submitted one plus what its role adds. The additions are no part of a revision's identity.

import type { PodTemplate } from '../api/objects.ts';
import { apartFrom, withoutAntiAffinity } from './anti-affinity.ts';
import { inRole } from './pod-metadata.ts';
import type { Desired, Revision } from './workload.ts';

export function withAdditions(template: PodTemplate, revision: Revision, { role, update }: Desired): PodTemplate {
  const labelled = withMetadata(template, inRole(template.metadata ?? {}, role, revision.addedMetadata));
  if (!update) return labelled;
  // Once promoted it has none to keep away from, and Argo Rollouts would take a preferred rule for another template.
  const rule = revision === update.stable ? undefined : update.antiAffinity;
  const plain = withoutAntiAffinity(labelled);
  return rule ? apartFrom(plain, rule, update.stable.hash, revision.ref.namespace) : plain;
}

/** `added` is the revision's `addedMetadata`, if the template is a revision's. */
export function withoutAdditions(template: PodTemplate, added?: string): PodTemplate {
  return withoutAntiAffinity(withMetadata(template, inRole(template.metadata ?? {}, undefined, added)));
}

function withMetadata(template: PodTemplate, metadata: PodTemplate['metadata']): PodTemplate {
  return metadata === template.metadata ? template : { ...template, metadata };
}
