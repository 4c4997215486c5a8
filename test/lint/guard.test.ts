import { expect, test } from 'vitest';
import { like, lintTexts, rollout, said, yaml } from './fixtures.ts';

test.for([
  ['{ action: Off }', []],
  ['{ action: "Off" }', []],
  ['{ action: Pause, restarts: 5, upSeconds: 0 }', []],
  ['{ action: On }', ['invalid-spec spec.guard.action: is not a name; use Abort, Pause or Off']],
  ['{ action: pause }', ['invalid-spec spec.guard.action: is "pause"']],
  ['{ restarts: 0 }', ['invalid-spec spec.guard.restarts: is 0']],
  ['{ upSeconds: 1m }', ['invalid-spec spec.guard.upSeconds']],
  ['{ restart: 3 }', ['did you mean restarts?']],
  ['{ action: Off, restarts: 5 }', ['no-effect spec.guard.restarts: has no effect while action is Off']],
] as const)('guard: %s', async ([guard, expected]) => {
  const text = `${yaml(rollout())}  guard: ${guard}\n`;
  expect(said(await lintTexts({ 'web.yaml': text }))).toEqual(like(expected));
});
