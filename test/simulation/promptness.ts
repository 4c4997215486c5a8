// How soon the main Rollout is answered beside a crowd, as a person sees it in the status.
import { isUpdating, type Rollout } from '../checker/manifest.ts';
import type { Setup } from './case.ts';
import { NAMESPACE } from './router-objects.ts';
import type { World } from './world.ts';

/**
 * A pass may be gathered for a second. Under a flood of commands the other namespaces share a quarter of the request budget,
 * which at its smallest gives each 5 requests in the rest of this time.
 */
export function promptMs({ namesakes = 0 }: Setup): number {
  return 1000 + 2000 * (1 + namesakes);
}

export function expectPromptAnswers(world: World): void {
  const limitMs = promptMs(world.setup);
  const expectSoon = (what: string, isAnswered: (rollout: Rollout) => boolean): void => {
    let answered = false;
    const stop = world.cluster.store.onChange(() => {
      answered ||= isAnswered(world.rollout);
    });
    world.clock.after(limitMs, () => {
      stop();
      if (answered) world.reached.add(`path ${what} answered in time beside a crowd`);
      else world.fail('promise 12: slow-answer', `the status shows no answer to the ${what} after ${limitMs} ms`);
    });
  };
  world.cluster.store.onChange(({ before, after }) => {
    if (!before || after?.kind !== 'Rollout' || after.metadata.namespace !== NAMESPACE) return;
    const [was, is] = [before as Rollout, after as Rollout];
    const { generation = 0 } = is.metadata;
    if (generation !== was.metadata.generation)
      expectSoon('edit', ({ status }) => Number(status?.observedGeneration) >= generation);
    if (is.status?.abort && !was.status?.abort && !is.status.abortedAt && isUpdating(is.status))
      expectSoon('abort', ({ status }) => !status?.abort || status.abortedAt !== undefined);
  });
}
