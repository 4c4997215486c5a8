import { checkDnsLabel } from '../../../api/checks/names.ts';
import { type Problems, problem, under } from '../../../api/checks/problems.ts';
import type { Rollout } from '../../../api/rollout.ts';
import { quoted } from '../../../api/words.ts';
import { checkName, refuseAllButWeights, refuseWeightedTemplates } from '../../checks.ts';
import { attempt, salvage } from '../../faults.ts';
import { newObject } from '../../objects.ts';
import type { Router, Routing } from '../../router.ts';
import { BACKENDS } from '../../weights.ts';
import { selectorOf } from './resolver.ts';
import { PLUGIN, refOf, SERVICE_RESOLVER, SERVICE_SPLITTER, subsetsOf } from './settings.ts';
import { splitterOf } from './splitter.ts';

const CONNECT_SERVICE = 'consul.hashicorp.com/connect-service';

export const consul: Router = {
  name: 'Consul',
  configPath: PLUGIN.configPath,
  check: (routing, steps) => [
    ...PLUGIN.check(routing, () => checkSettings(routing)),
    ...refuseAllButWeights('Consul', routing, steps),
    ...refuseWeightedTemplates("Consul's subsets cannot tell an experiment's pods by their names", steps),
  ],
  warnings: PLUGIN.unknown,
  reads: (routing) => [SERVICE_SPLITTER, SERVICE_RESOLVER].map((kind) => refOf(routing, kind)),
  read(routing, lookup, _, onFault) {
    const splitters = salvage(routing, onFault, () => splitterOf(routing, lookup));
    const selector = attempt(onFault, () => selectorOf(routing, lookup, onFault));
    return { splitters, selectors: selector ? [selector] : [] };
  },
  samples(routing) {
    const { stable, canary } = subsetsOf(routing);
    const splits = [
      { serviceSubset: stable, weight: routing.total },
      { serviceSubset: canary, weight: 0 },
    ];
    const [splitter, resolver] = [refOf(routing, SERVICE_SPLITTER), refOf(routing, SERVICE_RESOLVER)];
    return [
      { ref: splitter, object: newObject(splitter, { splits }) },
      {
        ref: resolver,
        object: newObject(resolver, { defaultSubset: stable, subsets: { [stable]: {}, [canary]: {} } }),
      },
    ];
  },
};

function* checkSettings(routing: Routing): Problems {
  const { serviceName } = PLUGIN.of(routing);
  const names = subsetsOf(routing);
  yield* checkName(['serviceName'], serviceName);
  for (const backend of BACKENDS) yield* under([`${backend}SubsetName`], checkDnsLabel(names[backend]));
  if (names.stable === names.canary)
    yield problem(
      ['canarySubsetName'],
      `is ${quoted(names.canary)}, as stableSubsetName is; use two different subsets`,
    );

  // Consul registers a Service's pods under that Service's name, unless they have an annotation that gives another.
  const pinned = BACKENDS.find((backend) => routing.services[backend] === serviceName);
  const template = (routing.rollout as Partial<Rollout>).spec?.template;
  if (pinned && template?.spec && template.metadata?.annotations?.[CONNECT_SERVICE] === undefined) {
    yield problem(
      ['serviceName'],
      `is ${quoted(serviceName)}, as ${pinned}Service is, so Consul would know the pods of one revision only; remove ${pinned}Service`,
    );
  }
}
