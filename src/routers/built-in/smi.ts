// SMI's TrafficSplit: https://github.com/servicemeshinterface/smi-spec/tree/main/apis/traffic-split

import { z } from 'zod';
import { type Problems, under } from '../../api/checks/problems.ts';
import type { Kind, Ref } from '../../api/kinds.ts';
import { parseQuantity } from '../../api/schema/quantity.ts';
import { checkName, ROUTING, refuseAllButWeights } from '../checks.ts';
import { salvage } from '../faults.ts';
import { localRef, specReader } from '../objects.ts';
import { adopted, newOwned, owned } from '../ownership.ts';
import type { BackendName, Lookup, Router, Routing, Splitter } from '../router.ts';
import {
  BACKENDS,
  type Dialect,
  findExperimentService,
  findPositions,
  type Positions,
  readShares,
  servicesOf,
  summarise,
  withShares,
} from '../weights.ts';

/** Meshes differ in the versions that they serve. Whole weights mean the same in all. */
export const TRAFFIC_SPLIT: Kind = {
  apiVersion: 'split.smi-spec.io/v1alpha1',
  kind: 'TrafficSplit',
  plural: 'trafficsplits',
  otherVersions: ['v1alpha2', 'v1alpha3', 'v1alpha4'],
};

/** In v1alpha1 a weight is a quantity, such as "500m". */
const quantity = z.unknown().refine((value) => (parseQuantity(value) ?? -1) >= 0, 'is not a weight; use 0 or more');
const backend = z.object({ service: z.string(), weight: quantity });
const readSplit = specReader(z.object({ backends: z.array(backend) }));

interface Backend {
  service: string;
  weight?: number;
}

const DIALECT: Dialect<Backend> = { absent: 0, total: 100, toExperiment: (_, service) => ({ service }) };

export const smi: Router = {
  name: 'SMI',
  configPath: ['smi'],
  check: (routing, steps) => [
    ...under([...ROUTING, 'smi'], checkSettings(routing)),
    ...refuseAllButWeights('SMI', routing, steps),
  ],
  reads: (routing) => [refOf(routing)],
  read: (routing, lookup, _, onFault) => ({
    splitters: salvage(routing, onFault, () => splitter(routing, lookup)),
    selectors: [],
  }),
  samples: () => [],
};

function* checkSettings({ config }: Routing): Problems {
  const { rootService, trafficSplitName } = config.smi ?? {};
  // The root may be a fully qualified name.
  if (rootService) yield* checkName(['rootService'], rootService);
  if (trafficSplitName) yield* checkName(['trafficSplitName'], trafficSplitName);
}

function refOf(routing: Routing): Ref {
  return localRef(routing, TRAFFIC_SPLIT, routing.config.smi?.trafficSplitName || routing.rollout.metadata.name);
}

function splitter(routing: Routing, lookup: Lookup): Splitter {
  const ref = refOf(routing);
  const found = lookup(ref);
  const object = found && readSplit(ref, owned(routing, ref, found, "the Rollout's TrafficSplit"));
  const names = servicesOf(routing);
  const stored = (object?.spec.backends ?? []).map((each) => ({ ...each, weight: parseQuantity(each.weight) }));
  const leadsTo = ({ service }: Backend, backendName: BackendName): boolean => service === names[backendName];
  const experimentOf = (each: Backend): string | undefined =>
    findExperimentService(routing, (service) => service === each.service);
  const whole = BACKENDS.every((backendName) => stored.some((each) => leadsTo(each, backendName)));
  // A backend is missing when its Service has been renamed, and the old Service must not stay on as a third destination.
  const backends: Backend[] = whole
    ? stored
    : [
        ...BACKENDS.map(
          (backendName) =>
            stored.find((each) => leadsTo(each, backendName)) ?? { service: names[backendName], weight: 0 },
        ),
        ...stored.filter(experimentOf),
      ];
  const positions = findPositions(ref, 'spec.backends', backends, leadsTo, experimentOf) as Positions;
  return {
    ref,
    object,
    ...summarise([readShares(backends, positions, DIALECT)]),
    routes: [],
    withSplit(split) {
      const next = withShares(backends, positions, DIALECT, split);
      const service = routing.config.smi?.rootService || names.stable;
      const spec = { service, backends: next === stored ? object?.spec.backends : next };
      return { ...(object ? adopted(routing, object) : newOwned(routing, ref, {})), spec };
    },
  };
}
