// Approvals, overrides and freezes in Chromium, by people who sign in with their own tokens and have real roles.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROLLOUT_POLICY } from '../../src/api/kinds.ts';
import { summaryOf } from '../../src/operate/view/summary.ts';
import { launchBrowser, whyNoBrowser } from '../dashboard/browser.ts';
import { refTo, rollout } from '../dashboard/harness.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { SERIN } from '../suite/program.ts';
import { grantEdit, PEOPLE, policy } from './helpers/people.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const STEPS = [{ setWeight: 20 }, { setWeight: 60 }, { pause: {} }];
const RULES = { approval: { groups: ['releasers'], aboveWeight: 20 }, override: { groups: ['on-call'] } };
const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

describeOnRig('policies in the dashboard', { routerCrds: false, people: PEOPLE, unavailable: whyNoBrowser }, (rig) => {
  let browser;
  let byToken;
  let withoutSignIn;
  const faults = [];

  async function startDashboard(kubeconfig: string, ...flags: string[]) {
    const command = [process.execPath, ...SERIN, 'dashboard', '--kubeconfig', kubeconfig, '--port', '0', ...flags];
    const child = rig.sandbox.spawn('dashboard', command);
    const url = () => /is at (\S+)/.exec(child.logs())?.[1];
    await child.until('it listens', url);
    return url();
  }

  beforeAll(async () => {
    await grantEdit(rig);
    rig.startController({ settleSeconds: 0 });
    [browser, byToken, withoutSignIn] = await Promise.all([
      launchBrowser(),
      // The administrator's name must not reach the record.
      startDashboard(rig.kubeconfig, '--auth', 'token'),
      startDashboard(rig.controlPlane.kubeconfig('ann')),
    ]);
  });
  afterAll(() => browser?.close());

  async function open(url: string, person?: string) {
    const page = await browser.newPage({ reducedMotion: 'reduce', timezoneId: 'Europe/Berlin' });
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(dialog.message()));
    await page.goto(url);
    if (person) {
      const { token } = parse(readFileSync(rig.controlPlane.kubeconfig(person), 'utf8')).users[0].user;
      await page.getByLabel('Kubernetes token').fill(token);
      await page.keyboard.press('Enter');
    }
    const button = (name, within = page) => within.getByRole('button', { name, exact: true });
    return {
      page,
      button,
      sees: (text) => page.getByText(text).first().waitFor(),
      region: (name) => page.getByRole('region', { name, exact: true }),
      confirm: (name) => button(name, page.getByRole('dialog')).click(),
      /** Sends what the page would, whatever buttons it has. */
      post: async (path, data) =>
        (await page.request.post(new URL(`/rollouts/api/v1${path}`, url).href, { data })).status(),
    };
  }

  const read = (namespace) => rig.cluster.get<any>(refTo('web', namespace));
  const until = (namespace, what, holds) =>
    waitFor(what, async () => holds((await read(namespace)).status ?? {}), { timeoutMs: 120_000, signal: rig.crashed });
  const ship = (namespace, image) => rig.cluster.apply(namespace, rollout('web', { image, steps: STEPS }));

  async function heldUpdate({ first = false } = {}) {
    const namespace = await rig.namespace();
    if (!first) {
      await ship(namespace, 'web:1');
      await until(namespace, 'the first revision', ({ phase }) => phase === 'Healthy');
    }
    await rig.cluster.apply(namespace, policy(RULES));
    if (!first) await until(namespace, 'the policy to bind it', ({ serin }) => serin?.policy);
    await ship(namespace, 'web:2');
    await until(namespace, 'the policy to hold it', ({ message }) => message?.startsWith('ApprovalRequired'));
    return namespace;
  }

  test('a member finds an update in the list and approves it, which nobody else can', async () => {
    const namespace = await heldUpdate();
    const approve = `/rollouts/${namespace}/web/commands/approve`;
    const { place } = summaryOf(await read(namespace));

    const dev = await open(byToken + namespace, 'dev');
    await dev.page.getByRole('row', { name: /web.*Paused/ }).waitFor();
    expect(await dev.region('Awaiting your approval').count()).toBe(0);
    await dev.page.getByRole('link', { name: 'web' }).click();
    await dev.sees(`needs 1 approval from "releasers" to go above 20%, under RolloutPolicy "${namespace}/rules"`);
    expect(await dev.page.getByRole('button', { name: /Approve|Override|Promote/, disabled: false }).count()).toBe(0);
    expect(await dev.post(approve, { place })).toBe(422);

    const anybody = await open(`${withoutSignIn}rollout/${namespace}/web`);
    await anybody.sees('Nobody signs in to this dashboard');
    expect(await anybody.button('Approve').isDisabled()).toBe(true);
    expect(await anybody.post(approve, { place })).toBe(403);
    await anybody.page.close();

    const ann = await open(byToken, 'ann');
    await ann
      .region('Awaiting your approval')
      .getByRole('link', { name: `${namespace}/web` })
      .click();
    await ann.button('Approve').click();
    await ann.sees('You approve revision 2, with web:2');
    await ann.confirm('Approve');
    await dev.region('Record').getByText('"ann" approved revision 2').waitFor();
    await dev.sees('paused at step 3 of 3');

    await rig.cluster.patch(refTo('web', namespace), { status: { abort: true } }, 'status');
    await dev.region('Record').getByText('no verified name aborted revision 2 at step 3').waitFor();
    expect((await read(namespace)).status.serin.commands.map(({ user }) => user)).toEqual(['ann', undefined]);
    expect(faults).toEqual([]);
    await Promise.all([dev.page.close(), ann.page.close()]);
  });

  test('a first deploy is shown while it is held, and overridden with a reason', async () => {
    const namespace = await heldUpdate({ first: true });
    const { page, sees, button, confirm, region } = await open(`${byToken}rollout/${namespace}/web`, 'oli');
    await sees('Its first revision gets no pods');
    await button('Override').click();
    await confirm('Override');
    expect(await page.locator('dialog input:invalid').count()).toBe(1);
    await page.getByLabel('Reason').fill(MARKUP);
    await confirm('Override');
    await region('Record').getByText(`"oli" overrode the policies for revision 1 ("${MARKUP}")`).waitFor();
    await sees('It waits for nothing');
    expect([await page.locator('img, b').count(), faults]).toEqual([0, []]);
    await page.close();
  });

  test('somebody who may write policies freezes a namespace and unfreezes it, which an editor cannot', async () => {
    const namespace = await heldUpdate();
    const metadata = { name: 'freezer' };
    const rules = [{ apiGroups: ['serin.dev'], resources: ['rolloutpolicies'], verbs: ['create', 'patch', 'delete'] }];
    const binding = { roleRef: { kind: 'Role', ...metadata }, subjects: [{ kind: 'User', name: 'oli' }] };
    await rig.cluster.apply(
      namespace,
      { apiVersion: RBAC, kind: 'Role', metadata, rules },
      { apiVersion: RBAC, kind: 'RoleBinding', metadata, ...binding },
    );
    const stored = () => rig.cluster.get<any>({ kind: ROLLOUT_POLICY, namespace, name: 'serin-freeze' });
    const [oli, dev] = [await open(byToken + namespace, 'oli'), await open(byToken + namespace, 'dev')];

    await oli.button('Freeze').click();
    await oli.page.getByLabel('Reason').fill(MARKUP);
    await oli.page.getByLabel('Until').fill('2099-01-01T12:00');
    await oli.confirm('Freeze');
    await dev.region('Freezes').getByText(MARKUP).waitFor();
    await dev.page.getByRole('row', { name: /web.*held by the freeze/ }).waitFor();
    expect((await stored()).spec.freezes).toEqual([{ reason: MARKUP, until: '2099-01-01T11:00:00Z' }]);
    expect(await dev.page.locator('img, b').count()).toBe(0);
    expect(await dev.page.getByRole('button', { name: /freeze/i }).count()).toBe(0);
    expect(await dev.post(`/namespaces/${namespace}/commands/unfreeze`, {})).toBe(403);
    expect(await dev.post(`/namespaces/${namespace}/commands/freeze`, { reason: 'Mine' })).toBe(403);

    await oli.button(`Unfreeze ${namespace}`).click();
    await oli.confirm('Unfreeze');
    await dev.region('Freezes').waitFor({ state: 'detached' });
    await dev.page.getByRole('row', { name: /web.*needs 1 approval/ }).waitFor();
    expect([await stored(), faults]).toEqual([undefined, []]);
  });
});
