// The objects that a scenario about a StatefulSet or DaemonSet stands for.

import { createHash } from 'node:crypto';
import { CONTROLLER_REVISION, type Kind, NODE, POD, REPLICA_SET, ROLLOUT_POLICY } from '../../../../src/api/kinds.ts';
import { INSTANCE_ID } from '../../../../src/api/labels.ts';
import { applyPatch } from '../../../../src/api/merge-patch.ts';
import type { KubeObject } from '../../../../src/api/objects.ts';
import { kindOf } from '../../../rig/api.ts';
import { NAME } from '../../../simulation/router-objects.ts';
import * as usual from '../../runner/manifests.ts';
import type { Scenario as UsualScenario } from '../../runner/scenario.ts';
import type { Stage } from '../../runner/stage.ts';
import type { Scenario, WorkloadChange } from './scenario.ts';

export const ZONE = 'topology.kubernetes.io/zone';
/** Nodes belong to no namespace, so each DaemonSet selects its own by this label. */
const FLEET = 'fleet';
const POD_START_SECONDS = 5;
/** JSON encoders differ in how they escape these, and the data of a ControllerRevision must stay the same through a patch. */
const COMMAND = ['sh', '-c', 'start && serve < in > out'];

type Place = Pick<Stage, 'namespace' | 'pace'>;

/** What the stages and the usual user need: the Rollout, the other objects, and whether the controller is the scenario's own. */
export function setupOf(scenario: Scenario): UsualScenario {
  const { name, kind, onAbort, canary, blueGreen, routers, objects, podsStartIn = POD_START_SECONDS } = scenario;
  const workloadRef = { apiVersion: 'apps/v1', kind, name: NAME, mode: 'InPlace' as const, onAbort };
  const spec = { selector: undefined, workloadRef, ...scenario.spec };
  const instanceId = scenario.script.includes('kill the controller') ? idOf(scenario) : undefined;
  const labels = instanceId ? { [INSTANCE_ID]: instanceId } : undefined;
  return {
    name,
    replicas: undefined,
    canary,
    blueGreen,
    routers,
    objects,
    podsStartIn,
    spec,
    instanceId,
    labels,
    losesRequests: 'a router or blue-green is only ever refused here',
    script: [],
  };
}

function idOf({ kind, name }: Scenario): string {
  return `${kind}-${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}

/** The kinds whose changes make up its history, events aside. */
export function kindsOf(scenario: Scenario): Kind[] {
  const own = (kind: string, apiVersion = 'apps/v1') => kindOf({ apiVersion, kind });
  const placed = scenario.kind === 'DaemonSet' ? NODE : own('PersistentVolumeClaim', 'v1');
  const others = usual.kindsOf(setupOf(scenario)).filter((kind) => kind !== REPLICA_SET);
  return [own(scenario.kind), CONTROLLER_REVISION, POD, ROLLOUT_POLICY, placed, ...others];
}

/** It has no image until a `deploy`. */
export function workloadOf(scenario: Scenario, place: Place): KubeObject {
  const { kind, replicas, workload } = scenario;
  const { metadata, spec } = usual.templateOf('');
  const template = {
    metadata,
    spec: { ...spec, ...(kind === 'DaemonSet' && { nodeSelector: { [FLEET]: place.namespace } }) },
  };
  const bare = {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: NAME, labels: setupOf(scenario).labels },
    spec: { replicas, selector: { matchLabels: metadata.labels }, template },
  };
  const whole = applyPatch(bare, patchOf({ workload }, place));
  return JSON.parse(JSON.stringify(whole));
}

export function patchOf({ deploy, scale, annotate, workload = {} }: WorkloadChange, { pace }: Place): object {
  const template = deploy && { spec: { containers: [{ name: NAME, image: deploy, command: COMMAND }] } };
  const annotations = annotate === undefined ? undefined : { 'serin.dev/canary': usual.annotationAt(annotate, pace) };
  // This is no merge patch of one by the other, which would lose the nulls.
  const { template: more, ...rest } = usual.atPace(workload, pace);
  const both = (template ?? more) && { ...more, spec: { ...template?.spec, ...more?.spec } };
  return JSON.parse(JSON.stringify({ metadata: { annotations }, spec: { replicas: scale, ...rest, template: both } }));
}

export const nodeName = (name: string, { namespace }: Place) => `${namespace}-${name}`;

export function nodeOf({ nodeLabels }: Scenario, name: string, place: Place): KubeObject {
  const labels = { [FLEET]: place.namespace, [ZONE]: name.slice(0, 1), ...nodeLabels?.[name] };
  return { apiVersion: NODE.apiVersion, kind: NODE.kind, metadata: { name: nodeName(name, place), labels } };
}
