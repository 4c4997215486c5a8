import { expect, test } from 'vitest';
import { renderLine, renderScreen } from '../../src/cli/plan/live-view.ts';
import { renderMarkdown } from '../../src/cli/plan/markdown.ts';
import { renderPage } from '../../src/cli/plan/page.ts';
import { addFrame } from '../../src/cli/plan/play.ts';
import { renderPlans } from '../../src/cli/plan/summary.ts';
import { blueGreen, planWith, rollout, weights } from '../plan/fixtures.ts';
import { serin } from './in-process.ts';

const plain = (_style, text) => text;
const steps = [...weights(10), { pause: {} }];

async function filmed(object) {
  const frames: any[] = [];
  const whatIf = { type: 'crashes', afterSeconds: 12 };
  return { plan: await planWith({ whatIf, onFrame: (frame) => addFrame(frames, frame) }, object), frames };
}

test('each ending, in each format', async () => {
  const off = { guard: { action: 'Off' } };
  const objects = [
    rollout({ steps }),
    rollout({ steps }, { guard: { action: 'Pause' } }),
    blueGreen(),
    rollout({}, off),
    rollout({ steps }, { ...off, minReadySeconds: 30 }),
  ];
  const planned = await Promise.all(objects.map(filmed));
  const plans = planned.map(({ plan }) => plan);
  const { plan, frames } = planned[1];
  const views = [
    renderPlans(plans, plain),
    renderMarkdown(plans.slice(0, 1)),
    frames.map((frame) => renderLine(plan, frame)),
    renderScreen(plan, frames.at(-1), { width: 70, height: 24 }, plain),
  ];
  await expect(views.map((lines) => `${lines.join('\n')}\n`).join('\n')).toMatchFileSnapshot('crashes.txt');
  const page = renderPage(planned);
  for (const words of [
    'so the guard aborts it',
    'so the guard pauses it',
    'would NOT catch',
    '>the first crash</text>',
  ])
    expect(page).toContain(words);
  expect(page).not.toMatch(/class="good"|NaN|undefined/);
});

const planExample = (...flags) => serin(['plan', 'examples/basic-canary.yaml', '--crashes-after', ...flags]);

test('the flag goes with a size and a start-up time, and an abort is an answer', async () => {
  const { stdout, code } = await planExample('1m', '--replicas', '3', '--pod-startup', '30s', '-o', 'json');
  const [{ outcome, whatIf, crashes }] = JSON.parse(stdout).rollouts;
  expect([code, outcome, whatIf.afterSeconds, Math.round(crashes.first.seconds)]).toEqual([0, 'aborted', 60, 90]);
});

test.for([
  [['soon'], 'Use a duration such as'],
  [['-5s'], 'Use a duration such as'],
  [['0s'], 'use --never-starts'],
  [['12s', '--abort-at', '1'], 'cannot be used with'],
  [['12s', '--never-starts'], 'cannot be used with'],
  [['12s', '--replicas', '5000'], 'Rollout "web" would have 5000 replicas'],
] as const)('--crashes-after %s is refused', async ([flags, words]) => {
  const { stdout, stderr, code } = await planExample(...flags);
  expect([stdout, code]).toEqual(['', 1]);
  expect(stderr).toContain(words);
  expect(stderr).toContain('--crashes-after');
});
