// The parts of an ApisixRoute that Serin reads: https://apisix.apache.org/docs/ingress-controller/concepts/apisix_route/

import { z } from 'zod';
import type { Kind } from '../../../api/kinds.ts';
import type { KubeObject } from '../../../api/objects.ts';
import { specReader } from '../../objects.ts';
import { conditions, describeCondition, isCurrent, rejected, statusReader, type Verdict } from '../../rejection.ts';

export const APISIX_ROUTE: Kind = { apiVersion: 'apisix.apache.org/v2', kind: 'ApisixRoute', plural: 'apisixroutes' };

const backend = z.object({ serviceName: z.string(), subset: z.string().optional(), weight: z.int().min(0).optional() });

const rule = z.object({
  name: z.string(),
  priority: z.int().optional(),
  match: z.object({ exprs: z.array(z.unknown()).optional() }),
  backends: z.array(backend).optional(),
  upstreams: z.unknown().optional(),
});

export type Backend = z.infer<typeof backend>;
export type Rule = z.infer<typeof rule>;

const stream = z.object({ backend: z.object({ serviceName: z.string().optional() }).optional() });

export const readRoute = specReader(
  z.object({ http: z.array(rule), stream: z.array(stream).optional(), ingressClassName: z.unknown().optional() }),
);

const readStatus = statusReader(z.object({ conditions }));

/** The ingress controller's releases have given different names to the condition that says whether a route is synced. */
const SYNCED = ['ResourcesAvailable', 'Available', 'Accepted'];

export function verdictOn(route: KubeObject): Verdict {
  const refusal = readStatus(route)?.conditions.find(
    (each) => SYNCED.includes(each.type ?? '') && each.status === 'False' && isCurrent(each, route),
  );
  return refusal ? rejected(`APISIX reports ${describeCondition(refusal)}`) : {};
}
