// A Rollout for a person to start from, which releases a workload in place. Nothing is changed.

import { parseCanary } from '../api/in-place/annotation.ts';
import { type InPlaceWorkload, isPodOwner, isStatefulSet } from '../api/in-place/objects.ts';
import { isGenerated, rolloutFor, subscriptionsIn } from '../api/in-place/rollout.ts';
import { describeRef, type Ref, ROLLOUT } from '../api/kinds.ts';
import { CANARY, POLICY, RELEASED_BY } from '../api/labels.ts';
import type { Labels } from '../api/objects.ts';
import { describePolicy } from '../api/policy-words.ts';
import type { Rollout } from '../api/rollout.ts';
import { counted } from '../api/words.ts';
import { sum } from '../core/model/limits.ts';
import { isUpdating } from '../status/update.ts';
import { type Reader, readAll, readObject } from './read.ts';
import { readWorkloadRevisions } from './read-workload.ts';
import { Refusal } from './state/refusal.ts';
import { argumentFor, releasersAmong, replacerAmong, USUAL_STEPS } from './target.ts';

/** These say which tool applied an object, and whoever applies the Rollout sets its own. */
const TOOL_LABELS = /^(app\.kubernetes\.io\/managed-by|helm\.sh\/.*|.*\.toolkit\.fluxcd\.io\/.*)$/;
/** A Rollout's name must fit in a label. */
const LONGEST_NAME = 63;

export interface Adoption {
  rollout: Rollout;
  /** Whole sentences. */
  advice: string[];
}

export async function adoption(reader: Reader, ref: Ref): Promise<Adoption> {
  const workload = await readObject<InPlaceWorkload>(reader, ref);
  const rollouts = await readAll<Rollout>(reader, ROLLOUT, { namespace: ref.namespace });
  const releasers = releasersAmong(rollouts, ref, workload);
  const obstacle = obstacleTo(workload, releasers, replacerAmong(rollouts, ref));
  if (obstacle) throw new Refusal('invalid', `${describeRef(ref)} ${obstacle}.`);
  // Once Serin has the workload, an open update is its own.
  const isKubernetes = isPodOwner(workload) && workload.metadata.annotations?.[RELEASED_BY] === undefined;
  const unfinished = isKubernetes ? await unfinishedUpdate(reader, ref, workload) : undefined;

  const { labels = {}, annotations = {} } = workload.metadata;
  const text = annotations[CANARY];
  const asked = { ...workload.metadata, annotations: { [CANARY]: text ?? USUAL_STEPS } };
  const generated = text === undefined ? releasers.find(isGenerated) : undefined;
  const policy = generated?.metadata.annotations?.[POLICY];
  const { apiVersion, kind, spec } = policy
    ? rolloutFor(workload, generated)
    : rolloutFor({ ...workload, metadata: asked });
  // The annotation's Rollout has the workload's name, or is about to, and Helm takes over nothing that it did not create.
  const taken = [...rollouts.map(({ metadata }) => metadata.name), ...(text === undefined ? [] : [ref.name])];
  const name = freeName(ref.name, taken);
  const metadata = {
    name,
    namespace: ref.namespace,
    labels: unlessEmpty(Object.fromEntries(Object.entries(labels).filter(([key]) => !TOOL_LABELS.test(key)))),
    annotations: unlessEmpty(subscriptionsIn(annotations)),
  };
  const advice = [
    `Nothing was changed. Edit this, and then apply it with kubectl or put it in your chart. ${unfinished ?? 'That replaces no pod.'}`,
    policy
      ? `It has the strategy of ${describePolicy(policy)}, and wins over that. The policy's freezes and approval still apply.`
      : text === undefined
        ? `Its steps are an example: ${USUAL_STEPS}. Apply it before the first template that is to run them.`
        : `It has the steps of ${CANARY}, and wins over that annotation. Remove the annotation once the Rollout is there.`,
    name !== ref.name &&
      `It is named ${name}, since the name ${ref.name} is ${text === undefined && !policy ? "another Rollout's" : `that of the ${policy ? 'policy' : 'annotation'}'s Rollout, which Serin will delete`}. Commands still take ${argumentFor(ref)}.`,
    releasers.some(isUpdating) &&
      'An update is open. Unless it is aborted, it will start again from the first step of this Rollout.',
    isPodOwner(workload) &&
      `Helm and kubectl will not wait for its steps, so have pipelines run \`serin status ${argumentFor(ref)}\`.`,
    isStatefulSet(workload) &&
      'An abort returns updated pods to the stable revision. If that cannot read what a newer one has written, set spec.workloadRef.onAbort to Hold.',
  ];
  return { rollout: { apiVersion, kind, metadata, spec }, advice: advice.filter((each) => each !== false) };
}

/** What Serin would make of an update that Kubernetes has begun. Rejects if that could downgrade a StatefulSet's pods. */
async function unfinishedUpdate(reader: Reader, ref: Ref, workload: InPlaceWorkload): Promise<string | undefined> {
  const { current, running } = await readWorkloadRevisions(reader, workload);
  const older = running.filter((each) => each !== current);
  if (!older[0]) return undefined;
  const left = counted(
    sum(older, ({ size }) => size),
    'pod',
  );
  const state = `${describeRef(ref)} is in the middle of an update, with ${left} left to replace`;
  const fate = `Serin would take revision ${older[0].number} for the stable`;
  if (!isStatefulSet(workload)) return `${state}. ${fate}, and replace pods by the steps at once.`;
  const fix = `Let it finish, with any partition at 0, or undo it. \`kubectl rollout status ${argumentFor(ref)}\` follows it.`;
  throw new Refusal('invalid', `${state}. ${fate}, and return the pods beyond the first step to it. ${fix}`);
}

/** Completes a sentence that begins with the workload. */
function obstacleTo(workload: InPlaceWorkload, releasers: Rollout[], replacer?: Rollout): string | undefined {
  const { metadata, spec } = workload;
  if (isStatefulSet(workload) && workload.spec.updateStrategy?.type === 'OnDelete')
    return 'has the update strategy OnDelete, which leaves its pods to a person or an operator, and allows no partition. Use RollingUpdate';
  if ('strategy' in spec && spec.strategy?.type === 'Recreate')
    return 'has the strategy Recreate, which never runs two revisions at once, as an update in steps must. Use RollingUpdate';
  const written = releasers.find((each) => !isGenerated(each) && !each.metadata.deletionTimestamp)?.metadata.name;
  if (written)
    return `is already released by Rollout "${written}". See that with \`kubectl get rollout ${written} -o yaml\``;
  if (replacer)
    return `has been replaced by Rollout "${replacer.metadata.name}". Hand it back first, with \`serin eject ${replacer.metadata.name}\``;
  const parsed = parseCanary(metadata.annotations?.[CANARY] ?? USUAL_STEPS);
  return 'problem' in parsed ? `has steps that cannot be read. ${parsed.problem}` : undefined;
}

function freeName(wanted: string, taken: readonly string[]): string {
  for (let tries = 0; ; tries++) {
    const suffix = ['', '-rollout'][tries] ?? `-rollout-${tries}`;
    const name = wanted.slice(0, LONGEST_NAME - suffix.length).replace(/[.-]+$/, '') + suffix;
    if (!taken.includes(name)) return name;
  }
}

function unlessEmpty(values: Labels): Labels | undefined {
  return Object.keys(values).length > 0 ? values : undefined;
}
