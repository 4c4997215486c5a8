// A Rollout in place, beside the Deployment that it releases.

import { dirname, resolve } from 'node:path';
import { CANARY } from '../api/labels.ts';
import type { Deployment } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import { asApplied, namespaceOf } from '../manifests/identity.ts';
import { isAnnotated } from '../manifests/in-place.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { asReleased, pairProblems } from '../plan/in-place.ts';
import { workloadRef } from '../workloads/referenced.ts';
import { autoscalerObjects } from './autoscalers.ts';
import { isFromHelm } from './helm.ts';
import { type Remark, refusal, remark } from './rules.ts';
import { lookUp, type Subject } from './subject.ts';

/** The Rollout with the settings that it runs with. Those of a Deployment that is not at hand, or not fit for use, are Kubernetes' defaults. */
export function withItsDeployment(subject: Subject): { rollout: Rollout; remarks: Remark[] } {
  const manifest = deploymentOf(subject);
  const given = manifest && asApplied(manifest, namespaceOf(subject.manifest));
  const problems = given ? pairProblems(subject.written, given) : { deployment: [], rollout: [] };
  const remarks = [
    ...problems.deployment.map((each) => ({ ...refusal(each), manifest })),
    ...problems.rollout.map(refusal),
  ];
  const deployment = (given && remarks.length === 0 ? given : { ...subject.written, spec: {} }) as Deployment;
  const rollout = asReleased(subject.written, deployment, autoscalerObjects(subject));
  // A Deployment without `replicas` is usually sized by an autoscaler, which may be kept elsewhere.
  return { rollout: { ...rollout, spec: { ...rollout.spec, replicas: deployment.spec.replicas } }, remarks };
}

export function deploymentOf(subject: Subject): Manifest | undefined {
  const ref = workloadRef(subject.written);
  return ref && lookUp(subject, ref);
}

/** `claims` has the first Rollout to release each Deployment. */
export function* checkRivals(subject: Subject, claims: Map<string, string>): Generator<Remark> {
  const { manifest, written } = subject;
  if (manifest.annotated) return;
  const [own, name = ''] = [written.metadata.name, written.spec.workloadRef?.name];
  const deployment = deploymentOf(subject);
  const file = resolve(manifest.locate([]).file);
  // Rollouts in other folders may be for other environments, even if they share a Deployment's file.
  const [inFile, inFolder] = [file, dirname(file)].map((scope) => {
    const key = JSON.stringify([written.metadata.namespace, name, scope]);
    if (!claims.has(key)) claims.set(key, own);
    return claims.get(key) === own ? undefined : claims.get(key);
  });
  const rival = inFile ?? inFolder;
  if (rival !== undefined) {
    const message = `is ${quoted(name)}, which Rollout ${quoted(rival)} releases too; apply only one of the two`;
    yield remark(inFile ? 'rollout-conflict' : 'possible-conflict', ['spec', 'workloadRef', 'name'], message);
  }
  if (own === name && deployment && isAnnotated(deployment) && [manifest, deployment].some(isFromHelm)) {
    const cause = `is the name of the Rollout that Serin makes for the Deployment's ${CANARY}, and Helm will not take over an object that it did not create`;
    yield remark('helm-name-clash', ['metadata', 'name'], `${cause}; give this Rollout another name`);
  }
}
