// A Rollout in place and its workload, as they are written in files. `serin plan` and `serin lint` refuse the same pairs.

import { z } from 'zod';
import { type Problems, problem, under } from '../api/checks/problems.ts';
import { checkShape } from '../api/checks/shape.ts';
import { parseRollout } from '../api/checks/validation.ts';
import { parseCanary } from '../api/in-place/annotation.ts';
import { isPodOwner, type PodOwner, type StatefulSet } from '../api/in-place/objects.ts';
import { releases, replacesPods } from '../api/in-place/rollout.ts';
import { CANARY } from '../api/labels.ts';
import type { Deployment, KubeObject } from '../api/objects.ts';
import type { Problem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import { type Signal, signalsOf } from '../core/observe/autoscalers.ts';
import { asHorizontal } from '../manifests/autoscalers.ts';
import type { Catalog } from '../manifests/catalog.ts';
import { asApplied, metadataOf } from '../manifests/identity.ts';
import { ANNOTATION } from '../manifests/in-place.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { describePlace } from '../manifests/source.ts';
import { withDeployment } from '../workloads/deployment/settings.ts';
import { problemsOfPodOwner, withPodOwner } from '../workloads/pod-owner/settings.ts';
import { fieldsOf } from './loose.ts';
import { podOwnerProblems } from './pod-owner-problems.ts';

const RECREATES = 'is Recreate, which never runs two revisions at once, as an update in steps must; use RollingUpdate';

/** What must have the right type before the Deployment's settings can be read at all. */
const readable = z.object({
  strategy: z
    .object({ type: z.enum(['RollingUpdate', 'Recreate']).optional(), rollingUpdate: z.object({}).optional() })
    .optional(),
});

/** The annotation's value as it is written, which need not be text. */
export function* annotationProblems({ object }: Manifest): Problems {
  const value = fieldsOf(fieldsOf(object.metadata).annotations)[CANARY];
  if (value === undefined) return;
  const parsed = parseCanary(typeof value === 'string' ? value : '');
  if ('steps' in parsed) return;
  // The controller's sentence names the annotation, as the path does here.
  const said = parsed.problem.slice(parsed.problem.indexOf(CANARY) + CANARY.length + 1);
  const type = Array.isArray(value) ? 'a list' : typeof value === 'object' ? 'a mapping' : `a ${typeof value}`;
  const notText = `is ${type}, but an annotation must be text${said.slice(said.lastIndexOf(';'))}`;
  yield problem(ANNOTATION, typeof value === 'string' ? said : notText);
}

/**
 * The Rollout that an annotation stands for has the workload's name, so no other may have it. That is certain only within a
 * file. A folder may hold alternatives, and plainly does if it has several Rollouts of the name.
 */
export function nameClashOf(annotated: Manifest, catalog: Catalog): (Problem & { isCertain: boolean }) | undefined {
  const { name } = metadataOf(annotated);
  const workload = asApplied(annotated, '');
  const namesakes = catalog.namesakesOf(annotated).filter((each) => !releases(asApplied(each, ''), workload));
  const beside = namesakes.find((each) => each.locate([]).file === annotated.locate([]).file);
  const namesake = beside ?? (namesakes.length === 1 ? namesakes[0] : undefined);
  if (!namesake) return undefined;
  const place = describePlace(namesake.locate([]));
  const rival = namesake.annotated
    ? `so does the ${namesake.annotated.object.kind} at ${place}`
    : `the one at ${place} does not release this ${workload.kind} in place`;
  const fix = namesake.annotated
    ? 'write a Rollout of another name for one of the two'
    : 'rename that Rollout, or remove the annotation';
  const cause = `needs a Rollout named ${quoted(name)}, but ${rival}`;
  const effect = `so each new template is held${beside ? '' : ' if both are applied'}`;
  const message = `${cause}, ${effect}; ${fix}`;
  return { path: ANNOTATION, message, isCertain: beside !== undefined };
}

/** What is wrong with the two together: with paths in the workload, and in the Rollout. The Rollout alone must be valid. */
export function pairProblems(rollout: Rollout, object: KubeObject): Record<'workload' | 'rollout', Problem[]> {
  if (isPodOwner(object)) {
    const workload = podOwnerProblems(object);
    const found = workload.length > 0 ? [] : problemsOfPodOwner(rollout, object as PodOwner);
    return { workload, rollout: found.map((message) => problem(['spec', 'workloadRef'], message)) };
  }
  const misshapen = [...under(['spec'], checkShape(readable, object.spec))];
  if (misshapen.length > 0) return { workload: misshapen, rollout: [] };
  const deployment = object as Deployment;
  const parsed = parseRollout(withDeployment(rollout, deployment));
  const found = 'problems' in parsed ? parsed.problems : [];
  const inherited = found.flatMap(({ path, message }) => {
    const own = pathInDeployment(path, rollout);
    return own ? [{ path: own, message }] : [];
  });
  const recreates = deployment.spec.strategy?.type === 'Recreate';
  return {
    workload: [...(recreates ? [problem(['spec', 'strategy', 'type'], RECREATES)] : []), ...inherited],
    rollout: found.filter(({ path }) => !pathInDeployment(path, rollout)),
  };
}

/** Undefined for a field that the Rollout does not take from its Deployment. */
function pathInDeployment(path: Problem['path'], { spec }: Rollout): Problem['path'] | undefined {
  const [root, field, , limit] = path;
  if (root !== 'spec') return undefined;
  if (field !== 'strategy') return fieldsOf(spec)[String(field)] === undefined ? path : undefined;
  const isInherited =
    (limit === 'maxSurge' || limit === 'maxUnavailable') && spec.strategy?.canary?.[limit] === undefined;
  return isInherited ? ['spec', 'strategy', 'rollingUpdate', limit] : undefined;
}

/** What the Rollout's own among these autoscalers go by. They need not be valid. */
export function signalsAmong(rollout: Rollout, autoscalers: readonly KubeObject[]): Set<Signal> {
  const sound = autoscalers.flatMap(asHorizontal);
  return signalsOf({ rollout, canRead: () => true, list: ({ kind }) => sound.filter((each) => each.kind === kind) });
}

/** Whether a metric is misled by the idle pods of a stable that keeps its size. */
export function countsIdlePods(signals: ReadonlySet<Signal>): boolean {
  return signals.has('memory') || signals.has('value');
}

/** The Rollout with the settings that the controller runs it with. The pair must have no problems. `nodes` is a DaemonSet's size. */
export function asReleased(
  rollout: Rollout,
  workload: KubeObject,
  autoscalers: readonly KubeObject[],
  nodes?: number,
): Rollout {
  if (replacesPods(rollout)) {
    const { replicas = 1, template } = (workload as StatefulSet).spec;
    return withPodOwner(rollout, workload as PodOwner, nodes ?? replicas, template);
  }
  const shrinksStable = countsIdlePods(signalsAmong(rollout, autoscalers));
  const { spec } = withDeployment(rollout, workload as Deployment, shrinksStable);
  return { ...rollout, spec: { ...spec, workloadRef: rollout.spec.workloadRef } };
}
