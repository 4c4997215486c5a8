import { sleep } from '../../src/cluster/clock.ts';
import type { Provider } from '../../src/providers/provider.ts';
import { CROWD } from './crowd.ts';
import type { World } from './world.ts';

const ANSWER_MS = 200;
const SILENCE_MS = 10_000;

/** Answers well, unless the weather says otherwise. */
export function scriptedProvider({ weather }: World): Provider {
  return {
    async measure({ run }, { clock, signal }) {
      await sleep(clock, ANSWER_MS, signal);
      const isSilent = (): unknown =>
        weather.strikes('silent-metrics') ?? (run.metadata.namespace === CROWD && weather.strikes('crowd-metrics'));
      while (isSilent() && !signal.aborted) await sleep(clock, SILENCE_MS, signal);
      const trouble = weather.strikes('bad-metrics')?.trouble;
      if (trouble === 'down') throw new Error('the metrics server is down');
      const result = trouble === undefined ? 1 : trouble === 'bad' ? 0 : 0.5;
      return { type: 'result', result, value: String(result) };
    },
  };
}
