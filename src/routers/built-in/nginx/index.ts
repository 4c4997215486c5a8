import type { Ref } from '../../../api/kinds.ts';
import { attempt, type OnFault } from '../../faults.ts';
import { INGRESS, type Ingress, type IngressSpec, readIngress, sampleIngress } from '../../ingress.ts';
import { canaryName, localRef, unusable, withMetadata } from '../../objects.ts';
import { adopted, newOwned, owned } from '../../ownership.ts';
import type { List, Lookup, Reading, Router, Routing, Splitter } from '../../router.ts';
import { describeRule } from '../../stable-only.ts';
import { servicesOf } from '../../weights.ts';
import { annotationChanges, INGRESS_CLASS, readRoutes, readWeight } from './annotations.ts';
import { checkNginx } from './check.ts';

export const nginx: Router = {
  name: 'NGINX',
  configPath: ['nginx'],
  needsStablePod: true,
  check: (routing, steps) => [...checkNginx(routing, steps)],
  reads: (routing) => stableRefs(routing).flatMap((ref) => [ref, canaryRef(routing, ref)]),
  read,
  samples(routing) {
    const backend = { service: { name: servicesOf(routing).stable, port: { number: 80 } } };
    return stableRefs(routing).map((ref) => ({ ref, object: sampleIngress(ref, 'nginx', backend) }));
  },
};

function stableRefs(routing: Routing): Ref[] {
  const { stableIngress, stableIngresses = [] } = routing.config.nginx ?? {};
  return (stableIngress ? [stableIngress] : stableIngresses).map((name) => localRef(routing, INGRESS, name));
}

function canaryRef({ rollout }: Routing, stable: Ref): Ref {
  return { ...stable, name: canaryName(`${rollout.metadata.name}-${stable.name}`) };
}

function read(routing: Routing, lookup: Lookup, _: List, onFault?: OnFault): Reading {
  const splitters: Splitter[] = [];
  const stableOnlyRules: string[] = [];
  for (const ref of stableRefs(routing)) {
    const stable = attempt(onFault, () => readStable(routing, ref, lookup));
    const canary = attempt(onFault, () => splitter(routing, canaryRef(routing, ref), stable, lookup));
    if (canary) splitters.push(canary);
    // Every path to the stable Service is copied, which leaves only the default backend.
    if (stable?.spec.defaultBackend?.service?.name === servicesOf(routing).stable) {
      stableOnlyRules.push(describeRule(ref, 'spec.defaultBackend'));
    }
  }
  return { splitters, selectors: [], stableOnlyRules };
}

function readStable(routing: Routing, ref: Ref, lookup: Lookup): Ingress {
  const stable = readIngress(ref, lookup(ref));
  if (canaryRules(routing, stable).length > 0) return stable;
  throw unusable(ref, `has no path to the Service "${servicesOf(routing).stable}"; add one to spec.rules`);
}

/** Without a usable `stable`, a canary Ingress that exists keeps its class and rules, and can still lose its traffic. */
function splitter(routing: Routing, ref: Ref, stable: Ingress | undefined, lookup: Lookup): Splitter | undefined {
  const found = lookup(ref);
  const object = found && readIngress(ref, owned(routing, ref, found, 'the canary Ingress'));
  const model = stable ?? object;
  if (!model) return undefined;
  return {
    ref,
    object,
    weights: [readWeight(routing, object)],
    routes: readRoutes(routing, object),
    withSplit(split) {
      const base = object ? adopted(routing, object) : newOwned<IngressSpec>(routing, ref, {});
      const spec = stable ? canarySpec(stable, canaryRules(routing, stable), base.spec) : base.spec;
      const changes = annotationChanges(routing, model, base.metadata.annotations ?? {}, split);
      return withMetadata({ ...base, spec }, 'annotations', changes);
    },
  };
}

/** The stable Ingress's paths to the stable Service, led to the canary Service. */
function canaryRules(routing: Routing, { spec }: Ingress): NonNullable<IngressSpec['rules']> {
  const { stable, canary } = servicesOf(routing);
  return (spec.rules ?? []).flatMap((rule) => {
    const paths = (rule.http?.paths ?? [])
      .filter(({ backend }) => backend.service?.name === stable)
      .map((path) => ({ ...path, backend: { service: { ...path.backend.service, name: canary } } }));
    return paths.length > 0 ? { ...rule, http: { paths } } : [];
  });
}

function canarySpec({ metadata, spec }: Ingress, rules: IngressSpec['rules'], present: IngressSpec): IngressSpec {
  // An Ingress that is created with no class is given the cluster's default one, which it then keeps.
  const defaulted = metadata.annotations?.[INGRESS_CLASS] ? undefined : present.ingressClassName;
  const ingressClassName = spec.ingressClassName ?? defaulted;
  return { ...(ingressClassName && { ingressClassName }), ...(spec.tls !== undefined && { tls: spec.tls }), rules };
}
