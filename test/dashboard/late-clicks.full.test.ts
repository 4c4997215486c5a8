// The page in real Chromium, on the embedded cluster, while the Rollout changes under it.
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { abort, pause, promoteFull } from '../../src/operate/actions.ts';
import { ANALYSIS, Bench } from '../operate/bench.ts';
import { whyNoBrowser } from './browser.ts';
import { useBrowser } from './in-browser.ts';

const STEPS = [{ setWeight: 5 }, { pause: {} }, { setWeight: 10 }, { pause: {} }, { setWeight: 20 }, { pause: {} }];

describe.skipIf(whyNoBrowser)('a late click', { timeout: 120_000 }, () => {
  const visit = useBrowser();

  /** An update that waits at its first pause. No pod has to start before the next. */
  async function open(canary = {}) {
    const bench = await Bench.start({ steps: STEPS, ...canary }, { replicas: 3 });
    await bench.ship('web:2');
    const { page, sees, button } = await visit(bench.cluster, 'rollout/shop/web');
    const confirm = async (name) => {
      const answered = page.waitForResponse(/commands\//);
      await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
      expect((await answered).status()).toBe(409);
      return page.getByRole('dialog').getByRole('alert').innerText();
    };
    /** As a hand does it: at the same spot, whatever is there by then. */
    const clickTwice = async (name, meanwhile) => {
      const { x, y, width, height } = await button(name).boundingBox();
      const click = () => page.mouse.click(x + width / 2, y + height / 2);
      await button(name).click();
      await Promise.all([sees(meanwhile), setTimeout(400)]);
      await click();
      // The page has sent whatever that click asked for by the time it takes the next.
      await button('Promote').click({ trial: true });
      await bench.pass(60);
    };
    await sees('paused at step 2 of 6');
    return { bench, page, sees, button, confirm, clickTwice };
  }

  test('on "Promote fully" is refused if an analysis has aborted the update', async () => {
    const { bench, sees, button, confirm } = await open({ analysis: ANALYSIS });
    await button('Promote fully').click();
    bench.rate = 0.5;
    await bench.pass(120);
    await sees('Aborted: error-rate');
    expect(await confirm('Promote fully')).toMatch(/has been aborted \(.*error-rate/);
    await bench.pass(60);
    expect(await bench.view()).toMatchObject({ aborted: true, actualWeight: 0 });
  });

  test('on Abort is refused if another revision has started', async () => {
    const { bench, sees, button, confirm } = await open();
    await button('Abort').click();
    await bench.ship('web:3');
    await sees('Revision 3 is paused');
    expect(await confirm('Abort')).toContain('another revision has started');
    expect(await bench.view()).toMatchObject({ revision: 3, aborted: false });
  });

  test('on Retry is refused if another revision has started', async () => {
    const { bench, sees, button, confirm } = await open();
    await abort(bench.cluster, bench.ref);
    await sees('Aborted by hand');
    await button('Retry').click();
    await bench.ship('web:3');
    await sees('Revision 3 is paused');
    await abort(bench.cluster, bench.ref);
    await sees('Aborted by hand');
    expect(await confirm('Retry')).toContain('another revision has started');
    expect(await bench.view()).toMatchObject({ revision: 3, aborted: true });
  });

  test('on Promote is refused if a colleague has paused the update', async () => {
    const { bench, sees, button, confirm } = await open({ steps: STEPS.with(1, { pause: { duration: '1h' } }) });
    await button('Promote').click();
    await pause(bench.cluster, bench.ref);
    await sees('Someone paused it');
    expect(await confirm('Promote')).toContain('someone has paused it');
    expect(bench.rollout).toMatchObject({ spec: { paused: true }, status: { currentStepIndex: 1 } });
  });

  test('on Promote, 0.4 s after the first, passes no second pause', async () => {
    const { bench, clickTwice } = await open();
    await clickTwice('Promote', 'paused at step 4 of 6');
    expect(bench.rollout.status).toMatchObject({ phase: 'Paused', currentStepIndex: 3 });
  });

  test('on Resume does not fall on the Pause that takes its place', async () => {
    const { bench, sees, clickTwice } = await open();
    await pause(bench.cluster, bench.ref);
    await sees('Someone paused it');
    await clickTwice('Resume', 'paused at step 2 of 6');
    expect(bench.rollout).toMatchObject({ spec: { paused: false }, status: { currentStepIndex: 1 } });
  });

  test('on Promote fully does not accept a crash that has come since, whose cause the page then begins with', async () => {
    const { bench, page, sees, button, confirm } = await open();
    await button('Promote fully').click();
    bench.crash('web:2');
    await sees('Container "web" of revision 2 crashed once');
    expect(await confirm('Promote fully')).toContain('its pods have crashed');
    expect(await page.getByRole('region', { name: 'Why' }).innerText()).toMatch(/^Container "web"/);
  });

  test('on the way back from a crashing stable is not too late, and skips the steps', async () => {
    const { bench, page, sees, button } = await open();
    await bench.ship('web:crashing', 5);
    await promoteFull(bench.cluster, bench.ref);
    await bench.pass(40);
    await sees('keeps crashing');
    await button('Roll back now to revision 1').click();
    await page.getByRole('dialog').getByRole('button', { name: 'Roll back now' }).click();
    await sees('revision 4 is stable');
    expect(bench.rollout.spec.template.spec.containers[0].image).toBe('web:1');
  });
});
