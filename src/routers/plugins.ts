// A plugin's router, held to what the gate relies on. It sees frozen copies, and all that it returns is checked.

import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { problem } from '../api/checks/problems.ts';
import { isInPlace } from '../api/in-place/rollout.ts';
import { describeRef, type Kind, kindKey, type Ref, ROLLOUT, refKey, refTo } from '../api/kinds.ts';
import { TRAFFIC_STAMP } from '../api/labels.ts';
import { isRecord } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';
import { frozenCopy, problems, reasonOf, returned, storable } from '../api/plugin-values.ts';
import { labelSelector } from '../api/schema/fields.ts';
import { quoted } from '../api/words.ts';
import { ROUTING } from './checks.ts';
import { isInAny } from './collections.ts';
import { rejected } from './rejection.ts';
import { type Reading, type Router, type Routing, type Selector, type Splitter, UnusableObject } from './router.ts';
import { BACKENDS } from './weights.ts';

/** Makes one call to a plugin, and may cut it short. */
export type Bound = <T>(call: () => T) => T;

const method = z.custom<never>((value) => typeof value === 'function', 'expected a function');
const kind = z.object({
  apiVersion: z.string().regex(/^([a-z\d][-a-z\d.]*\/)?v[a-z\d]+$/),
  kind: z.string().regex(/^[A-Za-z\d]+$/),
  plural: z.string().regex(/^[a-z\d]+$/),
  otherVersions: z.array(z.string().regex(/^v[a-z\d]+$/)).optional(),
  aggregated: z.boolean().optional(),
});
const place = z.object({ kind, namespace: z.string().min(1) });
const collection = place.extend({ selector: labelSelector.optional() });
const ref = place.extend({ name: z.string().min(1) });
const backendName = z.enum(['stable', 'canary']);
const reading = z.object({
  splitters: z
    .array(
      z.object({
        ref,
        weights: z.array(z.number().min(0)).min(1),
        arms: z.record(z.string(), z.number().min(0)).optional(),
        routes: z.array(z.string()),
        confirmed: z.boolean().optional(),
        rejection: z.string().min(1).optional(),
        withSplit: method,
      }),
    )
    .min(1),
  selectors: z.array(
    z.object({
      ref,
      hashes: z.partialRecord(backendName, z.string().nullable()),
      labels: z.partialRecord(backendName, z.record(z.string(), z.string())).optional(),
      arms: z.array(z.string()).optional(),
      withHash: method,
      withArms: method.optional(),
    }),
  ),
  stableOnlyRules: z.array(z.string().min(1).transform(storable)).optional(),
});

/** The objects that a router has declared, by their refs' keys. Undefined for one that does not exist. */
type Objects = ReadonlyMap<string, { ref: Ref; object: KubeObject | undefined }>;

