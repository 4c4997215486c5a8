import { sleep } from '../../src/cluster/clock.ts';
import type { Provider } from '../../src/providers/provider.ts';
import type { World } from './world.ts';

const ANSWER_MS = 200;
const SILENCE_MS = 10_000;

/** Answers well, unless the weather says otherwise. */
export function scriptedProvider({ weather }: World): Provider {
  return {
    async measure(_, { clock, signal }) {
      await sleep(clock, ANSWER_MS, signal);
      while (weather.strikes('silent-metrics') && !signal.aborted) await sleep(clock, SILENCE_MS, signal);
      const trouble = weather.strikes('bad-metrics')?.trouble;
      if (trouble === 'down') throw new Error('the metrics server is down');
      const result = trouble === undefined ? 1 : trouble === 'bad' ? 0 : 0.5;
      return { type: 'result', result, value: String(result) };
    },
  };
}
