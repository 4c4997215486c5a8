// Which Rollout a person means by `deployment/NAME`.

import { deploymentNameOf, isGenerated, isInPlace } from '../api/in-place/rollout.ts';
import { DEPLOYMENT, describeRef, IN_PLACE_DEPLOYMENT, type Ref, ROLLOUT, refTo } from '../api/kinds.ts';
import { CANARY, RELEASED_BY } from '../api/labels.ts';
import { controllerOf, type Deployment } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { type Clock, sleep } from '../cluster/clock.ts';
import { conditionOf } from '../core/model/conditions.ts';
import { type Reader, readAll, readObject, unlessForbidden } from './read.ts';
import { Refusal } from './state/refusal.ts';

/** The ways in which kubectl takes and prints the kind. */
export const DEPLOYMENT_PREFIX = /^deploy(ments?)?((\.v1)?\.apps)?\//i;

export const USUAL_STEPS = '10% 2m, 50% manual';

const PATIENCE_MS = 10_000;
const POLL_MS = 200;

/** The Deployment that an argument such as `deploy/web` names. Undefined for a Rollout's name. */
export function deploymentNamed(namespace: string, argument: string): Ref | undefined {
  if (!DEPLOYMENT_PREFIX.test(argument)) return undefined;
  const name = argument.replace(DEPLOYMENT_PREFIX, '');
  if (name) return { kind: IN_PLACE_DEPLOYMENT, namespace, name };
  throw new Refusal('invalid', `${JSON.stringify(argument)} names no Deployment. Give its name after the slash.`);
}

/** The Rollout that an argument names. One that an annotation has only just asked for is given 10 seconds to appear. */
export async function rolloutNamed(reader: Reader, clock: Clock, namespace: string, argument: string): Promise<Ref> {
  const ref = deploymentNamed(namespace, argument);
  if (!ref) return { kind: ROLLOUT, namespace, name: argument };
  for (const end = clock.now() + PATIENCE_MS; ; await sleep(clock, POLL_MS)) {
    const deployment = await reader.get<Deployment>(ref).catch(unlessForbidden);
    const found = await releaserOf(reader, ref, deployment);
    if (found) return found;
    if (clock.now() >= end) throw new Refusal('invalid', `${describeRef(ref)} has ${CANARY}, but ${NOT_CREATED}`);
  }
}

export const NOT_CREATED =
  'no controller has created its Rollout. Check that one is running, and that its --instance-id and namespaces take in the Deployment.';

/** Undefined while the Deployment's annotation asks for a Rollout that has yet to be created. Rejects if none is to come. */
export async function releaserOf(
  reader: Reader,
  ref: Ref,
  deployment: Deployment | undefined,
): Promise<Ref | undefined> {
  const rollouts = await rolloutsAround(reader, ref, deployment);
  const own = releasersAmong(rollouts, ref.name, deployment);
  const isAsked = deployment?.metadata.annotations?.[CANARY] !== undefined;
  const found = own.find((rollout) => !isAsked || !isLeaving(rollout, deployment));
  if (found) return refTo(ROLLOUT, found);
  if (own.length > 0) return undefined;
  // It is missing or may not be read, and asking again gives the right words for either.
  if (!deployment) await readObject(reader, ref);

  const none = `No Rollout releases ${describeRef(ref)} in place`;
  const replacer = replacerAmong(rollouts, ref.name)?.metadata.name;
  if (replacer && !isAsked)
    throw new Refusal('invalid', `${none}. Rollout "${replacer}" runs its template in its stead, so name that.`);
  if (!isAsked) {
    const fix = `Give it an annotation such as \`${CANARY}: ${USUAL_STEPS}\`, or apply the Rollout that \`serin adopt deployment/${ref.name}\` prints.`;
    throw new Refusal('invalid', `${none}. ${fix}`);
  }
  if (!rollouts.some(({ metadata }) => metadata.name === ref.name)) return undefined;
  const fix = `Delete that Rollout, or apply the one that \`serin adopt deployment/${ref.name}\` prints.`;
  throw new Refusal('invalid', `${none}: ${CANARY} needs the name "${ref.name}", which another Rollout has. ${fix}`);
}

/** Those that name the Deployment, with the one that counts first. One that is written by hand wins over a generated one, if it is valid. */
export function releasersAmong(rollouts: readonly Rollout[], name: string, deployment?: Deployment): Rollout[] {
  const mark = deployment?.metadata.annotations?.[RELEASED_BY];
  const rank = (rollout: Rollout): number =>
    8 * Number(isLeaving(rollout, deployment)) +
    4 * Number(rollout.metadata.name !== mark && conditionOf(rollout.status?.conditions, 'InvalidSpec') !== undefined) +
    2 * Number(isGenerated(rollout)) +
    Number(rollout.metadata.name !== mark);
  return rollouts.filter((rollout) => deploymentNameOf(rollout) === name).sort((a, b) => rank(a) - rank(b));
}

/** One that runs the Deployment's template in ReplicaSets of its own. */
export function replacerAmong(rollouts: readonly Rollout[], name: string): Rollout | undefined {
  return rollouts.find((rollout) => {
    const reference = rollout.spec?.workloadRef;
    return !isInPlace(rollout) && reference?.kind === DEPLOYMENT.kind && reference.name === name;
  });
}

/** It is being deleted, or belongs to a former Deployment of the same name. */
function isLeaving(rollout: Rollout, deployment: Deployment | undefined): boolean {
  const isOrphan = deployment && isGenerated(rollout) && controllerOf(rollout)?.uid !== deployment.metadata.uid;
  return Boolean(rollout.metadata.deletionTimestamp || isOrphan);
}

/** Those of the namespace or, for someone who may not list them, the one that the Deployment's mark or name points to. */
async function rolloutsAround(reader: Reader, { namespace, name }: Ref, deployment?: Deployment): Promise<Rollout[]> {
  const all = await readAll<Rollout>(reader, ROLLOUT, { namespace }).catch(unlessForbidden);
  if (all) return all;
  const likely = deployment?.metadata.annotations?.[RELEASED_BY] ?? name;
  const rollout = await reader.get<Rollout>({ kind: ROLLOUT, namespace, name: likely });
  return rollout ? [rollout] : [];
}
