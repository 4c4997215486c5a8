// The policies that bind a Rollout in a cluster. Only its status tells which namespace is the controller's, and which policies there
// select the Rollout's. It also stands in for a policy that the user may not read.

import { checkPolicy } from '../api/checks/policy.ts';
import { ROLLOUT_POLICY } from '../api/kinds.ts';
import { POLICY } from '../api/labels.ts';
import type { KubeObject } from '../api/objects.ts';
import { policyName, type RolloutPolicy } from '../api/policy.ts';
import { describeApproval } from '../api/policy-words.ts';
import { describeProblem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import type { Binding, PolicyRecord } from '../api/schema/policy-record.ts';
import { parseTime } from '../api/time.ts';
import { hasStatus } from '../cluster/port.ts';
import type { BoundPolicy } from '../core/model/policy.ts';
import { policiesBinding } from '../core/observe/policies.ts';
import { listed, type Reader } from './listing.ts';
import { fieldsOf } from './loose.ts';
import { describeUnusable, policyPlanOf } from './policies.ts';
import type { PolicyPlan } from './report.ts';

export interface LivePolicies {
  policies: PolicyPlan[];
  /** Why every update is held. */
  problems: string[];
  notes: string[];
}

export async function policiesIn(cluster: Reader, rollout: Rollout, now: number): Promise<LivePolicies> {
  const { metadata, status } = rollout;
  const record = status?.serin?.policy ?? {};
  const { bindings = [], unreadable, firstDeploy } = record;
  const inNamespace = (await listed(cluster, ROLLOUT_POLICY, metadata.namespace ?? '', 403)).map(
    ({ object }) => object,
  );
  const local = inNamespace.filter(({ spec }) => fieldsOf(spec).namespaceSelector === undefined);
  const others = bindings.filter(({ name }) => !local.some((each) => policyName(each) === name));
  const found = [
    ...policiesBinding({ home: '', policies: local }, rollout, bindings),
    ...(await Promise.all(others.map((binding) => policyBehind(cluster, binding)))).flat(),
  ];
  // Approvals are for one revision, and what is planned after a first deploy or an edit is another.
  const isCurrent = !firstDeploy && status?.observedGeneration === String(metadata.generation);
  const grantsOf = (name: string): Binding | undefined => bindings.find((each) => isCurrent && each.name === name);
  const policies = found.map((each) => ({
    ...('object' in each ? policyPlanOf(each, now, grantsOf(each.name)) : fromStatus(each, record, isCurrent, now)),
    ...(metadata.annotations?.[POLICY] === each.name && { givesStrategy: true as const }),
  }));
  const invalid = found.flatMap(({ name, problem }) =>
    problem && grantsOf(name)?.override?.user === undefined ? describeUnusable(name, problem) : [],
  );
  const problems = [...(unreadable ? [`every update is held, since ${unreadable}`] : []), ...invalid];
  return { policies, problems, notes: [...notesOn(record)] };
}

/** The binding itself if the policy may not be read, and nothing if it has been deleted since. */
async function policyBehind(cluster: Reader, binding: Binding): Promise<(BoundPolicy | Binding)[]> {
  const [namespace = '', name = ''] = binding.name.split('/');
  let object: KubeObject | undefined;
  try {
    object = await cluster.get({ kind: ROLLOUT_POLICY, namespace, name });
  } catch (error) {
    if (hasStatus(error, 403)) return [binding];
    throw error;
  }
  if (!object) return [];
  const [fault] = checkPolicy(object, undefined);
  const problem = fault ? describeProblem(fault) : binding.problem;
  const spec = problem ? {} : (object as RolloutPolicy).spec;
  return [{ name: binding.name, object, spec, problem, selector: binding.selector, isRemembered: false }];
}

function fromStatus(binding: Binding, { candidate }: PolicyRecord, isCurrent: boolean, now: number): PolicyPlan {
  const { name, freeze, approval, override } = binding;
  return {
    name,
    freeze: (parseTime(freeze?.until) ?? Number.POSITIVE_INFINITY) > now ? freeze : undefined,
    approval: approval && { ...approval, awaited: undefined, approvers: isCurrent ? approval.approvers : undefined },
    override: override && { ...override, user: isCurrent ? override.user : undefined },
    unknown: candidate === undefined ? 'everything' : 'laterFreezes',
  };
}

function* notesOn({ bindings = [], firstDeploy, unverified }: PolicyRecord): Generator<string> {
  if (firstDeploy) {
    yield 'Its first deploy is held, and has no pods. The plan assumes that it is let through, and shows the update after it.';
    for (const { name, approval } of bindings)
      if (approval?.awaited) yield `The first deploy needs ${describeApproval(name, { ...approval, aboveWeight: 0 })}.`;
  }
  if (unverified)
    yield "No approval or override counts until Serin's admission policy that verifies names is in force. The plan assumes that it is.";
}
