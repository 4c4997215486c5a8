// The page in real Chromium, on the embedded cluster.
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { readAssets } from '../../src/dashboard/assets.ts';
import { serve } from '../../src/dashboard/server.ts';
import { SERIN } from '../suite/program.ts';
import { launchBrowser } from './browser.ts';
import { dashboard } from './harness.ts';

export const PHONE = { width: 390, height: 800 };

/** Call it in a `describe`. It gives a function that serves a cluster's dashboard, and opens a path of that. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  }, 120_000);
  afterAll(() => browser?.close());

  return async (cluster, path, { settings = {}, before = async (_page) => {}, ...options } = {}) => {
    const assets = readAssets(pathToFileURL(join(dirname(SERIN.at(-1)), '../page/')));
    const { url } = await serve(dashboard({ assets, ...settings }, cluster).options);
    const page = await browser.newPage({ reducedMotion: 'reduce', ...options });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await before(page);
    const response = await page.goto(new URL(path, url).href);
    /** The cluster's time passes only when it is told to, and the page's stream waits for that. */
    const eventually = (read) =>
      expect.poll(() => cluster.clock.advance(200).then(read), { timeout: 30_000, interval: 20 });
    return {
      page,
      response,
      eventually,
      sees: (text) => eventually(() => page.locator('body').innerText()).toContain(text),
      button: (name) => page.getByRole('button', { name, exact: true }),
      focused: () => page.evaluate(() => `${document.activeElement.tagName} ${document.activeElement.textContent}`),
    };
  };
}
