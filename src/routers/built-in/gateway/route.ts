// The parts of HTTP, gRPC, TCP and TLS routes that Serin reads.
import { z } from 'zod';
import { specReader } from '../../objects.ts';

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
