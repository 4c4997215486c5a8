import { readFileSync } from 'node:fs';
import { WriteStream } from 'node:tty';
import { expect, test } from 'vitest';
import { renderLine, renderScreen } from '../../src/cli/plan/live-view.ts';
import { addFrame } from '../../src/cli/plan/play.ts';
import { renderPlans } from '../../src/cli/plan/summary.ts';
import { bar, paintFor } from '../../src/cli/terminal/style.ts';
import { duration, percent } from '../../src/cli/terminal/text.ts';
import { plan, planText, rollout, yaml } from '../plan/fixtures.ts';

const plain = (_style, text) => text;

test("control characters in users' text are shown, not sent", async () => {
  const hostile = 'a\x1b[2J\x9b\r\n\u202e';
  const plans = [
    await plan(rollout({}, {}, { name: hostile })),
    await plan(rollout({ trafficRouting: { plugins: { [hostile]: {} } } })),
  ];
  const text = renderPlans(plans, plain).join('');
  expect(text).toContain(String.raw`a\u001b[2J\u009b\u000d\u000a\u202e`);
  expect(text).not.toMatch(/[\p{Cc}\u202e]/u);
});

test('colour is for terminals, unless NO_COLOR is set', () => {
  const red = (isTTY, env) => {
    const hasColors = () => WriteStream.prototype.hasColors(16, { TERM: 'xterm-256color', ...env });
    return paintFor({ isTTY, hasColors } as any)('red', 'x');
  };
  expect([red(true, {}), red(true, { NO_COLOR: '1' }), red(false, {})]).toEqual(['\x1b[31mx\x1b[39m', 'x', 'x']);
});

test('rounding never hides a little traffic', () => {
  expect([0, 0.01, 100 / 3, 99.99, 100].map(percent)).toEqual(['0%', '<0.1%', '33.3%', '>99.9%', '100%']);
  expect([0, 1, 99, 100].map((share) => bar(share, 4, plain))).toEqual(['░░░░', '█░░░', '███░', '████']);
});

test('durations have at most two units', () => {
  expect([0, 59.6, 620, 3601, 183_900].map(duration)).toEqual(['0s', '1m', '10m 20s', '1h', '2d 3h']);
});

test('a blue-green update is shown in its own words', async () => {
  const frames: any[] = [];
  const text = readFileSync('examples/blue-green.yaml', 'utf8');
  const result = await planText(text, { onFrame: (frame) => addFrame(frames, frame) });
  const paused = frames.find(({ phase }) => phase === 'Paused');
  const views = [
    renderPlans([result], plain),
    frames.map((frame) => renderLine(result, frame)),
    renderScreen(result, paused, { width: 70, height: 24 }, plain),
  ];
  await expect(views.map((lines) => `${lines.join('\n')}\n`).join('\n')).toMatchFileSnapshot('blue-green.txt');
});

test('the live view fits the terminal, and always shows the current step', async () => {
  const frames: any[] = [];
  const steps = Array.from({ length: 30 }, (_, i) => ({ setWeight: 3 * (i + 1) }));
  const result = await planText(yaml(rollout({ steps }, { replicas: 400 })), {
    onFrame: (frame) => addFrame(frames, frame),
  });
  expect(new Set(frames.map(({ stepIndex }) => stepIndex)).size).toBe(31);
  for (const frame of frames) {
    const screen = renderScreen(result, frame, { width: 60, height: 15 }, plain);
    expect(screen.filter((line) => line.includes('%'))[0].length).toBeLessThanOrEqual(60);
    expect(screen).toHaveLength(15);
    expect(screen).toContain(
      `  ▸ ${frame.stepIndex < 30 ? `${frame.stepIndex + 1}. setWeight ${3 * (frame.stepIndex + 1)}` : 'promotion'}`,
    );
  }
});
