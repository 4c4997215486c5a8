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
  type Dialect,
  findArm,
  findLanes,
  LANES,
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

const DIALECT: Dialect<Backend> = { absent: 0, total: 100, toArm: (_, service) => ({ service }) };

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
  const leadsTo = ({ service }: Backend, lane: BackendName): boolean => service === names[lane];
  const armOf = (each: Backend): string | undefined => findArm(routing, (service) => service === each.service);
  const whole = LANES.every((lane) => stored.some((each) => leadsTo(each, lane)));
  // A lane is missing when its Service has been renamed, and the old one must not stay on as a third destination.
  const backends: Backend[] = whole
    ? stored
    : [
        ...LANES.map((lane) => stored.find((each) => leadsTo(each, lane)) ?? { service: names[lane], weight: 0 }),
        ...stored.filter(armOf),
      ];
  const lanes = findLanes(ref, 'spec.backends', backends, leadsTo, armOf) as Positions;
  return {
    ref,
    object,
    ...summarise([readShares(backends, lanes, DIALECT)]),
    routes: [],
    withSplit(split) {
      const next = withShares(backends, lanes, DIALECT, split);
      const service = routing.config.smi?.rootService || names.stable;
      const spec = { service, backends: next === stored ? object?.spec.backends : next };
      return { ...(object ? adopted(routing, object) : newOwned(routing, ref, {})), spec };
    },
  };
}
