// A Rollout's buttons and dialogs, in Chromium.
import { describe, expect, test } from 'vitest';
import { STATEFUL_SET } from '../../src/api/kinds.ts';
import { VirtualClock } from '../../src/cluster/embedded/clock.ts';
import { withoutSignIn } from '../../src/dashboard/access/access.ts';
import { Demo } from '../../src/dashboard/demo/demo.ts';
import { abort, pause, resume } from '../../src/operate/actions.ts';
import { Bench, ROUTED } from '../operate/bench.ts';
import { whyNoBrowser } from './browser.ts';
import { toolsOn } from './harness.ts';
import { PHONE, useBrowser } from './in-browser.ts';

const STEPS = [{ setWeight: 25 }, { pause: {} }, { setWeight: 50 }, { pause: {} }];
const PAGE = 'rollout/shop/web';

describe.skipIf(whyNoBrowser)("a Rollout's page", { timeout: 120_000 }, () => {
  const visit = useBrowser();

  async function atPause(options = {}, canary = {}, spec = {}) {
    const bench = await Bench.start({ steps: STEPS, ...canary }, spec);
    await bench.ship('web:2');
    const tab = await visit(bench.cluster, PAGE, options);
    await tab.sees('paused at step 2 of 4');
    const inDialog = (name) => tab.page.getByRole('dialog').getByRole('button', { name, exact: true });
    return { ...tab, bench, inDialog };
  }

  test.for([PHONE, { width: 1280, height: 800 }])('keeps each button in its place at $width px', async (viewport) => {
    const { bench, page, sees } = await atPause({ viewport });
    const places = () =>
      page
        .locator('.commands button')
        .evaluateAll((all) =>
          all.map((each) => `${each.textContent.replace('Resume', 'Pause')} ${each.offsetLeft} ${each.offsetTop}`),
        );
    const first = await places();
    expect(first).toHaveLength(7);
    for (const [act, text] of [
      [pause, 'Someone paused it'],
      [resume, 'until someone promotes it'],
      [abort, 'Aborted by hand'],
      [() => bench.ship('web:broken'), 'is rolling out'],
      [() => bench.ship('web:1'), 'It waits for nothing'],
    ] as const) {
      await act(bench.cluster, bench.ref);
      await sees(text);
      expect(await places(), text).toEqual(first);
    }
  });

  test('marks a rollback as dangerous under onAbort: Hold', async () => {
    const bench = await Bench.podOwner(STATEFUL_SET, {}, { steps: STEPS }, { onAbort: 'Hold' });
    await bench.ship('web:2', 60);
    await abort(bench.cluster, bench.ref);
    await bench.pass(30);
    const { page, sees } = await visit(bench.cluster, PAGE);
    await sees('downgrades every updated pod');
    const wayBack = page.getByRole('region', { name: 'Why' }).getByRole('button');
    expect((await wayBack.getAttribute('class')).split(' ')).toContain('danger');
    await wayBack.click();
    expect(await page.getByRole('dialog').locator('[type=submit]').getAttribute('class')).toBe('primary danger');
  });

  test('can abort while another command has had no answer', async () => {
    const { bench, page, sees, button, inDialog } = await atPause();
    const hanging = [];
    await page.route('**/commands/{promote,restart}', (route) => hanging.push(route));
    await button('Promote').click();
    await button('Promote').click({ force: true });
    await sees('It has been sent, and has had no answer yet.');

    await button('Restart').click();
    await inDialog('Restart').click();
    await sees('Sent. Closing this does not take it back.');
    expect([await inDialog('Cancel').count(), await inDialog('Restart').isDisabled()]).toEqual([0, true]);
    await inDialog('Close').click();

    await button('Abort').click();
    await inDialog('Abort').click();
    await sees('Aborted by hand');
    expect([bench.rollout.status.abort, hanging.length]).toEqual([true, 2]);
    await hanging[1].abort();
    await sees('The command may have been carried out');
  });

  test('keeps the focus on a button that was pressed, and says why one does nothing', async () => {
    const { page, sees, button, inDialog, focused } = await atPause();
    await button('Promote').press('Enter');
    await sees('paused at step 4 of 4');
    expect(await focused()).toBe('BUTTON Promote');
    await button('Abort').press('Enter');
    await inDialog('Abort').press('Enter');
    await sees('Aborted by hand');
    expect(await focused()).toBe('BUTTON Abort');
    await page.keyboard.press('Enter');
    await sees('No update is under way.');
    await button('Roll back to revision 1').press('Enter');
    await inDialog('Roll back').press('Enter');
    await sees('It waits for nothing');
    expect(await focused()).toMatch(/^SECTION History/);
  });

  test('counts one pod as one, and extra pods as extra', async () => {
    const { bench, page, sees } = await atPause({}, ROUTED, { replicas: 1 });
    await sees('2 available, 1 wanted');
    const texts = [await page.locator('main').innerText()];
    await page.getByRole('link', { name: 'Rollouts' }).click();
    await sees('Needs a person');
    texts.push(await page.locator('main').innerText(), (await bench.why()).summary);
    expect(texts[1]).toContain('2 available, 1 wanted');
    expect(texts.join()).not.toMatch(/\b1 pods|2 (of|\/) 1\b/);
  });

  test('says how much traffic reaches an experiment, on a phone too', async () => {
    const templates = ['stable', 'canary'].map((name) => ({ name, specRef: name, weight: 10 }));
    const bench = await Bench.start({ ...ROUTED, steps: [{ experiment: { templates, duration: '1h' } }] });
    await bench.ship('web:2');
    const { page, sees } = await visit(bench.cluster, PAGE, { viewport: PHONE });
    await sees('Experiment\n20%');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  });

  test.for([PAGE, '_'])('says of a change that no controller has seen it only if that lasts, at %s', async (path) => {
    const bench = await Bench.start({ steps: STEPS });
    const { page, sees } = await visit(bench.cluster, path);
    await sees('Healthy');
    await page.evaluate(() => {
      window.texts = [];
      new MutationObserver(() => window.texts.push(document.body.textContent)).observe(document.body, {
        childList: true,
        characterData: true,
        subtree: true,
      });
    });
    await bench.stopController();
    await bench.ship('web:2', 1);
    bench.startController();
    await sees('paused at step 2 of 4');
    const texts = await page.evaluate(() => window.texts.join());
    expect([texts.includes('paused at step'), texts.includes('No controller')]).toEqual([true, false]);
    await bench.stopController();
    await bench.ship('web:3', 0);
    await sees('No controller has seen the changed spec yet.');
  });

  test('in the demo, cannot pull an image that does not exist', async () => {
    const demo = new Demo(toolsOn(new VirtualClock()));
    await demo.prepare();
    const settings = { demo, access: withoutSignIn(demo.visitor) };
    const { page, sees, button } = await visit(demo.cluster, 'rollout/shop/catalog', { settings });
    await sees('It waits for nothing');
    await button('Set image').click();
    await page.getByLabel('Image', { exact: true }).fill('registry.example/catalogue:1.33.0');
    await page.keyboard.press('Enter');
    await sees('cannot pull registry.example/catalogue:1.33.0');
  });
});
