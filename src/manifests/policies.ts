// Which RolloutPolicies in the files bind an object. Files need not say where they are applied, so some are only assumed to.

import { checkPolicy } from '../api/checks/policy.ts';
import type { InPlaceWorkload } from '../api/in-place/objects.ts';
import { inPlaceKindOf } from '../api/in-place/rollout.ts';
import { DEPLOYMENT, NAMESPACE, type Ref, ROLLOUT_POLICY } from '../api/kinds.ts';
import { memoise } from '../api/memoise.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';
import { type Wanted, wantedRollout } from '../core/in-place/wanted.ts';
import type { BoundPolicy, PolicyReading } from '../core/model/policy.ts';
import { needsNamespaceLabels, policiesBinding, strategiesFor } from '../core/observe/policies.ts';
import { asApplied, groupOf, metadataOf, namespaceOf } from './identity.ts';
import { isAnnotated, workloadKindOf } from './in-place.ts';
import type { Manifest } from './manifests.ts';

/** What a catalog knows that bears on policies. */
interface Files {
  readonly policies: readonly Manifest[];
  readonly rollouts: readonly Manifest[];
  resolve(from: Manifest, ref: Ref): { manifest: Manifest; doubt?: string } | undefined;
}

/** Its `name` has a namespace only if the file gives one. */
export interface WrittenPolicy extends BoundPolicy {
  manifest: Manifest;
  /** The files do not show that it reaches the object's namespace. */
  isAssumed: boolean;
  /** Nor that it is applied with the object at all: it is nearer to another Rollout, and the object names no namespace. */
  isDoubtful: boolean;
  /** The policy and the object, as a controller would find them. */
  applied: { reading: PolicyReading; subject: KubeObject };
}

export function isPolicy({ object: { apiVersion, kind } }: Manifest): boolean {
  return kind === ROLLOUT_POLICY.kind && groupOf(apiVersion) === groupOf(ROLLOUT_POLICY.apiVersion);
}

/** In the controller's order: those of the object's own namespace first, and then by name. */
export function policiesOver(subject: Manifest, files: Files): WrittenPolicy[] {
  const own = metadataOf(subject).namespace;
  const near = addressesOf(files.policies).filter((each) => !own || each.isFarReaching || each.ref.namespace === own);
  const matches = near.flatMap(({ policy, ref }) => {
    const match = files.resolve(subject, ref);
    return match?.manifest === policy ? match : [];
  });
  const rank = ({ applied: { reading, subject } }: WrittenPolicy): number =>
    Number(reading.home !== subject.metadata.namespace);
  return matches
    .flatMap(({ manifest, doubt }) => {
      const found = bindingOf(manifest, subject, files);
      return found ? { ...found, isDoubtful: doubt === 'shared' && !own } : [];
    })
    .sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
}

/** Every Rollout in a repository goes through these. */
const addressesOf = memoise((policies: readonly Manifest[]) =>
  policies.map((policy) => {
    const { namespace = '', name } = metadataOf(policy);
    return {
      policy,
      ref: { kind: ROLLOUT_POLICY, namespace, name },
      isFarReaching: !namespace || selectsNamespaces(policy),
    };
  }),
);

function selectsNamespaces({ object: { spec } }: Manifest): boolean {
  return isRecord(spec) && spec.namespaceSelector !== undefined;
}

/** A `namespaceSelector` works only in the controller's namespace, so a policy that has one is taken to be there. */
function bindingOf(manifest: Manifest, source: Manifest, files: Files): Omit<WrittenPolicy, 'isDoubtful'> | undefined {
  const [written, own] = [metadataOf(manifest), metadataOf(source).namespace];
  const home = written.namespace ?? namespaceOf(source);
  const policy = asApplied(manifest, home);
  const namespace = own ? files.resolve(source, { kind: NAMESPACE, namespace: '', name: own })?.manifest : undefined;
  const isAssumed = selectsNamespaces(manifest)
    ? !own || (!namespace && needsNamespaceLabels(policy, home))
    : !own && written.namespace !== undefined;
  // One that is invalid must keep its fault, and the controller counts it as binding where it cannot tell.
  const isWidened = isAssumed && checkPolicy(policy, home).length === 0;
  const reading: PolicyReading = {
    home,
    policies: [isWidened ? { ...policy, spec: { ...(policy.spec as object), namespaceSelector: {} } } : policy],
    namespaceLabels: namespace ? (metadataOf(namespace).labels ?? {}) : 'the Namespace is not in the files',
  };
  const subject = asApplied(source, own ?? home);
  const [bound] = policiesBinding(reading, subject);
  const name = written.namespace ? `${written.namespace}/${written.name}` : written.name;
  return bound && { ...bound, name, manifest, isAssumed, applied: { reading, subject } };
}

/** Whether it is a whole Deployment that names no steps of its own. */
export function isPlainDeployment(manifest: Manifest): boolean {
  const { spec } = manifest.object;
  const isWhole = isRecord(spec) && spec.selector !== undefined;
  return isWhole && workloadKindOf(manifest)?.kind === DEPLOYMENT.kind && !isAnnotated(manifest);
}

/** The policy whose strategy is meant for a plain Deployment, and what the controller makes of the two. */
export function strategyOver(deployment: Manifest, files: Files): (Wanted & { policy: WrittenPolicy }) | undefined {
  const policy = policiesOver(deployment, files).find(
    (each) => !each.problem && strategiesFor([each], each.applied.subject).length > 0,
  );
  if (!policy) return undefined;
  const { reading, subject } = policy.applied;
  const { namespace = '' } = subject.metadata;
  const users = files.rollouts.filter((each) => takesTemplateOf(deployment, subject.metadata.name, each, files));
  const rollouts = users.map((each) => asApplied(each, namespace));
  return { ...wantedRollout(subject as InPlaceWorkload, rollouts, undefined, reading), policy };
}

function takesTemplateOf(deployment: Manifest, name: string, rollout: Manifest, files: Files): boolean {
  const { spec } = rollout.object;
  if (!isRecord(spec) || !isRecord(spec.workloadRef) || spec.workloadRef.name !== name || inPlaceKindOf({ spec }))
    return false;
  return files.resolve(rollout, { kind: DEPLOYMENT, namespace: namespaceOf(rollout), name })?.manifest === deployment;
}
