import { z } from 'zod';
import type { Ref } from '../../../api/kinds.ts';
import type { KubeObject } from '../../../api/objects.ts';
import type { Probe, Routing } from '../../router.ts';
import { BACKENDS } from '../../weights.ts';
import { backendGroups, experimentGroups, type Forward, type TargetGroup } from './action.ts';

/** Asks whether a load balancer's rules give target groups these weights. */
export const albQuestion = z.object({
  hostname: z.string(),
  /** `resource` is the tag by which the load balancer controller knows the group. `isExperiment` marks an Experiment's. */
  targetGroups: z
    .array(
      z.object({ service: z.string(), resource: z.string(), weight: z.int(), isExperiment: z.boolean().optional() }),
    )
    .min(1),
});

export type AlbQuestion = z.infer<typeof albQuestion>;
type Asked = AlbQuestion['targetGroups'][number];

const status = z.object({
  loadBalancer: z.object({ ingress: z.array(z.object({ hostname: z.string().optional() })) }),
});

/** False while the Ingress has no load balancer to ask, or no action to ask about. */
export function questionFor(routing: Routing, ref: Ref, ingress: KubeObject, forward: Forward): Probe | false {
  const hostnames = status.safeParse(ingress.status).data?.loadBalancer.ingress.flatMap((each) => each.hostname ?? []);
  const hostname = hostnames?.[0];
  const describe = ({ ServiceName: service = '', ServicePort: port, Weight: weight = 1 }: TargetGroup): Asked => ({
    service,
    resource: `${ref.namespace}/${ref.name}-${service}:${port}`,
    weight,
  });
  const stableAndCanary = BACKENDS.flatMap((backend) => backendGroups(routing, forward, backend)).map(describe);
  if (!hostname || stableAndCanary.length === 0) return false;
  const experiments = experimentGroups(routing, forward).map((group) => ({ ...describe(group), isExperiment: true }));
  const targetGroups = [...stableAndCanary, ...experiments];
  return { type: 'alb', question: { hostname, targetGroups } satisfies AlbQuestion };
}
