// What the dashboard tells whoever is on call: Chromium, `serin dashboard` and a real control plane.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, whyNoBrowser } from '../dashboard/browser.ts';
import { refTo, rollout } from '../dashboard/harness.ts';
import { PHONE } from '../dashboard/in-browser.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { freePort } from '../rig/sandbox.ts';
import { SERIN } from '../suite/program.ts';

const MANUAL = [{ setWeight: 20 }, { pause: {} }];
const analysed = (templateName) => [{ setWeight: 20 }, { analysis: { templates: [{ templateName }] } }, { pause: {} }];

describeOnRig('the dashboard on call', { routerCrds: false, unavailable: whyNoBrowser }, (rig) => {
  /** Answers with the number in its path. */
  const metrics = createServer((request, response) => response.end(request.url.slice(1)));
  let browser;
  let served;

  async function startDashboard(port = 0, ...flags: string[]) {
    const command = [process.execPath, ...SERIN, 'dashboard', '--kubeconfig', rig.kubeconfig, '--port', String(port)];
    const child = rig.sandbox.spawn('dashboard', [...command, ...flags]);
    const url = () => /is at (\S+)/.exec(child.logs())?.[1];
    await child.until('it listens', url);
    return { ...child, url: url() };
  }

  beforeAll(async () => {
    rig.startController({ settleSeconds: 0 });
    await once(metrics.listen(0, '127.0.0.1'), 'listening');
    [browser, served] = await Promise.all([launchBrowser(), startDashboard()]);
  });
  afterAll(() => Promise.all([browser?.close(), metrics.close()]));

  async function open(url, options = {}) {
    const page = await browser.newPage({ reducedMotion: 'reduce', ...options });
    onTestFinished(() => page.close());
    page.setDefaultTimeout(90_000);
    await page.goto(url);
    const button = (name, within = page) => within.getByRole('button', { name, exact: true });
    const dialog = page.getByRole('dialog');
    return { page, button, dialog, sees: (text, within = page) => within.getByText(text).first().waitFor() };
  }

  const template = (name, value, more = {}) => {
    const provider = { web: { url: `http://127.0.0.1:${metrics.address().port}/${value}` } };
    const metric = { name: 'success-rate', successCondition: 'result >= 0.99', provider, ...more };
    return {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'AnalysisTemplate',
      metadata: { name },
      spec: { metrics: [metric] },
    };
  };
  const until = (namespace, name, holds) =>
    waitFor(`${name}: ${holds}`, async () => holds((await rig.cluster.get<any>(refTo(name, namespace))).status ?? {}), {
      timeoutMs: 120_000,
      signal: rig.crashed,
    });
  const isHealthy = ({ phase, currentPodHash, stableRS }) => phase === 'Healthy' && currentPodHash === stableRS;
  const command = (namespace, name, status) => rig.cluster.patch(refTo(name, namespace), { status }, 'status');

  async function updating(namespace, name, steps, phase?) {
    await rig.cluster.apply(namespace, rollout(name, { image: `${name}:1`, steps }));
    await until(namespace, name, isHealthy);
    await rig.cluster.apply(namespace, rollout(name, { image: `${name}:2`, steps }));
    await until(
      namespace,
      name,
      (status) => status.currentStepIndex < steps.length && (!phase || status.phase === phase),
    );
  }

  test('the list begins with what needs a person, and gives each its reason and its wait, on a phone too', async () => {
    const namespace = await rig.namespace();
    const { spec, ...referring } = rollout('referring', { image: 'referring:1' });
    const { strategy, ...pods } = spec;
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'pods' };
    await rig.cluster.apply(
      namespace,
      template('bad', 0.9786),
      { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'pods' }, spec: { ...pods, replicas: 0 } },
      { ...referring, spec: { replicas: 1, selector: pods.selector, strategy, workloadRef } },
    );
    await Promise.all([
      updating(namespace, 'a-timer', [{ setWeight: 20 }, { pause: { duration: '1h' } }], 'Paused'),
      updating(namespace, 'b-person', MANUAL, 'Paused'),
      updating(namespace, 'c-metric', analysed('bad'), 'Degraded'),
      updating(namespace, 'd-hand', MANUAL, 'Paused'),
      until(namespace, 'referring', isHealthy),
    ]);
    await command(namespace, 'd-hand', { abort: true });

    for (const viewport of [PHONE, { width: 1280, height: 800 }]) {
      const { page } = await open(served.url + namespace, { viewport });
      const rows = async () =>
        (await page.locator('tr').allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
      await expect
        .poll(rows, { timeout: 60_000 })
        .toEqual(
          [
            /^Needs a person 3$/,
            /^c-metric .* ago Aborted: success-rate was 0.9786, needs at least 0.99\. c-metric:1 Aborted: c-metric:2 5 of 5 /,
            /^d-hand .* ago Aborted by hand at step 2 of 2 /,
            /^b-person .* for \d+[ms].* until someone promotes it\. b-person:1 Updating to b-person:2/,
            /^Under way 1$/,
            /^a-timer .* goes on in .* for 1h, and will go on by itself/,
            /^At rest 1$/,
            /^referring .* referring:1 /,
          ].map((pattern) => expect.stringMatching(pattern)),
        );
      const isWhole = (cell) =>
        cell.scrollWidth <= cell.clientWidth && cell.getBoundingClientRect().right <= innerWidth;
      expect(await page.locator('td', { hasText: 'success-rate' }).evaluate(isWhole)).toBe(true);
      await page.getByLabel('Search').fill('c-metric:1');
      await expect.poll(() => page.locator('tbody a').allInnerTexts()).toEqual(['c-metric']);
    }
  });

  test('an analysis that an abort cut short is stopped, and its revision is marked as aborted', async () => {
    const namespace = await rig.namespace();
    await rig.cluster.apply(namespace, template('long', 1, { interval: '1h', count: 5 }));
    await updating(namespace, 'web', analysed('long'));
    const { page, sees, button, dialog } = await open(`${served.url}rollout/${namespace}/web`);
    const analysis = page.getByRole('region', { name: 'Analysis' });
    await sees('1 of 5 passed', analysis);
    await button('Abort').click();
    await button('Abort', dialog).click();
    await sees('Aborted by "admin" at step 2 of 3');
    await sees('Stopped', analysis);
    expect(await analysis.locator('summary').first().innerText()).not.toContain('Successful');
    await page
      .getByRole('region', { name: 'History' })
      .locator('.group', { hasText: 'web:2' })
      .getByText('aborted')
      .waitFor();
  });

  test('a rollback says how it will go and what will hold it, and then has an age and analyses of its own', async () => {
    const namespace = await rig.namespace();
    const steps = analysed('good');
    await rig.cluster.apply(namespace, template('good', 1));
    await updating(namespace, 'web', steps, 'Paused');
    const ref = refTo('web', namespace);
    const { page, sees, button, dialog } = await open(`${served.url}rollout/${namespace}/web`);
    const asks = async (name) => {
      await button(name).click();
      const text = await dialog.innerText();
      await button('Cancel', dialog).click();
      return text;
    };
    const since = async () =>
      Date.parse(await page.getByRole('region', { name: 'Why' }).locator('time').getAttribute('datetime'));

    await sees('until someone promotes it');
    const pausedAt = await since();
    await waitFor('a later second', () => Date.now() >= pausedAt + 2000);
    await rig.cluster.patch(ref, { spec: { paused: true } });
    await sees('Someone paused it');
    expect(await since()).toBeGreaterThan(pausedAt);
    await command(namespace, 'web', { abort: true });
    await sees('Aborted by hand');
    expect(await asks('Retry')).toContain('Someone has paused the Rollout, so it goes no further');
    expect(await asks('Roll back to revision 1')).toMatch(/returns at once(?!.*paused)/s);

    await rig.cluster.patch(ref, { spec: { paused: false } });
    await command(namespace, 'web', { promoteFull: true });
    await until(namespace, 'web', isHealthy);
    await rig.cluster.apply(namespace, rollout('web', { image: 'web:3', steps }));
    await sees('Revision 3 is paused');
    await command(namespace, 'web', { promoteFull: true });
    await sees('revision 3 is stable');
    await rig.cluster.patch(ref, { spec: { paused: true } });
    await sees('Someone paused it');
    expect(await asks('Roll back to revision 2')).toMatch(/goes through the steps.*paused the Rollout/s);
    await rig.cluster.patch(ref, { spec: { paused: false, rollbackWindow: { revisions: 3 } } });
    await sees('revision 3 is stable');
    expect(await asks('Roll back to revision 2')).toContain('It goes back at once, without the steps.');

    const askedAt = Math.floor(Date.now() / 1000) * 1000;
    await button('Roll back to revision 2').click();
    await button('Roll back', dialog).click();
    await sees('revision 4 is stable');
    const entry = page
      .getByRole('region', { name: 'History' })
      .locator('.group', { hasText: 'a return to revision 2' });
    expect(Date.parse(await entry.locator('time').getAttribute('datetime'))).toBeGreaterThanOrEqual(askedAt);
    const analyses = await page.getByRole('region', { name: 'Analysis' }).innerText();
    expect(analyses.match(/revision \d/g).sort()).toEqual(['revision 2', 'revision 3']);
  });

  test('Set image refuses what is no image, and takes one that was pasted with a space', async () => {
    const namespace = await rig.namespace();
    await rig.cluster.apply(namespace, rollout('web'));
    await until(namespace, 'web', isHealthy);
    const { page, sees, button, dialog } = await open(`${served.url}rollout/${namespace}/web`);
    await sees('It waits for nothing');
    await button('Set image').click();
    const image = dialog.getByLabel('Image', { exact: true });
    for (const name of [':::', 'registry.example/']) {
      await image.fill(name);
      await page.keyboard.press('Enter');
      await sees(`"${name}" is not the name of an image`, dialog);
    }
    await image.fill(' registry.example/web:2 ');
    await page.keyboard.press('Enter');
    await sees('Revision 2 is paused');
    expect((await rig.cluster.get<any>(refTo('web', namespace))).spec.template.spec.containers[0].image).toBe(
      'registry.example/web:2',
    );
  });

  test('an open tab learns that its server has come back read-only', async () => {
    const namespace = await rig.namespace();
    await updating(namespace, 'web', MANUAL, 'Paused');
    const port = await freePort();
    const first = await startDashboard(port);
    const { page, sees, button } = await open(`${first.url}rollout/${namespace}/web`);
    await button('Promote').waitFor();
    await first.stop();
    await sees('Disconnected');
    await startDashboard(port, '--read-only');
    await sees('Read-only');
    await button('Promote').waitFor({ state: 'detached' });
    expect(await page.content()).not.toContain('Kubernetes roles');
  });

  test.for([
    ['the server', () => served, 'Disconnected'],
    ['etcd', () => rig.controlPlane.processes[0], 'The cluster does not answer'],
    ['the API server', () => rig.controlPlane.processes[1], 'The cluster does not answer'],
  ] as const)('rows do not pass for live while %s hangs', async ([, child, heading]) => {
    const namespace = await rig.namespace();
    await rig.cluster.apply(namespace, rollout('web'));
    const { page, sees } = await open(served.url + namespace);
    await sees('At rest');
    const { process } = child();
    process.kill('SIGSTOP');
    await sees(`${heading}. What you see may be out of date.`).finally(() => process.kill('SIGCONT'));
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await sees('At rest');
  });
});
