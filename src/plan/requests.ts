// What the scheduler sets aside for pods.

import { memoise } from '../api/memoise.ts';
import type { PodTemplate } from '../api/objects.ts';
import { parseQuantity } from '../api/schema/quantity.ts';
import { sum } from '../core/model/limits.ts';
import { type Fields, fieldsOf, records } from './loose.ts';
import type { PodGroup } from './pod-groups.ts';
import type { Requests } from './report.ts';

type Resource = keyof Requests;

export const NO_REQUESTS: Requests = { cpu: null, memory: null };

export function requestsOf(groups: readonly PodGroup[]): Requests {
  const total = (resource: Resource): number | null => {
    const amount = sum(groups, ({ size, template }) => size * ofTemplate(template)[resource]);
    return Number(amount.toPrecision(12)) || null;
  };
  return { cpu: total('cpu'), memory: total('memory') };
}

export function largerRequests(a: Requests, b: Requests): Requests {
  const larger = (resource: Resource): number | null => Math.max(a[resource] ?? 0, b[resource] ?? 0) || null;
  return { cpu: larger('cpu'), memory: larger('memory') };
}

const ofTemplate = memoise(({ spec = {} }: PodTemplate) => ({
  cpu: ofPod(spec, 'cpu'),
  memory: ofPod(spec, 'memory'),
}));

/** Init containers run one at a time, each beside the sidecars before it. A request for the whole pod replaces all that. */
function ofPod(spec: Fields, resource: Resource): number {
  let sidecars = 0;
  let starting = 0;
  for (const container of records(spec.initContainers)) {
    const amount = ofContainer(container, resource);
    starting = Math.max(starting, sidecars + amount);
    if (container.restartPolicy === 'Always') sidecars += amount;
  }
  const running = sidecars + sum(records(spec.containers), (container) => ofContainer(container, resource));
  const whole =
    written(spec, 'requests', resource) ?? (Math.max(starting, running) || written(spec, 'limits', resource));
  return whole ?? 0;
}

/** A limit without a request is the request too. */
function ofContainer(container: Fields, resource: Resource): number {
  return written(container, 'requests', resource) ?? written(container, 'limits', resource) ?? 0;
}

function written({ resources }: Fields, field: 'requests' | 'limits', resource: Resource): number | undefined {
  return parseQuantity(fieldsOf(fieldsOf(resources)[field])[resource]);
}
