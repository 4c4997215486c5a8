import { expect, test } from 'vitest';
import { renderMarkdown } from '../../src/cli/plan/markdown.ts';
import { renderPage } from '../../src/cli/plan/page.ts';
import { addFrame } from '../../src/cli/plan/play.ts';
import { renderPlans } from '../../src/cli/plan/summary.ts';
import { analysis, autoscaler, planWith, rollout, routed, template, weights } from '../plan/fixtures.ts';

async function filmed(options, ...objects) {
  const frames: any[] = [];
  return { plan: await planWith({ ...options, onFrame: (frame) => addFrame(frames, frame) }, ...objects), frames };
}

test('a plan with everything in it, as text and as Markdown', async () => {
  const experiment = { duration: '5m', scaleDownDelaySeconds: 0, templates: [{ name: 'trial', specRef: 'canary' }] };
  const steps = [
    { experiment },
    ...weights(5),
    { analysis: analysis('errors') },
    ...weights(60),
    { pause: { duration: '1h' } },
  ];
  const object = rollout({ steps, analysis: analysis('latency') }, { replicas: 4 });
  Object.assign(object.spec.template.spec.containers[0], { resources: { requests: { cpu: '250m', memory: '300Mi' } } });
  const objects = [object, template('errors', { interval: '1m', count: 3 }), autoscaler(4, 5)];
  const plan = await planWith({ whatIf: { type: 'failedAnalysis', step: 4 } }, ...objects);
  const views = [renderPlans([plan], (_style, text) => text), renderMarkdown([plan])];
  await expect(views.map((lines) => `${lines.join('\n')}\n`).join('\n')).toMatchFileSnapshot('what-if.txt');
});

const MARKED_UP = '<img src=x> `|` **b** [a](b) @team " &amp;';
const withMarkedUpText = () =>
  Promise.all([
    filmed({}, rollout({ steps: [{ analysis: analysis(MARKED_UP) }] }, {}, { name: MARKED_UP })),
    filmed({}, rollout({ trafficRouting: { plugins: { [MARKED_UP]: {} } } })),
    filmed({}, rollout({ steps: [{ plugin: { name: MARKED_UP } }] })),
  ]);

test("in Markdown, users' text is only ever in code spans, and splits no cell", async () => {
  const lines = renderMarkdown((await withMarkedUpText()).map(({ plan }) => plan));
  expect(lines.filter((line) => line.includes('@team'))).toHaveLength(7);
  expect(lines.join('\n').replaceAll(/`[^`\n]+`/g, '')).not.toMatch(/img|@team|\[a|`|&amp/);
  expect(new Set(lines.filter((line) => line.startsWith('|')).map((line) => line.split('|').length)).size).toBe(1);
});

test("in a page, users' text is escaped, and nothing is loaded or run", async () => {
  const page = renderPage(await withMarkedUpText());
  expect(page).toContain('<h1>&#60;img src=x&#62; `|` **b** [a](b) @team &#34; &#38;amp;');
  expect(page).not.toMatch(/<(img|script|link|iframe)|href=|url\(|@import|NaN|undefined/);
});

test('the chart draws the traffic that the plan gives', async () => {
  const page = renderPage([await filmed({}, rollout(routed({ steps: weights(20, 50) })))]);
  const [, points = ''] = [...page.matchAll(/<polygon class="canary" points="([^"]+)"/g)].at(-1) ?? [];
  const heights = [...new Set(points.split(' ').map((point) => Number(point.split(',')[1])))];
  const [none, all] = [heights[0], heights.at(-1) ?? 0];
  expect(heights.map((y) => Math.round((100 * (none - y)) / (none - all)))).toEqual([0, 20, 50, 100]);
});

test('the chart copes with no pods, no steps and no time', async () => {
  expect(renderPage([await filmed({}, rollout({}, { replicas: 0 }))])).not.toMatch(/NaN|Infinity/);
});

test('a Rollout without pods gets no warning about its shares', async () => {
  const plan = await planWith({ replicas: 0 }, rollout({ steps: weights(20) }));
  const text = renderPlans([plan], (_style, text) => text).join('\n');
  expect(text).toContain('Promoted');
  expect(text).not.toContain('asks for');
});
