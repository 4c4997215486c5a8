// The ReplicaSet and the Service that a template is made into.
import { z } from 'zod';
import { parseAnnotation } from '../../api/annotation.ts';
import type { Experiment } from '../../api/experiment.ts';
import type { Ref } from '../../api/kinds.ts';
import { EXPERIMENT_NAME, EXPERIMENT_TEMPLATE, POD_HASH, SERVICE_PORTS } from '../../api/labels.ts';
import { applyPatch } from '../../api/merge-patch.ts';
import { controlledBy, type KubeObject, type Labels, type PodTemplate, type ReplicaSet } from '../../api/objects.ts';
import type { Group } from './groups.ts';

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

/** Empty, since a creation has no precondition and could land long after it was decided. Pods come with the next write. */
export function newReplicaSet(experiment: Experiment, group: Group): ReplicaSet {
  const { template, selector, minReadySeconds } = group.template;
  const pods = applyPatch(template, { metadata: { labels: { [POD_HASH]: group.hash } } }) as PodTemplate;
  return {
    ...owned(experiment, group, group.pods.ref, pods.metadata?.labels),
    spec: { replicas: 0, minReadySeconds, selector: { ...selector, matchLabels: labelsOf(group) }, template: pods },
  };
}

export function newService(experiment: Experiment, group: Group, ref: Ref): KubeObject {
  const ports = portsOf(experiment, group.template.template);
  // Only a headless Service may have no port.
  const spec = { selector: labelsOf(group), ...(ports.length > 0 ? { ports } : { clusterIP: 'None' }) };
  return { ...owned(experiment, group, ref), spec };
}

function labelsOf({ template, hash }: Group): Labels {
  return { ...template.selector.matchLabels, [POD_HASH]: hash };
}

function owned(experiment: Experiment, group: Group, ref: Ref, labels?: Labels): Omit<KubeObject, 'spec' | 'status'> {
  const { kind, namespace, name } = ref;
  const annotations = { [EXPERIMENT_NAME]: experiment.metadata.name, [EXPERIMENT_TEMPLATE]: group.template.name };
  const metadata = { name, namespace, labels, annotations, ownerReferences: [controlledBy(experiment)] };
  return { apiVersion: kind.apiVersion, kind: kind.kind, metadata };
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