/** Whatever goes wrong is a problem from `check`, or an UnusableObject. */
export function guardedRouter(router: Router, bound: Bound = (call) => call()): Router {
  const { name, configPath, needsStablePod } = router;
  const blame = (error: unknown): string => `the router plugin ${quoted(name)} failed: ${reasonOf(error)}`;
  const declared = (routing: Routing): { refs: Ref[]; lists: z.infer<typeof collection>[] } =>
    bound(() => ({
      refs: returned('reads', z.array(ref), router.reads(frozenCopy(routing))),
      lists: returned('lists', z.array(collection), router.lists?.(frozenCopy(routing)) ?? []),
    }));
  const blaming: Blaming = (culprit, work) => {
    try {
      return work();
    } catch (error) {
      throw new UnusableObject(culprit, blame(error));
    }
  };
  const declaredFor = (routing: Routing): ReturnType<typeof declared> =>
    blaming(refTo(ROLLOUT, routing.rollout), () => declared(routing));

  return {
    name,
    configPath: [...configPath],
    needsStablePod: needsStablePod === true,
    check(routing, steps) {
      try {
        const found = bound(() => returned('check', problems, router.check(frozenCopy(routing), frozenCopy(steps))));
        if (found.length === 0) declared(routing);
        return found;
      } catch (error) {
        return [problem([...ROUTING, ...configPath], blame(error))];
      }
    },
    reads: (routing) => declaredFor(routing).refs,
    lists: (routing) => declaredFor(routing).lists,
    read(routing, lookup, list) {
      const { refs, lists } = declaredFor(routing);
      const all = [
        ...lists.flatMap((each) =>
          list(each.kind, each.namespace)
            .filter(isInAny(lists, each.kind, each.namespace))
            .map((o) => ({ ref: refTo(each.kind, o), object: o })),
        ),
        ...refs.map((each) => ({ ref: each, object: lookup(each) })),
      ];
      const objects = new Map(all.map((each) => [refKey(each.ref), each]));
      const culprit = all.find(({ object }) => !object)?.ref ?? refTo(ROLLOUT, routing.rollout);
      return blaming(culprit, () => guardedReading({ router, routing, objects, bound, blaming }));
    },
    samples: (routing) => bound(() => router.samples(frozenCopy(routing))),
  };
}

type Blaming = <T>(culprit: Ref, work: () => T) => T;

interface Context {
  router: Router;
  routing: Routing;
  objects: Objects;
  bound: Bound;
  blaming: Blaming;
}

/** The objects in the result are the controller's own, whatever the plugin says that they are. */
function readFrom({ router, routing, objects, bound }: Context): Reading {
  const lookup = (wanted: Ref): KubeObject | undefined => frozenCopy(objects.get(refKey(wanted))?.object);
  const list = (of: Kind, namespace: string): KubeObject[] =>
    [...objects.values()]
      .filter((each) => kindKey(each.ref.kind) === kindKey(of) && each.ref.namespace === namespace)
      .flatMap(({ object }) => frozenCopy(object) ?? []);
  const [given, found] = bound(() => {
    const result = router.read(frozenCopy(routing), lookup, list);
    return [result, returned('read', reading, result)] as const;
  });

  const seen = new Set<string>();
  const own = (claimed: Ref): { ref: Ref; object: KubeObject | undefined } => {
    const entry = objects.get(refKey(claimed));
    if (!entry) throw new Error(`read returned ${describeRef(claimed)}, which reads and lists do not name`);
    if (isReserved(claimed.kind)) throw new Error(`read returned ${describeRef(claimed)}, which no router may change`);
    if (seen.has(refKey(claimed))) throw new Error(`read returned ${describeRef(claimed)} twice`);
    seen.add(refKey(claimed));
    return entry;
  };
  const splitters = found.splitters.map((splitter, i) => {
    if (Math.max(...splitter.weights) > routing.total) throw new Error(`read returned a weight above ${routing.total}`);
    // Methods are called on the plugin's own objects, which may be of a class.
    const self = given.splitters[i] as Splitter;
    const verdict = splitter.rejection === undefined ? {} : rejected(splitter.rejection);
    return { ...splitter, ...verdict, ...own(splitter.ref), withSplit: self.withSplit.bind(self) };
  });
  if (found.selectors.length > 0 && isInPlace(routing.rollout))
    throw new Error("it selects pods by itself, which cannot work in place, where their hash has Kubernetes' label");
  const selectors = found.selectors.map((selector, i) => {
    const { ref, object } = own(selector.ref);
    if (!object) throw new Error(`read returned ${describeRef(ref)} as a selector, but it does not exist`);
    const self = given.selectors[i] as Selector;
    return { ...selector, ref, object, withHash: self.withHash.bind(self), withArms: self.withArms?.bind(self) };
  });
  // A weight means nothing for a backend that the gate cannot point at a revision.
  const loose = BACKENDS.find(
    (backend) => !routing.services[backend] && !selectors.some(({ hashes }) => backend in hashes),
  );
  if (loose) throw new Error(`nothing ties the ${loose} backend to a revision; set ${loose}Service`);
  return { ...found, splitters, selectors };
}

