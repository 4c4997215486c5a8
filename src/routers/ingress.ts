// The parts of an Ingress that the NGINX and ALB routers read.

import { z } from 'zod';
import type { Kind, Ref } from '../api/kinds.ts';
import { newObject, specReader, type WithSpec } from './objects.ts';
import { placesOf } from './stable-only.ts';

export const INGRESS: Kind = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', plural: 'ingresses' };

const port = z.object({ name: z.string().optional(), number: z.int().optional() });
const backend = z.object({ service: z.object({ name: z.string(), port: port.optional() }).optional() });
const path = z.object({ path: z.string().optional(), pathType: z.string().optional(), backend });

const spec = z.object({
  ingressClassName: z.string().optional(),
  defaultBackend: backend.optional(),
  tls: z.unknown().optional(),
  rules: z
    .array(z.object({ host: z.string().optional(), http: z.object({ paths: z.array(path) }).optional() }))
    .optional(),
});

export type IngressBackend = z.infer<typeof backend>;
export type IngressPath = z.infer<typeof path>;
export type IngressSpec = z.infer<typeof spec>;
export type Ingress = WithSpec<IngressSpec>;

export const readIngress = specReader(spec);

export function pathsOf({ spec }: Ingress): IngressPath[] {
  return spec.rules?.flatMap(({ http }) => http?.paths ?? []) ?? [];
}

/** Where the backends that pass the test are, the default one included. */
export function backendPlaces({ spec }: Ingress, test: (backend: IngressBackend) => boolean): string[] {
  const paths = (spec.rules ?? []).flatMap(({ http }, index) =>
    placesOf(`spec.rules[${index}].http.paths`, http?.paths, ({ backend }) => test(backend)),
  );
  return spec.defaultBackend && test(spec.defaultBackend) ? [...paths, 'spec.defaultBackend'] : paths;
}

export function sampleIngress(ref: Ref, ingressClassName: string, backend: IngressBackend): Ingress {
  return newObject(ref, {
    ingressClassName,
    rules: [{ http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
  });
}
