import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Ref } from '../../../api/kinds.ts';
import type { KubeObject, Labels } from '../../../api/objects.ts';
import { salvage } from '../../faults.ts';
import { INGRESS, type Ingress, pathsOf, readIngress, sampleIngress } from '../../ingress.ts';
import { declaredNames, nameTaken, plannedRoutes } from '../../managed-routes.ts';
import { jsonAnnotation, localRef, unusable, withMetadata } from '../../objects.ts';
import type { Router, Routing, Split } from '../../router.ts';
import { readingOf, type SharedSplitter } from '../../stable-only.ts';
import { summarise } from '../../weights.ts';
import { actionName, annotationKey, readForward, readShares, USE_ANNOTATION, weightedAction } from './action.ts';
import { checkAlb } from './check.ts';
import { actionOf, headerAnnotations, rootConditions, withHeaderPaths } from './header-routes.ts';
import { whyTooLarge } from './limits.ts';
import { questionFor } from './question.ts';
import { stableOnlyBackends } from './stable-only.ts';

/** Argo Rollouts' record of the annotations that each Rollout has put on an Ingress, by Rollout name. */
const MANAGED = 'rollouts.argoproj.io/managed-alb-annotations';

const ledgerSchema = z.record(z.string(), z.array(z.string()));

type Ledger = z.infer<typeof ledgerSchema>;

/** An Ingress as one Rollout sees it. */
interface View {
  routing: Routing;
  ref: Ref;
  object: Ingress;
  ledger: Ledger;
  /** The names of the header routes that are the Rollout's, present or not. */
  managed: string[];
  /** The conditions that a header route takes from the weighted action. */
  inherited: unknown[];
}

export const alb: Router = {
  name: 'ALB',
  configPath: ['alb'],
  check: (routing, steps) => [...checkAlb(routing, steps)],
  reads: refsOf,
  read: (routing, lookup, _, onFault) =>
    readingOf(
      refsOf(routing).flatMap((ref) =>
        salvage(routing, onFault, (usable) => splitter(viewIngress(usable, ref, lookup(ref)))),
      ),
    ),
  samples(routing) {
    const backend = { service: { name: actionName(routing), port: { name: USE_ANNOTATION } } };
    return refsOf(routing).map((ref) => ({ ref, object: sampleIngress(ref, 'alb', backend) }));
  },
};

function refsOf(routing: Routing): Ref[] {
  const { ingress, ingresses = [] } = routing.config.alb ?? {};
  return (ingress ? [ingress] : ingresses).map((name) => localRef(routing, INGRESS, name));
}

function viewIngress(routing: Routing, ref: Ref, found: KubeObject | undefined): View {
  const object = readIngress(ref, found);
  const root = actionName(routing);
  const hasPath = pathsOf(object).some(({ backend }) => actionOf(backend) === root);
  // A default backend can be weighted, but has no path for a header route to copy.
  if (!hasPath && (actionOf(object.spec.defaultBackend) !== root || plannedRoutes(routing).length > 0)) {
    throw unusable(
      ref,
      `has no path to the action "${root}"; give one that Service name and the port name ${USE_ANNOTATION}`,
    );
  }
  const ledger = jsonAnnotation(ref, object, MANAGED, ledgerSchema) ?? {};
  const managed = managedNames(routing, ref, ledger);
  const inherited = managed.length > 0 ? rootConditions(routing, ref, object) : [];
  for (const route of plannedRoutes(routing)) {
    const excess = route.type === 'header' && whyTooLarge(route, object.spec, root, inherited);
    if (excess) throw unusable(ref, excess);
  }
  return { routing, ref, object, ledger, managed, inherited };
}

function managedNames(routing: Routing, ref: Ref, ledger: Ledger): string[] {
  const names = declaredNames(routing);
  const stem = annotationKey(routing, 'conditions', '');
  const recorded: string[] = [];
  for (const [rollout, keys] of Object.entries(ledger)) {
    for (const name of keys.filter((key) => key.startsWith(stem)).map((key) => key.slice(stem.length))) {
      if (rollout === routing.rollout.metadata.name) recorded.push(name);
      else if (names.includes(name)) throw nameTaken(ref, name, rollout, MANAGED);
    }
  }
  return [...new Set([...names, ...recorded])];
}

function splitter(view: View): SharedSplitter {
  const { routing, ref, object, managed } = view;
  const forward = readForward(routing, ref, object);
  const actions = pathsOf(object).flatMap(({ backend }) => actionOf(backend) ?? []);
  return {
    ref,
    object,
    ...summarise([readShares(routing, forward)]),
    routes: [...new Set(actions.filter((name) => managed.includes(name)))],
    stableOnly: stableOnlyBackends(routing, ref, object, managed),
    ...(routing.verifyWeights && { confirmed: questionFor(routing, ref, object, forward) }),
    withSplit: (split) => withSplit(view, weightedAction(routing, forward, split), split),
  };
}

function withSplit(view: View, action: string | undefined, split: Split): KubeObject {
  const { routing, object, managed, inherited } = view;
  const root = actionName(routing);
  // An edit may leave no room for a route that is there. It then goes, since it would keep every other change from AWS.
  const routes = split.routes
    .filter((route) => route.type === 'header')
    .filter((route) => !whyTooLarge(route, object.spec, root, inherited));
  const transforms = object.metadata.annotations?.[annotationKey(routing, 'transforms', root)];
  const transformKeys = (names: string[]): string[] =>
    names.map((name) => annotationKey(routing, 'transforms', name)).filter((key) => !isAuthors(view, key, transforms));
  const names = routes.map(({ name }) => name);
  const rootKey = annotationKey(routing, 'actions', root);
  const wanted: Labels = Object.assign(
    { [rootKey]: action ?? object.metadata.annotations?.[rootKey] },
    ...routes.map((route) => headerAnnotations(routing, route, inherited)),
    ...(transforms === undefined ? [] : transformKeys(names).map((key) => ({ [key]: transforms }))),
  );
  const stale = managed.flatMap((name) => [
    annotationKey(routing, 'actions', name),
    annotationKey(routing, 'conditions', name),
  ]);
  return withMetadata({ ...object, spec: withHeaderPaths(object.spec, root, managed, names) }, 'annotations', {
    ...Object.fromEntries([...stale, ...transformKeys(managed)].map((key) => [key, undefined])),
    ...wanted,
    ...ledgerChange(view, Object.keys(wanted)),
  });
}

/** Whether the Ingress's author has given a header route transforms of its own, in place of the weighted action's. */
function isAuthors({ routing, object, ledger }: View, key: string, inherited: string | undefined): boolean {
  const text = object.metadata.annotations?.[key];
  const { name } = routing.rollout.metadata;
  return text !== undefined && text !== inherited && !(Object.hasOwn(ledger, name) && ledger[name]?.includes(key));
}

function ledgerChange({ routing, ledger }: View, keys: string[]): Labels {
  const { name } = routing.rollout.metadata;
  const unchanged = Object.hasOwn(ledger, name) && isDeepStrictEqual(new Set(ledger[name]), new Set(keys));
  return unchanged ? {} : { [MANAGED]: JSON.stringify({ ...ledger, [name]: keys }) };
}
