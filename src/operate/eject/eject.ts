// Gives a workload back to Kubernetes, and takes its Rollout away.

import { isInPlace } from '../../api/in-place/rollout.ts';
import {
  describeRef,
  HORIZONTAL_POD_AUTOSCALER,
  IN_PLACE_DEPLOYMENT,
  IN_PLACE_KINDS,
  POD_TEMPLATE,
  type Ref,
  ROLLOUT,
} from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Rollout } from '../../api/rollout.ts';
import { type Clock, sleep } from '../../cluster/clock.ts';
import type { Cluster } from '../../cluster/port.ts';
import { isMarked } from '../../workloads/marks.ts';
import { workloadRef } from '../../workloads/referenced.ts';
import { untilNoConflict } from '../command.ts';
import { readAll, readObject, unlessForbidden } from '../read.ts';
import { missing, Refusal } from '../state/refusal.ts';
import { releasersAmong, replacerAmong, workloadNamed } from '../target.ts';
import type { HandBack } from './hand-back.ts';
import { InPlaceHandBack } from './in-place.ts';
import { ReplacedHandBack } from './replaced.ts';

const POLL_MS = 500;

export interface EjectOptions {
  clock: Clock;
  /** Default: a minute in place, and otherwise ten. 0 is no limit. */
  timeoutMs?: number | undefined;
  /** Hears each new thing that is waited for, which completes "waiting for …". */
  onWait(what: string): void;
  /** Hears what is left for the person to do, in whole sentences, also if the hand-back then fails. */
  onAdvice(advice: string): void;
}

export interface Ejection {
  workload: Ref;
  /** False if it was Kubernetes' already. */
  changed: boolean;
}

/** `argument` is a Rollout's name or `KIND/NAME`. A name that no Rollout has is taken for a workload's. */
export async function eject(
  cluster: Cluster,
  namespace: string,
  argument: string,
  options: EjectOptions,
): Promise<Ejection> {
  const handBack = await handBackFor(cluster, namespace, argument);
  try {
    return { workload: handBack.workload, changed: await seeThrough(handBack, options) };
  } finally {
    if (handBack.removed.size > 0) {
      const what = [...handBack.removed].join(' and ');
      options.onAdvice(`Remove ${what} from your manifests too, or the next apply undoes this.`);
      for (const advice of [...(handBack.advice ?? []), ...(await leftovers(cluster, handBack))])
        options.onAdvice(advice);
    }
  }
}

async function handBackFor(cluster: Cluster, namespace: string, argument: string): Promise<HandBack> {
  const rollouts = await readAll<Rollout>(cluster, ROLLOUT, { namespace });
  const named = rollouts.find(({ metadata }) => metadata.name === argument);
  const asWorkload = workloadNamed(namespace, argument);
  const ref = named ? workloadRef(named) : (asWorkload ?? (await workloadCalled(cluster, namespace, argument)));
  if (!ref || ref.kind === POD_TEMPLATE) {
    const source = ref ? `takes its template from ${describeRef(ref)}, which runs no pods` : 'has its own template';
    const fix =
      'Create a Deployment with that template and `replicas: 0`, name it in spec.workloadRef in place of the template, and eject again.';
    throw new Refusal(
      'invalid',
      `Rollout ${JSON.stringify(argument)} ${source}, so there is no workload to hand back. ${fix}`,
    );
  }
  const releasers = releasersAmong(rollouts, ref);
  const replacer = named ?? (releasers.length > 0 ? undefined : replacerAmong(rollouts, ref));
  if (replacer && !isInPlace(replacer)) return new ReplacedHandBack(cluster, workloadRef(replacer) ?? ref, replacer);
  if (releasers.length === 0) {
    if (asWorkload) await readObject(cluster, ref);
    else if (!(await cluster.get(ref))) throw missing({ ...ref, kind: ROLLOUT });
  }
  return new InPlaceHandBack(cluster, ref, releasers);
}

/** Kinds can share a name, and then the one that Serin has marked is meant. If there is none at all, this is a Deployment. */
async function workloadCalled(cluster: Cluster, namespace: string, name: string): Promise<Ref> {
  const found = await Promise.all(
    IN_PLACE_KINDS.map((kind) => cluster.get({ kind, namespace, name }).catch(unlessForbidden)),
  );
  const object = found.find((each) => each && isMarked(each)) ?? found.find(Boolean);
  return { kind: IN_PLACE_KINDS.find(({ kind }) => kind === object?.kind) ?? IN_PLACE_DEPLOYMENT, namespace, name };
}

/** Gives whether there was anything to do. */
async function seeThrough(handBack: HandBack, options: EjectOptions): Promise<boolean> {
  const { clock, timeoutMs = handBack.timeoutMs, onWait } = options;
  const end = clock.now() + (timeoutMs || Number.POSITIVE_INFINITY);
  for (let last: string | undefined; ; await sleep(clock, POLL_MS)) {
    const awaited = await untilNoConflict(() => handBack.advance());
    if (!awaited) return last !== undefined;
    if (clock.now() >= end) {
      const unfinished = `${describeRef(handBack.workload)} is not handed back yet: the time ran out while waiting for ${awaited.what}.`;
      throw new Error(`${unfinished} ${awaited.fix} To go on from here, eject it again.`);
    }
    if (awaited.what !== last) onWait(awaited.what);
    last = awaited.what;
  }
}

interface Autoscaler extends KubeObject {
  spec?: { scaleTargetRef?: { kind: string; name: string } };
}

async function leftovers(cluster: Cluster, { workload, rollouts }: HandBack): Promise<string[]> {
  const { kind, name, namespace } = workload;
  const listing = await cluster.list<Autoscaler>(HORIZONTAL_POD_AUTOSCALER, { namespace }).catch(() => undefined);
  const isStranded = ({ spec }: Autoscaler): boolean =>
    spec?.scaleTargetRef?.kind === ROLLOUT.kind &&
    rollouts.some(({ metadata }) => metadata.name === spec.scaleTargetRef?.name);
  const target = `apiVersion ${kind.apiVersion}, kind ${kind.kind} and name ${name}`;
  const autoscalers = (listing?.items ?? [])
    .filter(isStranded)
    .map(
      ({ metadata }) =>
        `HorizontalPodAutoscaler "${metadata.name}" still targets the Rollout, so it scales nothing. Give its scaleTargetRef ${target}.`,
    );
  if (rollouts.every(isInPlace)) return autoscalers;
  const unread = `The autoscalers could not be listed. Give any that targets the Rollout ${target}.`;
  return [
    `If your manifests give ${describeRef(workload)} \`replicas: 0\`, correct that before the next apply.`,
    ...(listing ? autoscalers : [unread]),
  ];
}
