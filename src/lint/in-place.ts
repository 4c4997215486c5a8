// A Rollout in place, beside the workload that it releases.

import { dirname, resolve } from 'node:path';
import { isPodOwner, type PodOwner } from '../api/in-place/objects.ts';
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
import { checkBudgets } from './budgets.ts';
import { isFromHelm } from './helm.ts';
import { checkNodeSelectors } from './node-selectors.ts';
import { type Remark, refusal, remark } from './rules.ts';
import { lookUp, type Subject } from './subject.ts';
import { checkUpdateStrategy } from './update-strategy.ts';

/** The Rollout with the settings that it runs with. Those of a workload that is not at hand, or not fit for use, are Kubernetes' defaults. */
export function withWorkloadInPlace(subject: Subject): { rollout: Rollout; remarks: Remark[] } {
  const { written } = subject;
  const manifest = workloadOf(subject);
  const given = manifest && asApplied(manifest, namespaceOf(subject.manifest));
  const problems = given ? pairProblems(written, given) : { workload: [], rollout: [] };
  const remarks = [
    ...problems.workload.map((each) => ({ ...refusal(each), manifest })),
    ...problems.rollout.map(refusal),
  ];
  const workload = (given && remarks.length === 0 ? given : { ...written, spec: {} }) as Deployment;
  const released = asReleased(written, workload, autoscalerObjects(subject));
  // A workload without `replicas` is a DaemonSet, or is usually sized by an autoscaler, which may be kept elsewhere.
  const rollout = { ...released, spec: { ...released.spec, replicas: workload.spec.replicas } };
  if (!manifest || !isPodOwner(workload)) return { rollout, remarks };
  return { rollout, remarks: checkPodOwner({ ...subject, rollout }, workload, manifest) };
}

function checkPodOwner(subject: Subject, owner: PodOwner, manifest: Manifest): Remark[] {
  return [
    ...[...checkUpdateStrategy(owner)].map((each) => ({ ...each, manifest })),
    ...checkBudgets(subject, owner),
    ...checkNodeSelectors(subject.written.spec.strategy?.canary?.steps ?? [], owner.spec.template),
  ];
}

export function workloadOf(subject: Subject): Manifest | undefined {
  const ref = workloadRef(subject.written);
  return ref && lookUp(subject, ref);
}

/** `claims` has the first Rollout to release each workload. */
export function* checkRivals(subject: Subject, claims: Map<string, string>): Generator<Remark> {
  const { manifest, written } = subject;
  if (manifest.annotated) return;
  const [own, name = ''] = [written.metadata.name, written.spec.workloadRef?.name];
  const workload = workloadOf(subject);
  const file = resolve(manifest.locate([]).file);
  // Rollouts in other folders may be for other environments, even if they share a workload's file.
  const [inFile, inFolder] = [file, dirname(file)].map((scope) => {
    const key = JSON.stringify([written.metadata.namespace, written.spec.workloadRef?.kind, name, scope]);
    if (!claims.has(key)) claims.set(key, own);
    return claims.get(key) === own ? undefined : claims.get(key);
  });
  const rival = inFile ?? inFolder;
  if (rival !== undefined) {
    const message = `is ${quoted(name)}, which Rollout ${quoted(rival)} releases too; apply only one of the two`;
    yield remark(inFile ? 'rollout-conflict' : 'possible-conflict', ['spec', 'workloadRef', 'name'], message);
  }
  if (own === name && workload && isAnnotated(workload) && [manifest, workload].some(isFromHelm)) {
    const cause = `is the name of the Rollout that Serin makes for the ${workload.object.kind}'s ${CANARY}, and Helm will not take over an object that it did not create`;
    yield remark('helm-name-clash', ['metadata', 'name'], `${cause}; give this Rollout another name`);
  }
}
