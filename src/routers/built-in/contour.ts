// Contour's HTTPProxy, under the settings of Argo Rollouts' plugin: https://projectcontour.io/docs/main/config/request-routing/

import { z } from 'zod';
import type { Kind, Ref } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { checkNames, refuseAllButWeights } from '../checks.ts';
import { attempt, type OnFault, salvage } from '../faults.ts';
import { localRef, newObject, specReader, unusable } from '../objects.ts';
import { pluginSettings } from '../plugin-settings.ts';
import { condition, describeCondition, isCurrent, rejected, statusReader, type Verdict } from '../rejection.ts';
import type { BackendName, Lookup, Router, Routing, Split } from '../router.ts';
import { readingOf, type SharedSplitter } from '../stable-only.ts';
import {
  type Dialect,
  findExperimentService,
  findPositions,
  hasShares,
  type Positions,
  readShares,
  servicesOf,
  summarise,
  withSharesOfRest,
} from '../weights.ts';

export const HTTP_PROXY: Kind = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies' };

export const PLUGIN = pluginSettings('argoproj-labs/contour', z.object({ httpProxies: z.array(z.string()) }));

const service = z.object({ name: z.string(), weight: z.int().min(0).optional(), mirror: z.boolean().optional() });
const rule = z.object({ services: z.array(service).optional() });
const readProxy = specReader(z.object({ routes: z.array(rule).optional(), tcpproxy: rule.optional() }));
const readStatus = statusReader(
  z.object({
    currentStatus: z.string().optional(),
    conditions: z.array(condition.extend({ errors: z.array(condition).default([]) })).default([]),
  }),
);

type Service = z.infer<typeof service>;
type Rule = z.infer<typeof rule>;

/** A route or the TCP proxy, as one Rollout sees it. */
interface Entry {
  place: string;
  rule: Rule;
  /** Those that serve requests, with the weights that Contour gives them. A mirror's weight is the part that it copies. */
  serving: Service[];
  /** In `serving`. Absent unless the rule lists both the stable and the canary. */
  positions: Positions | undefined;
}

const DIALECT: Dialect<Service> = { absent: 0, total: 100, toExperiment: (stable, name) => ({ ...stable, name }) };

export const contour: Router = {
  name: 'Contour',
  configPath: PLUGIN.configPath,
  check: (routing, steps) => [
    ...PLUGIN.check(routing, ({ httpProxies }) => checkNames(['httpProxies'], 'HTTPProxy', httpProxies)),
    ...refuseAllButWeights('Contour', routing, steps),
  ],
  warnings: PLUGIN.unknown,
  reads: refsOf,
  read: (routing, lookup, _, onFault) =>
    readingOf(
      refsOf(routing).flatMap((ref) =>
        salvage(routing, onFault, (_, onRuleFault) => splitter(routing, ref, lookup, onRuleFault)),
      ),
    ),
  samples(routing) {
    const { stable, canary } = servicesOf(routing);
    const services = [
      { name: stable, port: 80, weight: routing.total },
      { name: canary, port: 80, weight: 0 },
    ];
    return refsOf(routing).map((ref) => ({ ref, object: newObject(ref, { routes: [{ services }] }) }));
  },
};

function refsOf(routing: Routing): Ref[] {
  return PLUGIN.of(routing).httpProxies.map((name) => localRef(routing, HTTP_PROXY, name));
}

function splitter(routing: Routing, ref: Ref, lookup: Lookup, onRuleFault: OnFault): SharedSplitter {
  const object = readProxy(ref, lookup(ref));
  const { routes, tcpproxy } = object.spec;
  const names = servicesOf(routing);
  const leadsTo = ({ name }: Service, backend: BackendName): boolean => name === names[backend];
  const experimentOf = ({ name }: Service): string | undefined =>
    findExperimentService(routing, (each) => each === name);
  const view = (rule: Rule, place: string): Entry => {
    const serving = servingIn(rule);
    const positions = attempt(onRuleFault, () => findPositions(ref, place, serving, leadsTo, experimentOf));
    return { place, rule, serving, positions };
  };
  const http = routes?.map((each, index) => view(each, `spec.routes[${index}]`));
  const tcp = tcpproxy && view(tcpproxy, 'spec.tcpproxy');
  const entries = [...(http ?? []), ...(tcp ? [tcp] : [])];
  const shares = entries.flatMap(({ serving, positions }) =>
    positions ? readShares(serving, positions, DIALECT) : [],
  );
  if (shares.length === 0) {
    throw unusable(
      ref,
      `has no route that lists both "${names.stable}" and "${names.canary}"; add them to the services of one`,
    );
  }
  const diverts = shares.some(({ weight, arms = {} }) => weight > 0 || Object.values(arms).some(Boolean));
  const isStableOnly = ({ positions, serving }: Entry): boolean =>
    !positions && serving.some((each) => leadsTo(each, 'stable') && Boolean(each.weight));
  return {
    ref,
    object,
    ...summarise(shares),
    routes: [],
    ...verdictOn(object, diverts),
    stableOnly: entries.filter(isStableOnly).map(({ place }) => place),
    withSplit: (split) => ({
      ...object,
      spec: {
        ...object.spec,
        ...(http && { routes: http.map((each) => reweighed(each, split)) }),
        ...(tcp && { tcpproxy: reweighed(tcp, split) }),
      },
    }),
  };
}

/** Contour divides requests evenly among Services of which none has a weight above 0. */
function servingIn({ services = [] }: Rule): Service[] {
  const serving = services.filter(({ mirror }) => !mirror);
  if (serving.some(({ weight }) => weight)) return serving;
  // As percentages, so that a third Service still has its share once Serin has written weights.
  const even = Math.max(1, Math.floor(DIALECT.total / serving.length));
  return serving.map((each) => ({ ...each, weight: even }));
}

function reweighed({ rule, serving, positions }: Entry, split: Split): Rule {
  if (!positions || hasShares(serving, positions, DIALECT, split)) return rule;
  const next = withSharesOfRest(serving, positions, DIALECT, split);
  const kept = (rule.services ?? []).flatMap((each) => (each.mirror ? each : (next.shift() ?? [])));
  return { ...rule, services: [...kept, ...next] };
}

/** `diverts` is whether any request is to bypass the stable backend. */
function verdictOn(proxy: KubeObject, diverts: boolean): Verdict {
  const status = readStatus(proxy);
  const valid = status?.conditions.find(({ type }) => type === 'Valid');
  // The CRD gives this status to an HTTPProxy that no Contour has taken up.
  if (!valid) return status?.currentStatus === 'NotReconciled' ? { confirmed: false } : {};
  if (!isCurrent(valid, proxy) || valid.status !== 'False')
    return { confirmed: isCurrent(valid, proxy) && valid.status === 'True' };
  // Contour serves a route without the Service that it cannot find. That may be the canary, which a retreat does not need.
  const isPartial = ({ type, reason }: (typeof valid.errors)[number]): boolean =>
    type === 'ServiceError' && reason === 'ServiceUnresolvedReference';
  const worst = valid.errors.find((each) => !isPartial(each));
  if (!diverts && !worst && valid.errors.length > 0) return { confirmed: true };
  const { reason, message } = worst ?? valid.errors[0] ?? valid;
  return rejected(`Contour reports ${describeCondition({ ...valid, reason, message })}`);
}
