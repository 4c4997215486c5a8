import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { renderPage } from '../../src/cli/plan/page.ts';
import { addFrame } from '../../src/cli/plan/play.ts';
import { launchBrowser, whyNoBrowser } from '../dashboard/browser.ts';
import { analysis, planText, rollout, weights, yaml } from '../plan/fixtures.ts';

const example = (name) => readFileSync(`examples/${name}.yaml`, 'utf8');

async function pageOf(text, options = {}) {
  const frames: any[] = [];
  const plan = await planText(text, { ...options, onFrame: (frame) => addFrame(frames, frame) });
  return renderPage([{ plan, frames }]);
}

/** Runs in the page. */
function measure() {
  const boxOf = (element) => element.getBoundingClientRect();
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.textContent && boxOf(each).width > 0);
  const textsOf = (elements) => elements.map((each) => each.textContent);
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
  const labels = shown('.chart text');
  const cells = shown('td[data-heading]');
  const hasHeadings = shown('th').length > 0;
  return {
    labels: labels.length,
    tiny: textsOf(labels.filter((each) => boxOf(each).height < 11)),
    overlapping: textsOf(labels.filter((a) => labels.some((b) => a !== b && meet(boxOf(a), boxOf(b))))),
    offScreen: textsOf(
      [...labels, ...shown('td, th, p, dd')].filter((each) => boxOf(each).left < 0 || boxOf(each).right > innerWidth),
    ),
    hiddenCells: [...document.querySelectorAll('td[data-heading]:not(:empty)')].length - cells.length,
    unheaded: textsOf(
      cells.filter(
        (each) => !hasHeadings && getComputedStyle(each, '::before').content !== `"${each.dataset.heading}"`,
      ),
    ),
    scrolling: [document.documentElement, ...shown('.table')].filter((each) => each.scrollWidth > each.clientWidth)
      .length,
  };
}

describe.skipIf(whyNoBrowser)('the HTML plan in Chromium', { timeout: 120_000 }, () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  }, 120_000);
  afterAll(() => browser?.close());

  async function open(html, colorScheme = 'light') {
    const page = await browser.newPage({ viewport: { width: 390, height: 800 }, colorScheme });
    onTestFinished(() => page.close());
    await page.setContent(html);
    return page;
  }

  const long = 'a-long-name-'.repeat(5);
  test.for([
    ['a canary, with a range', example('basic-canary'), { replicas: { min: 3, max: 400 } }],
    ['blue-green', example('blue-green'), {}],
    ['a StatefulSet', example('statefulset'), {}],
    ['a DaemonSet', example('daemonset'), {}],
    ['an abort', example('gateway-api'), { whatIf: { type: 'abort', step: 4 } }],
    ['crashes', example('blue-green'), { whatIf: { type: 'crashes', afterSeconds: 12 } }],
    ['scaling', example('basic-canary'), { whatIf: { type: 'scale', step: 2, replicas: 20 } }],
    ['pods that never start', example('deployment'), { whatIf: { type: 'neverStarts' } }],
    ['forty steps', yaml(rollout({ steps: weights(...Array.from({ length: 40 }, (_, i) => 2 * i + 2)) })), {}],
    [
      'long names',
      yaml(rollout({ steps: [{ analysis: analysis(long.replaceAll('-', '')) }] }, {}, { name: `${long}a` })),
      {},
    ],
  ] as const)('%s can be read at every width', async ([, text, options]) => {
    const page = await open(await pageOf(text, options));
    for (const width of [320, 390, 600, 780, 880, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      const { labels, ...faults } = await page.evaluate(measure);
      expect(labels).toBeGreaterThan(8);
      expect(faults, `at ${width} px`).toEqual({
        tiny: [],
        overlapping: [],
        offScreen: [],
        hiddenCells: 0,
        unheaded: [],
        scrolling: 0,
      });
    }
  });

  test.for(['light', 'dark'])('a bad version that nothing stops is red, in the %s theme', async (theme) => {
    const verdictOf = async (options) => {
      const word = (await open(await pageOf(example('basic-canary'), options), theme)).locator('p > b').first();
      const [red, green] = (await word.evaluate((each) => getComputedStyle(each).color)).match(/\d+/g).map(Number);
      return [await word.textContent(), red > green ? 'red' : 'green'];
    };
    expect(await verdictOf({ whatIf: { type: 'failedAnalysis', step: 2 } })).toEqual(['✗ Not caught.', 'red']);
    expect(await verdictOf({})).toEqual(['✓ Promoted.', 'green']);
  });

  test('the heading, the chart and the table number a step alike', async () => {
    const page = await open(await pageOf(example('basic-canary'), { whatIf: { type: 'abort', step: 2 } }));
    await page.setViewportSize({ width: 1280, height: 800 });
    expect(await page.locator('h2').innerText()).toBe('What if someone aborts at the end of step 3, "setWeight 50"?');
    expect(await page.locator('text.step:visible').allTextContents()).toEqual([
      '1 setWeight',
      '2 pause',
      '3 setWeight',
      'aborted',
    ]);
    expect(await page.locator('tr.step > td:first-child').allInnerTexts()).toEqual(['1', '2', '3']);
  });

  test.for(['basic-canary', 'blue-green', 'statefulset', 'daemonset'])(
    'every column of %s is explained',
    async (name) => {
      const page = await open(await pageOf(example(name)));
      const terms = (await page.locator('.legend dt:visible').allInnerTexts()).flatMap((term) => term.split(', '));
      const columns = (await page.locator('th').allTextContents()).map((heading) => heading.split(', ')[0]);
      expect(columns).toContain('asked');
      expect(columns.filter((column) => !['#', 'step', 'traffic', ...terms].includes(column))).toEqual([]);
    },
  );

  test('blue-green says from which step it is too late for an abort', async () => {
    const page = await open(await pageOf(example('blue-green')));
    const figure = page.locator('.figures div', { hasText: 'Slowest abort' }).locator('dd');
    expect(await figure.textContent()).toBe('0s up to step 3; step 4 is too late for one');
  });
});
