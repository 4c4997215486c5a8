// Which Rollout a person means by `rollout/NAME`, `deployment/NAME`, `statefulset/NAME` or `daemonset/NAME`.

import { inPlaceRefOf, isGenerated, isInPlace } from '../api/in-place/rollout.ts';
import { kindBefore, withoutKind } from '../api/kind-names.ts';
import { describeRef, type Ref, ROLLOUT, refTo } from '../api/kinds.ts';
import { CANARY, RELEASED_BY } from '../api/labels.ts';
import { controllerOf, type KubeObject } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Clock, sleep } from '../cluster/clock.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { type Reader, readAll, readObject, unlessForbidden } from './read.ts';
import { Refusal } from './state/refusal.ts';

export const USUAL_STEPS = '10% 2m, 50% manual';

const PATIENCE_MS = 10_000;
const POLL_MS = 200;

/** The workload that an argument such as `deploy/web` names. Undefined for a Rollout's name. */
export function workloadNamed(namespace: string, argument: string): Ref | undefined {
  const kind = kindBefore(argument);
  if (!kind?.inPlace) return undefined;
  const name = withoutKind(kind, argument);
  if (name) return { kind, namespace, name };
  throw new Refusal('invalid', `${JSON.stringify(argument)} names no ${kind.kind}. Give its name after the slash.`);
}

/** `statefulset/db`, as Serin and kubectl both take it. */
export function argumentFor({ kind, name }: Ref): string {
  return `${kind.kind.toLowerCase()}/${name}`;
}

/** The Rollout that an argument names. One that an annotation has only just asked for is given 10 seconds to appear. */
export async function rolloutNamed(reader: Reader, clock: Clock, namespace: string, argument: string): Promise<Ref> {
  const ref = workloadNamed(namespace, argument);
  if (!ref) return { kind: ROLLOUT, namespace, name: withoutKind(ROLLOUT, argument) };
  for (const end = clock.now() + PATIENCE_MS; ; await sleep(clock, POLL_MS)) {
    const workload = await reader.get(ref).catch(unlessForbidden);
    const found = await releaserOf(reader, ref, workload);
    if (found) return found;
    if (clock.now() >= end) throw new Refusal('invalid', notCreated(ref));
  }
}

export function notCreated(ref: Ref): string {
  const fix = `Check that one is running, and that its --instance-id and namespaces take in the ${ref.kind.kind}.`;
  return `${describeRef(ref)} has ${CANARY}, but no controller has created its Rollout. ${fix}`;
}

/** Undefined while the workload's annotation asks for a Rollout that has yet to be created. Rejects if none is to come. */
export async function releaserOf(reader: Reader, ref: Ref, workload: KubeObject | undefined): Promise<Ref | undefined> {
  const rollouts = await rolloutsAround(reader, ref, workload);
  const own = releasersAmong(rollouts, ref, workload);
  const isAsked = workload?.metadata.annotations?.[CANARY] !== undefined;
  const found = own.find((rollout) => !isAsked || !isLeaving(rollout, workload));
  if (found) return refTo(ROLLOUT, found);
  if (own.length > 0) return undefined;
  // It is missing or may not be read, and asking again gives the right words for either.
  if (!workload) await readObject(reader, ref);

  const none = `No Rollout releases ${describeRef(ref)} in place`;
  const replacer = replacerAmong(rollouts, ref)?.metadata.name;
  if (replacer && !isAsked)
    throw new Refusal('invalid', `${none}. Rollout "${replacer}" runs its template in its stead, so name that.`);
  if (!isAsked) {
    const fix = `Give it an annotation such as \`${CANARY}: ${USUAL_STEPS}\`, or apply the Rollout that \`serin adopt ${argumentFor(ref)}\` prints.`;
    throw new Refusal('invalid', `${none}. ${fix}`);
  }
  if (!rollouts.some(({ metadata }) => metadata.name === ref.name)) return undefined;
  const fix = `Delete that Rollout, or apply the one that \`serin adopt ${argumentFor(ref)}\` prints.`;
  throw new Refusal('invalid', `${none}: ${CANARY} needs the name "${ref.name}", which another Rollout has. ${fix}`);
}

/** Those that name the workload, with the one that counts first. One that is written by hand wins over a generated one, if it is valid. */
export function releasersAmong(rollouts: readonly Rollout[], ref: Ref, workload?: KubeObject): Rollout[] {
  const mark = workload?.metadata.annotations?.[RELEASED_BY];
  const rank = (rollout: Rollout): number =>
    8 * Number(isLeaving(rollout, workload)) +
    4 * Number(rollout.metadata.name !== mark && conditionOf(rollout.status?.conditions, 'InvalidSpec') !== undefined) +
    2 * Number(isGenerated(rollout)) +
    Number(rollout.metadata.name !== mark);
  const isOwn = (own: Ref | undefined): boolean => own?.kind.kind === ref.kind.kind && own.name === ref.name;
  return rollouts.filter((rollout) => isOwn(inPlaceRefOf(rollout))).sort((a, b) => rank(a) - rank(b));
}

/** One that runs the workload's template in ReplicaSets of its own. */
export function replacerAmong(rollouts: readonly Rollout[], { kind, name }: Ref): Rollout | undefined {
  return rollouts.find((rollout) => {
    const reference = rollout.spec?.workloadRef;
    return !isInPlace(rollout) && reference?.kind === kind.kind && reference.name === name;
  });
}

/** It is being deleted, or belongs to a former workload of the same name. */
function isLeaving(rollout: Rollout, workload: KubeObject | undefined): boolean {
  const isOrphan = workload && isGenerated(rollout) && controllerOf(rollout)?.uid !== workload.metadata.uid;
  return Boolean(rollout.metadata.deletionTimestamp || isOrphan);
}

/** Those of the namespace or, for someone who may not list them, the one that the workload's mark or name points to. */
async function rolloutsAround(reader: Reader, { namespace, name }: Ref, workload?: KubeObject): Promise<Rollout[]> {
  const all = await readAll<Rollout>(reader, ROLLOUT, { namespace }).catch(unlessForbidden);
  if (all) return all;
  const likely = workload?.metadata.annotations?.[RELEASED_BY] ?? name;
  const rollout = await reader.get<Rollout>({ kind: ROLLOUT, namespace, name: likely });
  return rollout ? [rollout] : [];
}
