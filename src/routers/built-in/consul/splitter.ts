// https://developer.hashicorp.com/consul/docs/reference/config-entry/service-splitter
import { z } from 'zod';
import { quoted } from '../../../api/words.ts';
import { specReader, unusable } from '../../objects.ts';
import type { BackendName, Lookup, Routing, Splitter } from '../../router.ts';
import { type Dialect, findPositions, readShares, summarise, withShares } from '../../weights.ts';
import { refOf, SERVICE_SPLITTER, subsetsOf } from './settings.ts';
import { verdictOn, withChange } from './sync.ts';

const split = z.object({
  weight: z.number().min(0).optional(),
  service: z.string().optional(),
  serviceSubset: z.string().optional(),
});
const readSplitter = specReader(z.object({ splits: z.array(split) }));

type Split = z.infer<typeof split>;

const DIALECT: Dialect<Split> = {
  absent: 0,
  total: 100,
  toExperiment: (stable, service) => ({ ...stable, service }),
};

export function splitterOf(routing: Routing, lookup: Lookup): Splitter {
  const ref = refOf(routing, SERVICE_SPLITTER);
  const object = readSplitter(ref, lookup(ref));
  const { splits } = object.spec;
  const names = subsetsOf(routing);
  const leadsTo = ({ service, serviceSubset }: Split, backend: BackendName): boolean =>
    (service || ref.name) === ref.name && serviceSubset === names[backend];
  const at = findPositions(ref, 'spec.splits', splits, leadsTo, () => undefined);
  if (!at) {
    throw unusable(
      ref,
      `does not list both subsets ${quoted(names.stable)} and ${quoted(names.canary)}; give each an entry in spec.splits`,
    );
  }
  // The weights must make exactly 100 in single precision, which the fractions of what a third split leaves often do not.
  const third = splits.findIndex(({ weight }, index) => index !== at.stable && index !== at.canary && weight);
  if (third >= 0) {
    throw unusable(
      ref,
      `gives weight to spec.splits[${third}], but the stable and canary subsets must have all 100; remove it, or set it to 0`,
    );
  }
  const weightsIn = (list: Split[]): number[] => list.map(({ weight = 0 }) => weight);
  return {
    ref,
    object,
    ...summarise([readShares(splits, at, DIALECT)]),
    routes: [],
    ...verdictOn(routing, object, weightsIn(splits)),
    withSplit({ weight }) {
      const next = withShares(splits, at, DIALECT, { weight });
      if (next === splits) return object;
      const changed = { ...object, spec: { ...object.spec, splits: next } };
      return withChange(routing, changed, weightsIn(splits), weightsIn(next));
    },
  };
}
