// A router plugin's methods as questions and answers of plain data, which can pass between threads.

import { type Kind, kindKey, type Ref, refKey } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { Problem } from '../../api/problem.ts';
import type { CanaryStep } from '../../api/rollout.ts';
import {
  type BackendName,
  type Collection,
  type ExperimentBackend,
  type Reading,
  type Router,
  type Routing,
  type Selector,
  type Split,
  type Splitter,
  UnusableObject,
} from '../../routers/router.ts';

/** One of the objects that a router has declared. */
export interface Found {
  ref: Ref;
  object: KubeObject | undefined;
}

/** `index` is the place of the splitter or selector in what `read` returns. */
export type Change = { index: number } & (
  | { method: 'withSplit'; split: Split }
  | { method: 'withHash'; backend: BackendName; hash: string }
  | { method: 'withArms'; backends: readonly ExperimentBackend[] }
);

export type Question = { routing: Routing; objects?: Found[] } & (
  | { about: 'check'; steps: readonly CanaryStep[] }
  | { about: 'declared' | 'samples' | 'read' }
  | { about: 'change'; change: Change }
);

export interface Answers {
  check: Problem[];
  declared: { refs: Ref[]; lists: Collection[] };
  samples: ReturnType<Router['samples']>;
  read: Pick<Reading, 'stableOnlyRules'> & {
    splitters: Omit<Splitter, 'object' | 'withSplit'>[];
    selectors: (Omit<Selector, 'object' | 'withHash' | 'withArms'> & { takesArms: boolean })[];
  };
  change: KubeObject;
}

export type Reply<T> = { answer: T } | { fault: Pick<UnusableObject, 'ref' | 'message'> };

export type Answering = {
  /** Gives a Reply as JSON, which is compact to keep and easy to weigh. */
  answer(question: Question): Promise<string>;
};

/** The router must have been through `guardedRouter`, so all of its checks are made on this thread too. */
export function answeringWith(router: Router): Answering {
  return { answer: async (question) => JSON.stringify(replyTo(router, question)) };
}

function replyTo(router: Router, question: Question): Reply<unknown> {
  try {
    return { answer: answerTo(router, question) };
  } catch (error) {
    if (!(error instanceof UnusableObject)) throw error;
    return { fault: { ref: error.ref, message: error.message } };
  }
}

function answerTo(router: Router, question: Question): Answers[keyof Answers] | undefined {
  const { routing } = question;
  switch (question.about) {
    case 'check':
      return router.check(routing, question.steps);
    case 'declared':
      return { refs: router.reads(routing), lists: router.lists?.(routing) ?? [] };
    case 'samples':
      return router.samples(routing);
    case 'read':
      return withoutObjects(read(router, question));
    case 'change':
      return changed(read(router, question), question.change);
  }
}

function read(router: Router, { routing, objects = [] }: Question): Reading {
  const byKey = new Map(objects.map(({ ref, object }) => [refKey(ref), object]));
  const list = (kind: Kind, namespace: string): KubeObject[] =>
    objects
      .filter(({ ref }) => kindKey(ref.kind) === kindKey(kind) && ref.namespace === namespace)
      .flatMap(({ object }) => object ?? []);
  return router.read(routing, (ref) => byKey.get(refKey(ref)), list);
}

/** Whoever asked has the objects already. */
function withoutObjects({ splitters, selectors, ...rest }: Reading): Answers['read'] {
  return {
    ...rest,
    splitters: splitters.map(({ object: _, ...splitter }) => splitter),
    selectors: selectors.map(({ object: _, withArms, ...selector }) => ({ ...selector, takesArms: !!withArms })),
  };
}

function changed({ splitters, selectors }: Reading, change: Change): KubeObject {
  const object =
    change.method === 'withSplit'
      ? splitters[change.index]?.withSplit(change.split)
      : change.method === 'withHash'
        ? selectors[change.index]?.withHash(change.backend, change.hash)
        : selectors[change.index]?.withArms?.(change.backends);
  if (!object) throw new Error('read gave two different results for the same objects');
  return object;
}