/** The kinds through which the gate itself moves pods and traffic, and those that say what it may do. */
function isReserved({ apiVersion, plural }: Kind): boolean {
  const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  return group === '' ? plural !== 'configmaps' : ['apps', 'argoproj.io', 'coordination.k8s.io'].includes(group);
}

function guardedReading(context: Context): Reading {
  const { splitters, selectors, ...rest } = readFrom(context);
  return {
    ...rest,
    splitters: splitters.map((splitter) => guardedSplitter(context, splitter)),
    selectors: selectors.map((selector) => guardedSelector(context, selector)),
  };
}

function guardedSplitter(context: Context, splitter: Splitter): Splitter {
  const withSplit: Splitter['withSplit'] = ({ weight, routes, arms }) => {
    const propose = (): KubeObject => splitter.withSplit(frozenCopy({ weight, routes, ...(arms && { arms }) }));
    return proposal(context, splitter, 'withSplit', propose, ({ splitters }) => {
      const after = splitters.find((each) => each.ref === splitter.ref);
      const sameWeights = after?.weights.every((each) => each === weight);
      // An object may be unable to carry a route, but must not keep one that is unwanted.
      const noOtherRoutes = after?.routes.every((name) => routes.some((route) => route.name === name));
      return sameWeights && noOtherRoutes && isDeepStrictEqual({ ...after?.arms }, { ...arms });
    });
  };
  return { ...splitter, withSplit };
}

function guardedSelector(context: Context, selector: Selector): Selector {
  const { withHash, withArms, hashes } = selector;
  const change = (what: string, propose: () => KubeObject, wanted: Pick<Selector, 'hashes' | 'arms'>): KubeObject =>
    proposal(context, selector, what, propose, ({ selectors }) => {
      const after = selectors.find((each) => each.ref === selector.ref);
      return isDeepStrictEqual([after?.hashes, new Set(after?.arms)], [wanted.hashes, new Set(wanted.arms)]);
    });
  return {
    ...selector,
    withHash: (backend, hash) =>
      change('withHash', () => withHash(backend, hash), { ...selector, hashes: { ...hashes, [backend]: hash } }),
    withArms:
      withArms &&
      ((backends) =>
        change('withArms', () => withArms(frozenCopy(backends)), {
          hashes,
          arms: backends.map(({ service }) => service),
        })),
  };
}

/** The object that the plugin proposes, once it is known to be the same one and to read back as the gate asked. */
function proposal(
  context: Context,
  { ref, object }: Splitter | Selector,
  what: string,
  propose: () => KubeObject,
  isAsAsked: (after: Reading) => boolean | undefined,
): KubeObject {
  return context.blaming(ref, () => {
    const next: unknown = JSON.parse(context.bound(() => JSON.stringify(propose() ?? null)));
    const blank = { apiVersion: ref.kind.apiVersion, kind: ref.kind.kind, metadata: ref };
    if (!isRecord(next) || !isDeepStrictEqual(identityOf(next), identityOf(object ?? blank)))
      throw new Error(`${what} did not return ${describeRef(ref)} with its identity and traffic stamp unchanged`);
    const proposed = next as unknown as KubeObject;
    const objects = new Map(context.objects).set(refKey(ref), { ref, object: proposed });
    if (isAsAsked(readFrom({ ...context, objects }))) return proposed;
    throw new Error(`${what} returned ${describeRef(ref)} in a state that does not read back as the one asked for`);
  });
}

function identityOf({ apiVersion, kind, metadata }: Partial<Omit<KubeObject, 'spec'>>): unknown[] {
  const { namespace, name, uid, resourceVersion, annotations } = metadata ?? {};
  return [apiVersion, kind, namespace, name, uid, resourceVersion, annotations?.[TRAFFIC_STAMP]];
}
