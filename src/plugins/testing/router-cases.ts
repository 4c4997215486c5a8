// What the controller relies on, for every router.
import assert from 'node:assert/strict';
import { TRAFFIC_STAMP } from '../../api/labels.ts';
import type { KubeObject } from '../../api/objects.ts';
import { describeProblem } from '../../api/problem.ts';
import type { CanaryStep } from '../../api/rollout.ts';
import { type ManagedRoute, type Router, UnusableObject } from '../../routers/router.ts';
import { type Case, casesOf } from './case.ts';
import {
  ARMS,
  experimentStep,
  HEADER,
  kindAndName,
  MIRROR,
  RouterBench,
  routingOf,
  type Setup,
  stepOf,
} from './router-bench.ts';

export interface RouterContract {
  router: Router;
  setup: Setup;
  objects: readonly KubeObject[];
  /** The managed routes that it can carry, of HEADER and MIRROR. It must refuse the other. */
  routes: readonly ManagedRoute[];
  /** Whether it can send a share of the requests to an Experiment's backends. */
  arms: boolean;
  /** It creates whichever of its objects is missing. */
  needsNothing?: boolean | undefined;
}

const JUNK = [undefined, null, 'junk', -1, [], {}];

export function routerCases(contract: RouterContract): Case[] {
  return [...weightCases(contract), ...routeCases(contract), ...experimentCases(contract), ...faultCases(contract)];
}

function start({ router, setup, objects }: RouterContract, more?: Partial<Setup>): RouterBench {
  return new RouterBench(router, { ...setup, ...more }, objects);
}

function problemsOf({ router, setup }: RouterContract, steps: CanaryStep[]): string[] {
  return router.check(routingOf({ ...setup, steps }), steps).map(describeProblem);
}

function assertWeight(bench: RouterBench, weight: number, message?: string): void {
  assert.deepEqual(new Set(bench.weights()), new Set([weight]), message);
}

function weightCases(contract: RouterContract): Case[] {
  const { router, setup, objects, routes } = contract;
  const { total } = routingOf(setup);
  return casesOf({
    'accepts its settings, and its own samples'() {
      const steps = routes.map(stepOf);
      assert.deepEqual(problemsOf(contract, steps), []);
      const bench = new RouterBench(router, { ...setup, steps });
      assertWeight(bench, 0);
      bench.split(5, ...routes);
      assertWeight(bench, 5);
      assert.deepEqual(
        bench.routes(),
        routes.map(({ name }) => name),
      );
    },
    'reads back every weight exactly, and writes it once'() {
      const bench = start(contract);
      for (let weight = total; weight >= 0; weight--) {
        bench.split(weight);
        assertWeight(bench, weight);
        assert.equal(bench.split(weight), 0, `it writes the weight ${weight} a second time`);
      }
    },
    'leaves no trace of a step'() {
      const [untouched, updated] = [start(contract), start(contract)];
      updated.split(30, ...routes);
      for (const weight of [total, 0]) for (const bench of [untouched, updated]) bench.split(weight);
      assert.deepEqual(updated.all(), untouched.all());
    },
    'repairs objects that a sync has overwritten'() {
      const bench = start(contract);
      bench.split(30, ...routes);
      const before = bench.all();
      for (const object of objects)
        bench.edit(kindAndName(object), (each) => Object.assign(each, { spec: object.spec }));
      bench.split(30, ...routes);
      assert.deepEqual(bench.all(), before);
      for (const each of objects) bench.put(each);
      bench.split(30, ...routes);
      assert.deepEqual(bench.all(), before);
    },
    "keeps each object's traffic stamp to itself"() {
      const bench = start(contract);
      const stamps = (): unknown[] => bench.all().map(({ metadata }) => metadata.annotations?.[TRAFFIC_STAMP]);
      const stamp = (name: string, text: string): void =>
        bench.edit(name, ({ metadata }) => {
          metadata.annotations = { ...metadata.annotations, [TRAFFIC_STAMP]: text };
        });
      for (const object of objects) stamp(kindAndName(object), 'given');
      bench.split(10, ...routes);
      assert.equal(stamps().filter(Boolean).length, objects.length);
      const names = bench.all().map(kindAndName);
      for (const name of names) stamp(name, name);
      bench.split(20, ...routes);
      assert.deepEqual(stamps(), names);
      bench.split(0);
      assert.deepEqual(stamps(), bench.all().map(kindAndName));
    },
  });
}

