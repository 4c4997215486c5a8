// The parts of HTTP, gRPC, TCP and TLS routes that Serin reads.
import { z } from 'zod';
import type { KubeObject } from '../../api/objects.ts';
import { specReader } from '../objects.ts';

const backend = z.object({
  name: z.string(),
  group: z.string().optional(),
  kind: z.string().optional(),
  namespace: z.string().optional(),
  port: z.int().optional(),
  weight: z.int().min(0).optional(),
});

const header = z.object({ name: z.string(), type: z.string().optional(), value: z.string() });
const path = z.object({ type: z.string().optional(), value: z.string().optional() });
const match = z.object({ path: path.optional(), method: z.unknown().optional(), headers: z.array(header).optional() });

const filter = z.object({
  type: z.string(),
  requestMirror: z.object({ backendRef: backend, percent: z.int().optional() }).optional(),
  urlRewrite: z.object({ path: z.object({ type: z.string() }).optional() }).optional(),
});

const rule = z.object({
  name: z.string().optional(),
  matches: z.array(match).optional(),
  filters: z.array(filter).optional(),
  backendRefs: z.array(backend).optional(),
});

export type Backend = z.infer<typeof backend>;
export type Header = z.infer<typeof header>;
export type Match = z.infer<typeof match>;
export type Rule = z.infer<typeof rule>;

export const readRoute = specReader(z.object({ rules: z.array(rule) }));

const statusSchema = z.object({
  parents: z.array(
    z.object({
      controllerName: z.string().optional(),
      conditions: z.array(z.object({ observedGeneration: z.number().optional() })).default([]),
    }),
  ),
});

type Parent = z.infer<typeof statusSchema>['parents'][number];

const parsedParents = new WeakMap<KubeObject, Parent[]>();

/** What the route's Gateways say of it. A status is only advice, so one that is malformed counts as none. */
export function parentsOf(route: KubeObject): Parent[] {
  if (!route.status) return [];
  const parents = parsedParents.get(route) ?? statusSchema.safeParse(route.status).data?.parents ?? [];
  parsedParents.set(route, parents);
  return parents;
}

/** Whether any Gateway has seen the route as it stands. One is enough, since a Gateway that is gone leaves its entry. */
export function observed(route: KubeObject): boolean | undefined {
  const seen = parentsOf(route).flatMap(({ conditions }) =>
    conditions.flatMap((each) => each.observedGeneration ?? []),
  );
  return seen.length > 0 ? seen.some((generation) => generation >= (route.metadata.generation ?? 0)) : undefined;
}
