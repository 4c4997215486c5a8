// The built-in routers on the shared bench.
import type { Kind, Ref } from '../../src/api/kinds.ts';
import { describeProblem } from '../../src/api/problem.ts';
import { RouterBench, routingOf, type Setup } from '../../src/plugins/testing/router-bench.ts';
import { ROUTER_KINDS, routersOf } from '../../src/routers/built-in/index.ts';
import type { Router } from '../../src/routers/router.ts';

export * from '../../src/plugins/testing/router-bench.ts';

/** Each problem, without the path that all have in common. */
export function problemsOf(setup: Setup): string[] {
  const routing = routingOf(setup);
  return routersOf(routing.config)
    .flatMap((router) => router.check(routing, setup.steps ?? []))
    .map((problem) => describeProblem(problem).replace(/^spec\.strategy\.canary\./, ''));
}

export function object(kind: string, name: string, spec: any, metadata = {}): any {
  return { apiVersion: kindNamed(kind).apiVersion, kind, metadata: { name, ...metadata }, spec };
}

export function refOf({ kind, metadata }: any): Ref {
  return { kind: kindNamed(kind), namespace: metadata.namespace, name: metadata.name };
}

function kindNamed(name: string): Kind {
  return ROUTER_KINDS.find(({ kind }) => kind === name) as Kind;
}

export const routerOf = ({ trafficRouting }: Setup) => routersOf(trafficRouting)[0] as Router;

/** The settings choose the router. */
export class World extends RouterBench {
  constructor(setup: Setup, objects?: any[]) {
    super(routerOf(setup), setup, objects);
  }

  override as(setup: Setup): this {
    this.router = routerOf(setup);
    return super.as(setup);
  }
}
