// Finding one's way in the list, in Chromium.
import { describe, expect, test } from 'vitest';
import { ROLLOUT } from '../../src/api/kinds.ts';
import { abort } from '../../src/operate/actions.ts';
import { Bench } from '../operate/bench.ts';
import { whyNoBrowser } from './browser.ts';
import { rollout } from './harness.ts';
import { PHONE, useBrowser } from './in-browser.ts';

const LONG = 'a-service-with-a-name-that-is-very-long-indeed-in-europe-west';

describe.skipIf(whyNoBrowser)('the list', { timeout: 120_000 }, () => {
  const visit = useBrowser();

  /** `web`, and Rollouts of these names, which may have a namespace in front. */
  async function fleet(...names: string[]) {
    const bench = await Bench.start({ steps: [{ setWeight: 25 }, { pause: {} }] });
    for (const [name, namespace] of names.map((each) => each.split('/').reverse())) {
      const manifest = rollout(name, { namespace });
      bench.cluster.store.create(ROLLOUT, { ...manifest, spec: { ...manifest.spec, replicas: 0 } });
    }
    await bench.pass(10);
    return bench;
  }

  test.for([PHONE, { width: 1280, height: 800 }])('shows long names whole at $width px', async (viewport) => {
    const bench = await fleet(`${LONG}1`, `${LONG}2`);
    const { page, sees } = await visit(bench.cluster, '_', { viewport });
    await sees(`${LONG}2`);
    const clipped = await page
      .locator('html, td')
      .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
    expect(clipped).toBe(0);
  });

  test('opens the Rollout whose name was typed, though another that has it in its name comes first', async () => {
    const bench = await fleet('admin-web');
    const { page, sees } = await visit(bench.cluster, '_');
    await sees('admin-web');
    await page.getByLabel('Search').fill('web');
    expect(await page.locator('tbody a').allInnerTexts()).toEqual(['admin-web', 'web']);
    await page.keyboard.press('Enter');
    await page.waitForURL('**/rollout/shop/web');
  });

  test.for(['Back', 'the breadcrumb'])(
    'keeps its filters, its scroll position and the focus through %s',
    async (way) => {
      const bench = await fleet(...Array.from({ length: 100 }, (_, i) => `app-${i}`));
      const { page, sees, eventually, focused } = await visit(bench.cluster, '_?q=app&phase=Healthy');
      await sees('40 more');
      await page.getByText('40 more').scrollIntoViewIfNeeded();
      await page.getByRole('link', { name: 'app-90' }).focus();
      const [address, scrolled] = [page.url(), await page.evaluate(() => scrollY)];
      expect(scrolled).toBeGreaterThan(2000);
      await page.keyboard.press('Enter');
      await sees('It waits for nothing');
      await (way === 'Back' ? page.goBack() : page.getByRole('link', { name: 'Rollouts' }).click());
      await eventually(async () => [page.url(), await page.evaluate(() => scrollY), await focused()]).toEqual([
        address,
        scrolled,
        'A app-90',
      ]);
    },
  );

  test('has a namespace box that always names the namespace of its rows', async () => {
    const bench = await fleet('billing/invoices');
    const { page, sees, eventually } = await visit(bench.cluster, '_');
    const box = page.getByLabel('Namespace');
    const shown = async () => [await box.inputValue(), ...(await page.locator('tbody a').allInnerTexts())];
    await sees('invoices');
    await box.pressSequentially('Billing ');
    await page.keyboard.press('Tab');
    await eventually(shown).toEqual(['billing', 'invoices']);
    await box.fill('shop');
    await page.keyboard.press('Enter');
    await eventually(shown).toEqual(['shop', 'web']);
    expect(await box.evaluate((each) => each === document.activeElement)).toBe(true);
    await page.goBack();
    await eventually(shown).toEqual(['billing', 'invoices']);
  });

  test('keeps the focus on a row that moves, and near a button that goes', async () => {
    const bench = await fleet('api');
    const { page, sees, button, focused } = await visit(bench.cluster, '_?q=none');
    await sees('No Rollout matches');
    await button('Clear the filters').press('Enter');
    await sees('At rest 2');
    expect(await focused()).toMatch(/^MAIN/);
    await page.getByRole('link', { name: 'api' }).focus();
    await page.keyboard.press('ArrowDown');
    await bench.ship('web:2');
    await abort(bench.cluster, bench.ref);
    await sees('Aborted by hand');
    expect([await page.locator('tbody a').allInnerTexts(), await focused()]).toEqual([['web', 'api'], 'A web']);
  });

  test('counts a change that no controller answers as needing a person', async () => {
    const bench = await fleet();
    await bench.stopController();
    await bench.ship('web:2', 0);
    const { sees } = await visit(bench.cluster, '_');
    await sees('Under way 1');
    await bench.pass(31);
    await sees('Needs a person 1');
  });

  test('works with local storage blocked', async () => {
    const block = () =>
      Object.defineProperty(window, 'localStorage', {
        get() {
          throw new DOMException('Access is denied', 'SecurityError');
        },
      });
    const { page, sees, button } = await visit((await fleet()).cluster, '_', {
      before: (each) => each.addInitScript(block),
    });
    await sees('At rest 1');
    await button('Use the dark theme').click();
    expect(await page.evaluate(() => document.documentElement.style.colorScheme)).toBe('dark');
  });

  test.for(['shop/web/more', 'rollout/shop/web/more', '/elsewhere'])(
    'can be reached from the unknown path %s',
    async (path) => {
      const { page, response, sees } = await visit((await fleet()).cluster, path);
      await sees('The dashboard has no page at this address.');
      expect(response.status()).toBe(404);
      await page.getByRole('link', { name: 'Go to the list of Rollouts' }).click();
      await sees('At rest 1');
    },
  );
});