function routeCases(contract: RouterContract): Case[] {
  return [HEADER, MIRROR].flatMap((route) => {
    const carries = contract.routes.includes(route);
    const removes = (): void => {
      const bench = start(contract);
      bench.split(0);
      const before = bench.all();
      bench.split(0, route);
      bench.as({ ...contract.setup, trafficRouting: { ...contract.setup.trafficRouting, managedRoutes: undefined } });
      assert.deepEqual(bench.routes(), [route.name]);
      bench.split(0);
      assert.deepEqual(bench.all(), before);
    };
    const refuses = (): void => {
      const [problem = 'nothing'] = problemsOf(contract, [{ pause: {} }, stepOf(route)]);
      assert.match(problem, /^spec\.strategy\.canary\.steps\[1\]\.set(Header|Mirror)Route.*: .+; .+/);
    };
    return carries
      ? { name: `removes a ${route.type} route whose name has left managedRoutes`, run: removes }
      : { name: `refuses a ${route.type} route`, run: refuses };
  });
}

function experimentCases(contract: RouterContract): Case[] {
  const { setup } = contract;
  const steps = [{ pause: {} }, experimentStep({}, { weight: 5 })];
  if (!contract.arms) {
    return casesOf({
      'refuses a weighted experiment'() {
        const place = /^spec\.strategy\.canary\.steps\[1\]\.experiment\.templates\[1\]\.weight: .+; .+$/;
        assert.match(problemsOf(contract, steps).join('\n'), place);
        assert.deepEqual(problemsOf(contract, [experimentStep({ service: {} })]), []);
      },
    });
  }
  return casesOf({
    'accepts a weighted experiment': () => assert.deepEqual(problemsOf(contract, steps), []),
    "gives an experiment's arms everything, and takes it back"() {
      const bench = start(contract, { arms: ARMS });
      const split = { weight: 0, arms: { 'trial-a': bench.routing.total }, routes: [] };
      bench.apply(split);
      assert.equal(bench.apply(split), 0);
      bench.split(0);
      assert.doesNotMatch(JSON.stringify(bench.all()), /trial-a/);
    },
    'leaves alone an arm that the routing does not name'() {
      const bench = start(contract, { arms: ARMS });
      bench.apply({ weight: 0, arms: { 'trial-a': 10, 'trial-b': 10 }, routes: [] });
      bench.as({ ...setup, arms: ARMS.slice(1) }).split(0);
      for (const { arms = {} } of bench.as({ ...setup, arms: ARMS }).read().splitters)
        assert.deepEqual(Object.keys(arms), ['trial-a']);
    },
  });
}

function faultCases(contract: RouterContract): Case[] {
  const { router, setup, objects, needsNothing } = contract;
  const namesMissing = (): void => {
    for (const { kind, namespace, name } of router.reads(routingOf(setup))) {
      const rest = objects.filter((each) => kindAndName(each) !== `${kind.kind}/${name}`);
      if (rest.length === objects.length) continue;
      const words = `${kind.kind} "${name}" does not exist in namespace "${namespace}"; `;
      assert.throws(() => start({ ...contract, objects: rest }).read(), saying(words));
    }
    assert.throws(() => start({ ...contract, objects: [] }).read(), UnusableObject);
  };
  return casesOf({
    'names an object that is missing': !needsNothing && namesMissing,
    'either works with a damaged object or names it'() {
      const refusals = objects.flatMap((object) =>
        placesIn(object.spec, ['spec']).flatMap((place) =>
          JUNK.map((junk) => isRefused(contract, object, place, junk)),
        ),
      );
      assert.ok(refusals.includes(true), 'it accepts any spec at all');
    },
  });
}

function isRefused(contract: RouterContract, { kind, metadata }: KubeObject, place: string[], junk: unknown): boolean {
  const bench = start(contract);
  bench.edit(`${kind}/${metadata.name}`, (copy) => {
    const parent = place.slice(0, -1).reduce<object>((each, key) => Reflect.get(each, key), copy);
    Reflect.set(parent, place.at(-1) as string, junk);
  });
  try {
    bench.read();
  } catch (error) {
    saying(`${kind} "${metadata.name}" `)(error);
    assert.match((error as Error).message, /; ./, 'the message gives no fix after a semicolon');
    return true;
  }
  bench.split(30, ...contract.routes);
  assertWeight(bench, 30, `it loses the weight with ${place.join('.')} = ${JSON.stringify(junk)}`);
  return false;
}

function saying(words: string): (error: unknown) => true {
  return (error) => {
    assert.ok(error instanceof UnusableObject && error.message.includes(words), `"${error}" does not say: ${words}`);
    return true;
  };
}

function placesIn(value: unknown, path: string[]): string[][] {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [path, ...children.flatMap(([key, child]) => placesIn(child, [...path, key]))];
}
