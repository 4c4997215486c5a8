// The names of what an Experiment makes. They follow from its spec, so a creation that is tried twice makes one object.
import { SERVICE_NAME } from '../../api/checks/names.ts';
import type { ExperimentTemplate } from '../../api/experiment.ts';
import { safeHash } from '../../api/hash.ts';
import { templateDigest } from '../../workloads/template.ts';

export interface GroupNames {
  hash: string;
  replicaSet: string;
  /** The name that its Service has, if the template asks for one. */
  service: string;
}

/** A name's 63 characters, less a dash and a hash. */
const LONGEST_STEM = 52;

/** For a template that has yet to start. After that the status has the names, which Argo Rollouts may have chosen. */
export function namesOf(experimentName: string, template: ExperimentTemplate): GroupNames {
  const replicaSet = childName(experimentName, template.name);
  // No revision's hash has an x, whether Serin or Argo Rollouts made it.
  const hash = `x${safeHash(JSON.stringify([experimentName, template.name, templateDigest(template.template)]))}`;
  return { hash, replicaSet, service: template.service?.name || replicaSet };
}

/** `experiment-part`, or where a Service could not have that name, a shortened form with a hash. */
export function childName(experimentName: string, part: string): string {
  const name = `${experimentName}-${part}`;
  if (SERVICE_NAME.test(name)) return name;
  const stem = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^(?![a-z])/, 'x');
  return `${stem.slice(0, LONGEST_STEM).replace(/-$/, '')}-${safeHash(name)}`;
}
