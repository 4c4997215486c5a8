// What the core is given in place of a router plugin that runs on another thread.

import { problem } from '../../api/checks/problems.ts';
import { type Ref, ROLLOUT, refKey, refTo } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { quoted } from '../../api/words.ts';
import { ROUTING } from '../../routers/checks.ts';
import { type Reading, type Router, type Routing, UnusableObject } from '../../routers/router.ts';
import type { Answers, Change, Found, Question } from './answering.ts';
import type { RouterAnswers } from './router-answers.ts';

export type RouterFields = Pick<Router, 'name' | 'configPath' | 'needsStablePod'>;

/** Each of its methods, and each method of what it reads, may throw Unanswered. */
export function standInRouter(fields: RouterFields, answers: RouterAnswers): Router {
  const blame = (failure: string): string => `the router plugin ${quoted(fields.name)} failed: ${failure}`;

  function ask<Q extends Question>(question: Q, culprit?: Ref): Answers[Q['about']] {
    const reply = answers.to(question);
    if ('answer' in reply) return reply.answer;
    if ('fault' in reply) throw new UnusableObject(reply.fault.ref, reply.fault.message);
    throw new UnusableObject(culprit ?? refTo(ROLLOUT, question.routing.rollout), blame(reply.failure));
  }

  function readingOf(routing: Routing, found: ReadonlyMap<string, Found>): Reading {
    const objects = [...found.values()];
    const { splitters, selectors, ...rest } = ask({ about: 'read', routing, objects });
    const objectAt = (ref: Ref): KubeObject | undefined => found.get(refKey(ref))?.object;
    const changed = (ref: Ref, change: Change): KubeObject => ask({ about: 'change', routing, objects, change }, ref);
    return {
      ...rest,
      splitters: splitters.map((splitter, index) => ({
        ...splitter,
        object: objectAt(splitter.ref),
        withSplit: ({ weight, routes, arms }) =>
          changed(splitter.ref, { index, method: 'withSplit', split: { weight, routes, arms } }),
      })),
      selectors: selectors.map(({ takesArms, ...selector }, index) => ({
        ...selector,
        object: objectAt(selector.ref) as KubeObject,
        withHash: (backend, hash) => changed(selector.ref, { index, method: 'withHash', backend, hash }),
        withArms: takesArms ? (backends) => changed(selector.ref, { index, method: 'withArms', backends }) : undefined,
      })),
    };
  }

  return {
    ...fields,
    check(routing, steps) {
      const reply = answers.to({ about: 'check', routing, steps });
      if ('answer' in reply) return reply.answer;
      const message = 'fault' in reply ? reply.fault.message : blame(reply.failure);
      return [problem([...ROUTING, ...fields.configPath], message)];
    },
    reads: (routing) => ask({ about: 'declared', routing }).refs,
    lists: (routing) => ask({ about: 'declared', routing }).lists,
    samples: (routing) => ask({ about: 'samples', routing }),
    read(routing, lookup, list) {
      const { refs, lists } = ask({ about: 'declared', routing });
      const found: Found[] = [
        ...lists.flatMap(({ kind, namespace }) =>
          list(kind, namespace).map((object) => ({ ref: refTo(kind, object), object })),
        ),
        ...refs.map((ref) => ({ ref, object: lookup(ref) })),
      ];
      return readingOf(routing, new Map(found.map((each) => [refKey(each.ref), each])));
    },
  };
}
