import { expect, test } from 'vitest';
import { renderLine } from '../../src/cli/plan/live-view.ts';
import { renderMarkdown } from '../../src/cli/plan/markdown.ts';
import { renderPage } from '../../src/cli/plan/page.ts';
import { addFrame } from '../../src/cli/plan/play.ts';
import { renderPlans } from '../../src/cli/plan/summary.ts';
import { daemonSet, node, planWith, releasing, statefulSet, weights } from '../plan/fixtures.ts';
import { serin } from './in-process.ts';

test('both examples, as text', async () => {
  const { stdout, code } = await serin(['plan', 'examples/statefulset.yaml', 'examples/daemonset.yaml']);
  expect(code).toBe(0);
  await expect(stdout).toMatchFileSnapshot('replacement.txt');
});

test('an abort under Hold says what it keeps', async () => {
  const held = releasing(statefulSet(), { steps: weights(40, 60) }, { onAbort: 'Hold' });
  const text = renderPlans([await planWith({ whatIf: { type: 'abort', step: 0 } }, ...held)], (_, each) => each).join(
    '\n',
  );
  expect(text).toMatch(/setWeight 40 .* keeps 2 {2}3-4\n/);
  expect(text).toContain('The new revision keeps 2 pods.');
  expect(text).not.toMatch(/Slowest abort|traffic/);
});

test("a zone's name stays text, and no format speaks of traffic", async () => {
  const frames: any[] = [];
  const onFrame = (frame) => addFrame(frames, frame);
  const plan = await planWith({ onFrame }, daemonSet('50% manual'), node('a', '<img>|@team\x1b'), node('b', 'b'));
  const text = renderPlans([plan], (_, each) => each).join('\n');
  const markdown = renderMarkdown([plan]).join('\n');
  const page = renderPage([{ plan, frames }]);
  expect(text).not.toContain('\x1b');
  expect(markdown).toMatch(/\| `<img>\\u007c@team\S+ 1\/1` \|/);
  expect(page).toContain('&#60;img&#62;|@team');
  expect([text, markdown, page, ...frames.map((frame) => renderLine(plan, frame))].join()).not.toMatch(/traffic/i);
});

test.for([
  [['examples/daemonset.yaml', '--nodes', '0'], 'Use a whole number from 1'],
  [['examples/statefulset.yaml', '--nodes', '3'], '--nodes is for a DaemonSet'],
])('%j is refused', async ([args, message]: any) => {
  const { stderr, code } = await serin(['plan', ...args]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test('--replicas and --nodes each size their own kind', async () => {
  const files = ['examples/statefulset.yaml', 'examples/daemonset.yaml'];
  const { stdout } = await serin(['plan', ...files, '--replicas', '2..3', '--nodes', '4', '-o', 'json']);
  expect(JSON.parse(stdout).rollouts).toMatchObject([
    { replicas: 3, range: { min: 2 } },
    { replicas: 4, range: null },
  ]);
});
