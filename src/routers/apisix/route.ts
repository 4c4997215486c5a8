// The parts of an ApisixRoute that Serin reads: https://apisix.apache.org/docs/ingress-controller/concepts/apisix_route/
import { z } from 'zod';
import type { Kind } from '../../api/kinds.ts';
import { specReader } from '../objects.ts';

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

export const readRoute = specReader(z.object({ http: z.array(rule), ingressClassName: z.unknown().optional() }));
