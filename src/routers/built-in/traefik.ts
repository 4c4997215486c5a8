import { z } from 'zod';
import type { Kind, Ref } from '../../api/kinds.ts';
import { checkName, ROUTING, refuseOtherTotal, refusePingPong, refuseRoutes } from '../checks.ts';
import { salvage } from '../faults.ts';
import { localRef, newObject, specReader, unusable } from '../objects.ts';
import type { BackendName, Lookup, Router, Routing, Splitter } from '../router.ts';
import {
  type Dialect,
  findExperimentService,
  findPositions,
  readShares,
  servicesOf,
  summarise,
  withShares,
} from '../weights.ts';

export const TRAEFIK_SERVICE: Kind = {
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'TraefikService',
  plural: 'traefikservices',
};

const backend = z.object({ name: z.string(), namespace: z.string().optional(), weight: z.int().min(0).optional() });
const readService = specReader(z.object({ weighted: z.object({ services: z.array(backend) }) }));

type Backend = z.infer<typeof backend>;

const DIALECT: Dialect<Backend> = { absent: 1, total: 100, toExperiment: (stable, name) => ({ ...stable, name }) };

export const traefik: Router = {
  name: 'Traefik',
  configPath: ['traefik'],
  needsStablePod: true,
  check: (routing, steps) => [
    ...checkName([...ROUTING, 'traefik', 'weightedTraefikServiceName'], refOf(routing).name),
    ...refusePingPong('Traefik', routing),
    ...refuseOtherTotal('Traefik', routing),
    ...refuseRoutes('A weighted TraefikService', 'header', steps),
    ...refuseRoutes('A weighted TraefikService', 'mirror', steps),
  ],
  reads: (routing) => [refOf(routing)],
  read: (routing, lookup, _, onFault) => ({
    splitters: salvage(routing, onFault, () => splitter(routing, lookup)),
    selectors: [],
  }),
  samples(routing) {
    const { stable, canary } = servicesOf(routing);
    const services = [
      { name: stable, port: 80, weight: routing.total },
      { name: canary, port: 80, weight: 0 },
    ];
    return [{ ref: refOf(routing), object: newObject(refOf(routing), { weighted: { services } }) }];
  },
};

function refOf(routing: Routing): Ref {
  return localRef(routing, TRAEFIK_SERVICE, routing.config.traefik?.weightedTraefikServiceName ?? '');
}

function splitter(routing: Routing, lookup: Lookup): Splitter {
  const ref = refOf(routing);
  const object = readService(ref, lookup(ref));
  const { weighted } = object.spec;
  const names = servicesOf(routing);
  const isService = ({ name, namespace }: Backend, service: string): boolean =>
    name === service && (namespace || ref.namespace) === ref.namespace;
  const leadsTo = (each: Backend, backendName: BackendName): boolean => isService(each, names[backendName]);
  const experimentOf = (each: Backend): string | undefined =>
    findExperimentService(routing, (service) => isService(each, service));
  const positions = findPositions(ref, 'spec.weighted.services', weighted.services, leadsTo, experimentOf);
  if (!positions) {
    throw unusable(
      ref,
      `does not list both "${names.stable}" and "${names.canary}"; add them to spec.weighted.services`,
    );
  }
  return {
    ref,
    object,
    ...summarise([readShares(weighted.services, positions, DIALECT)]),
    routes: [],
    withSplit(split) {
      const services = withShares(weighted.services, positions, DIALECT, split);
      if (services === weighted.services) return object;
      return { ...object, spec: { ...object.spec, weighted: { ...weighted, services } } };
    },
  };
}
