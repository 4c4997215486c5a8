// The changes to the pods and the Service of an Experiment's template.

import { z } from 'zod';
import { parseAnnotation } from '../../api/annotation.ts';
import { type Change, normalEvent, patchOf } from '../../api/changes.ts';
import type { Experiment, ExperimentTemplate } from '../../api/experiment.ts';
import { EXPERIMENT_NAME, EXPERIMENT_TEMPLATE, POD_HASH, RELEASED_BY, SERVICE_PORTS } from '../../api/labels.ts';
import { controlledBy, type Labels, type PodTemplate } from '../../api/objects.ts';
import { emptyReplicaSet } from '../../workloads/replica-sets/changes.ts';
import { replicaSets } from '../../workloads/replica-sets/index.ts';
import type { MoveOf } from './moves.ts';

// It leaves out `nodePort`, which only one Service can have.
const servicePort = z.object({
  name: z.string().optional(),
  protocol: z.string().optional(),
  appProtocol: z.string().optional(),
  port: z.int(),
  targetPort: z.union([z.int(), z.string()]).optional(),
});
const servicePorts = z.array(servicePort);

const containerPort = z.object({ name: z.string().nullish(), protocol: z.string().nullish(), containerPort: z.int() });
const containers = z.array(z.object({ ports: z.array(containerPort).nullish() }));

type Port = z.infer<typeof servicePort>;

/** An Experiment runs ReplicaSets, whatever runs the pods of its Rollout. */
export function experimentPodChanges({
  experiment,
  pods,
  scale,
  template,
}: MoveOf<'resize-experiment-pods'>): Change[] {
  if (pods.object || !template) return replicaSets.changesToScale(pods, scale);
  const object = emptyReplicaSet(pods, experiment, annotationsOf(experiment, template), template);
  // After a restore it has no owner, and a Deployment in place would adopt it if it had the labels of its pods.
  if (experiment.metadata.annotations?.[RELEASED_BY]) object.metadata.labels = { [POD_HASH]: pods.hash };
  return [
    {
      verb: 'create',
      ref: pods.ref,
      object,
      event: normalEvent('NewReplicaSetCreated', `Created ReplicaSet ${pods.ref.name}`),
    },
  ];
}

export function experimentServiceChanges({
  experiment,
  pods,
  ref,
  service,
  template,
}: MoveOf<'select-experiment-pods'>): Change[] {
  const hash = { [POD_HASH]: pods.hash };
  if (service)
    return service.spec?.selector?.[POD_HASH] === pods.hash
      ? []
      : [patchOf(ref, service, { spec: { selector: hash } })];
  const { kind, namespace, name } = ref;
  const metadata = {
    name,
    namespace,
    annotations: annotationsOf(experiment, template),
    ownerReferences: [controlledBy(experiment)],
  };
  const ports = portsOf(experiment, template.template);
  // Only a headless Service may have no port.
  const spec = {
    selector: { ...template.selector.matchLabels, ...hash },
    ...(ports.length > 0 ? { ports } : { clusterIP: 'None' }),
  };
  return [{ verb: 'create', ref, object: { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec } }];
}

function annotationsOf({ metadata }: Experiment, { name }: ExperimentTemplate): Labels {
  return { [EXPERIMENT_NAME]: metadata.name, [EXPERIMENT_TEMPLATE]: name };
}

/** The ports that routers expect, and then each of the containers' that those do not already name or lead to. */
function portsOf({ metadata }: Experiment, template: PodTemplate): Port[] {
  const ports = parseAnnotation(servicePorts, metadata.annotations?.[SERVICE_PORTS]) ?? [];
  const declared = containers.safeParse(template.spec?.containers).data?.flatMap((each) => each.ports ?? []) ?? [];
  for (const { name, protocol, containerPort: port } of declared) {
    const candidate = { name: name || undefined, protocol: protocol || 'TCP', port, targetPort: port };
    if (!ports.some((each) => clash(each, candidate))) ports.push(candidate);
  }
  if (ports.length === 1) return ports;
  // Each of several needs a name. One that began with "tcp" would tell Istio not to look for HTTP.
  return ports.map((each) => ({
    ...each,
    name: each.name || `port-${each.port}-${each.protocol ?? 'TCP'}`.toLowerCase(),
  }));
}

function clash({ name, protocol = 'TCP', port, targetPort }: Port, other: Port): boolean {
  if (other.name !== undefined && [name, targetPort].includes(other.name)) return true;
  return protocol === other.protocol && [port, targetPort].includes(other.port);
}
