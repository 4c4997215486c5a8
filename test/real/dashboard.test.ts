// The dashboard as people use it: `serin dashboard` in real Chromium, on a real control plane with real RBAC.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ANALYSIS_RUN, REPLICA_SET } from '../../src/api/kinds.ts';
import { INSTANCE_ID, POD_HASH, REVISION } from '../../src/api/labels.ts';
import { controlledBy } from '../../src/api/objects.ts';
import { summaryOf } from '../../src/operate/view/summary.ts';
import { launchBrowser, whyNoBrowser } from '../dashboard/browser.ts';
import { refTo, rollout } from '../dashboard/harness.ts';
import { CLIENT, IdentityProvider } from '../dashboard/identity-provider.ts';
import { hasOpenssl } from '../providers/harness.ts';
import { describeOnRig, kindOf, waitFor } from '../rig/index.ts';
import { freePort } from '../rig/sandbox.ts';
import { FULL } from '../suite/full.ts';
import { SERIN } from '../suite/program.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const READ = { apiGroups: ['', 'apps', 'argoproj.io'], resources: ['*'], verbs: ['get', 'list', 'watch'] };
const STEER = { apiGroups: ['argoproj.io'], resources: ['rollouts/status'], verbs: ['patch'] };
const STEPS = [{ setWeight: 20 }, { pause: {} }, { setWeight: 60 }, { pause: { duration: '1h' } }];
const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

// Each tab costs seconds, so `npm test` opens one for each way of signing in.
const inFull = test.runIf(FULL).concurrent;

const unavailable = whyNoBrowser ?? (hasOpenssl ? undefined : 'openssl not found. Put it on PATH.');

// The API server must be told of the provider as it starts. These ID tokens are always due for renewal.
const provider = new IdentityProvider();
const oidcOrigin = `https://127.0.0.1:${await freePort()}`;
if (!unavailable) await provider.start(`${oidcOrigin}/rollouts/api/v1/oidc/callback`, 29);
afterAll(() => provider.stop());

const apiServerFlags = [
  `--oidc-issuer-url=${provider.issuer}`,
  `--oidc-client-id=${CLIENT.id}`,
  `--oidc-ca-file=${provider.authority}`,
  '--oidc-username-prefix=sso:',
];

describeOnRig('the dashboard', { routerCrds: false, apiServerFlags, unavailable }, (rig) => {
  let browser;
  let local;
  let byToken;
  let byOidc;

  /** Each has the administrator's kubeconfig, whose rights must not reach a visitor who signs in. */
  async function startDashboard(...flags: string[]) {
    const serin = [process.execPath, ...SERIN];
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: provider.authority };
    const child = rig.sandbox.spawn('dashboard', [...serin, 'dashboard', '--kubeconfig', rig.kubeconfig, ...flags], {
      env,
    });
    const url = () => /is at (\S+)/.exec(child.logs())?.[1];
    await child.until('it listens', url);
    return { ...child, url: url() };
  }

  beforeAll(async () => {
    rig.startController();
    const oidcFlags = [
      ...['--auth', 'oidc', '--oidc-issuer-url', provider.issuer, '--oidc-client-id', CLIENT.id],
      ...['--oidc-client-secret-file', rig.sandbox.write('client-secret', `${CLIENT.secret}\r\n`)],
      ...['--public-url', oidcOrigin, '--port', new URL(oidcOrigin).port],
      ...['--tls-cert-file', provider.cert, '--tls-private-key-file', provider.key],
    ];
    [browser, local, byToken, byOidc] = await Promise.all([
      launchBrowser(),
      startDashboard('--port', '0'),
      startDashboard('--port', '0', '--auth', 'token'),
      startDashboard(...oidcFlags),
    ]);
  });
  afterAll(() => browser?.close());

  /** In a browser profile of its own. `faults` gathers script errors, alerts and breaches of the content policy. */
  async function open(url: string) {
    const page = await browser.newPage({ ignoreHTTPSErrors: true, reducedMotion: 'reduce' });
    const faults = [];
    const urls = [];
    page.setDefaultTimeout(90_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(dialog.message()));
    page.on(
      'console',
      (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    page.on('request', (request) => urls.push(request.url()));
    await page.goto(url);
    return {
      page,
      faults,
      urls,
      sees: (text) => page.getByText(text).first().waitFor(),
      button: (name) => page.getByRole('button', { name, exact: true }),
      confirm: (name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click(),
      /** Sends what the page would, whatever its buttons allow. */
      call: (path, body?) =>
        page.evaluate(
          async ([path, body]) => {
            const init = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body };
            const response = await fetch(`/rollouts/api/v1${path}`, init);
            return { status: response.status, text: await response.text() };
          },
          [path, JSON.stringify(body)],
        ),
    };
  }

  const statusOf = async (namespace) => (await rig.cluster.get<any>(refTo('web', namespace))).status;
  const until = (namespace, phase) =>
    waitFor(phase, async () => (await statusOf(namespace)).phase === phase, {
      timeoutMs: 120_000,
      signal: rig.crashed,
    });
  const ship = (namespace, image) => rig.cluster.apply(namespace, rollout('web', { image, steps: STEPS }));

  async function pausedUpdate() {
    const namespace = await rig.namespace();
    await ship(namespace, 'web:1');
    await until(namespace, 'Healthy');
    await ship(namespace, 'web:2');
    await until(namespace, 'Paused');
    return namespace;
  }

  /** Returns a function that takes the rights away. */
  async function grant(namespace, user, ...rules) {
    const metadata = { name: 'visitor' };
    const roleRef = { kind: 'Role', name: 'visitor' };
    const binding = {
      apiVersion: RBAC,
      kind: 'RoleBinding',
      metadata,
      roleRef,
      subjects: [{ kind: 'User', name: user }],
    };
    await rig.cluster.apply(namespace, { apiVersion: RBAC, kind: 'Role', metadata, rules }, binding);
    return () => rig.cluster.delete({ kind: kindOf(binding), namespace, name: 'visitor' });
  }

  async function signInAsAccount(namespace, path, ...rules) {
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'visitor' } };
    await rig.cluster.apply(namespace, account);
    const withdraw = await grant(namespace, `system:serviceaccount:${namespace}:visitor`, ...rules);
    const issuing = `/api/v1/namespaces/${namespace}/serviceaccounts/visitor/token`;
    const { token } = (await rig.cluster.request('POST', issuing, { spec: {} })).status;
    const tab = await open(byToken.url + path);
    await tab.page.getByLabel('Kubernetes token').fill(token);
    await tab.page.keyboard.press('Enter');
    await tab.sees(`system:serviceaccount:${namespace}:visitor`);
    const revoke = () => rig.cluster.delete({ kind: kindOf(account), namespace, name: 'visitor' });
    return { ...tab, token, withdraw, revoke };
  }

  async function expectNoTrace(secrets: string[], { page, urls }, dashboard) {
    const storage = await page.evaluate(() => JSON.stringify([document.cookie, localStorage, sessionStorage]));
    const places = [
      dashboard.logs(),
      ...urls,
      await page.content(),
      storage,
      JSON.stringify(await page.context().cookies()),
    ];
    expect(secrets.filter((secret) => places.some((place) => place.includes(secret)))).toEqual([]);
  }

  test.concurrent('an update is watched live, promoted and aborted', async () => {
    const namespace = await rig.namespace();
    const { page, faults, sees, button, confirm } = await open(local.url + namespace);
    await sees(`No Rollouts in namespace ${namespace}`);
    await ship(namespace, 'web:1');
    await page.getByRole('row', { name: /web.*Healthy/ }).waitFor();
    await page.keyboard.press('/');
    await page.keyboard.type('web:9');
    await sees('No Rollout matches');
    for (const key of ['Backspace', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await sees('It waits for nothing');

    await ship(namespace, 'web:2');
    await sees('paused at step 2 of 4 until someone promotes it');
    await page.getByRole('region', { name: 'Traffic' }).getByText('Revision 2 20%').waitFor();
    await page.getByRole('row', { name: /setWeight 60 3 \+ 2 60%/ }).waitFor();
    expect(await page.locator('del, ins').allTextContents()).toEqual(['web:1', 'web:2']);

    await button('Promote').click();
    await sees(/^5\dm.* left$/);
    expect(await statusOf(namespace)).toMatchObject({ currentStepIndex: 3, updatedReplicas: 3 });

    // Enter lands on Cancel.
    await button('Abort').click();
    await sees('All traffic returns to revision 1.');
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect((await statusOf(namespace)).abort).toBeFalsy();
    await button('Abort').click();
    await confirm('Abort');
    await sees('at step 4 of 4 (pause: 1h). Revision 1 has all the traffic.');
    expect(await statusOf(namespace)).toMatchObject({ abort: true, phase: 'Degraded' });
    expect(faults).toEqual([]);
  });

  test.concurrent('a reader cannot promote, and stops seeing when the role is withdrawn', async () => {
    const namespace = await pausedUpdate();
    const tab = await signInAsAccount(namespace, `rollout/${namespace}/web`, READ);
    await tab.page.getByRole('button', { name: 'Promote', exact: true, disabled: true }).waitFor();
    const { place } = summaryOf(await rig.cluster.get<any>(refTo('web', namespace)));
    expect(await tab.call(`/rollouts/${namespace}/web/commands/promote`, { place })).toEqual({
      status: 403,
      text: expect.stringMatching(/visitor.* cannot patch resource .*rollouts\/status/),
    });
    expect(await statusOf(namespace)).toMatchObject({ phase: 'Paused', currentStepIndex: 1 });
    await expectNoTrace([tab.token], tab, byToken);

    await tab.withdraw();
    await tab.sees('No access');
    expect(await tab.page.content()).not.toContain('web:2');
  });

  inFull('someone without access sees nothing, and is signed out when the token is revoked', async () => {
    const [theirs, hidden] = [await rig.namespace(), await rig.namespace()];
    await ship(hidden, 'classified:1');
    const { page, sees, call, revoke } = await signInAsAccount(theirs, '', READ);
    await sees('No access');
    for (const path of ['', `/${hidden}`, `/${hidden}/web`, `/${hidden}/web/plan`, `/${hidden}/web/commands`]) {
      const { text } = await call(`/rollouts${path}`);
      expect(text).toContain('forbidden');
      expect(text).not.toContain('classified');
    }
    await page.getByLabel('Namespace').fill(theirs);
    await page.keyboard.press('Enter');
    await sees(`No Rollouts in namespace ${theirs}`);
    await revoke();
    await page.getByLabel('Kubernetes token').waitFor();
  });

  test.concurrent('someone signs in by OIDC, and promotes as that user', async () => {
    const namespace = await pausedUpdate();
    await grant(namespace, `sso:${MARKUP}`, READ, STEER);
    const url = `${byOidc.url}rollout/${namespace}/web`;
    const tab = await open(url);
    const { page, sees, button } = tab;
    await page.getByRole('link', { name: 'Continue with single sign-on' }).click();
    await page.getByLabel('Name').fill(MARKUP);
    await button('Log in').click();
    await sees(`sso:${MARKUP}`);
    expect(page.url()).toBe(url);
    await page.getByRole('button', { name: 'Restart', disabled: true }).waitFor();
    await button('Promote').click();
    await sees('paused at step 4 of 4');

    // The second renewal works only with the refresh token that the first gave.
    await waitFor('two renewals', () => provider.grants.length >= 3);
    expect(provider.grants.slice(0, 3)).toMatchObject([
      { type: 'authorization_code', usedPkce: true },
      { type: 'refresh_token' },
      { type: 'refresh_token' },
    ]);
    await expectNoTrace([...provider.tokens, CLIENT.secret], tab, byOidc);
    await Promise.all([page.waitForEvent('load'), button('Sign out').click()]);
    await sees('Continue with single sign-on');
    expect((await tab.call(`/rollouts/${namespace}`)).status).toBe(401);

    // The way back from the provider is good only once, and only for the attempt that it answers.
    const callback = tab.urls.find((each) => each.includes('/oidc/callback'));
    await page.goto(callback);
    await sees('That sign-in took too long');
    await page.request.get(`${byOidc.url}api/v1/oidc/start`, { maxRedirects: 0 });
    await page.goto(callback);
    await sees('The identity provider did not sign you in');
    expect(byOidc.logs()).toContain('sign-in failed');
    expect(tab.faults).toEqual([]);
  });

  inFull('markup in names, messages and measurements stays text', async () => {
    const namespace = await rig.namespace();
    const marked = (place) => `${place} ${MARKUP}`;
    // No controller runs this one, so what is written here stays.
    const labels = { [INSTANCE_ID]: 'nobody', [POD_HASH]: 'abc' };
    const written = rollout('web', { image: marked('image'), steps: [{ setHeaderRoute: { name: marked('route') } }] });
    const stored = await rig.cluster.create(refTo('web').kind, {
      ...written,
      metadata: { name: 'web', namespace, labels },
    });
    const status = { observedGeneration: '1', phase: 'Progressing', message: marked('message'), currentPodHash: 'abc' };
    await rig.cluster.patch(refTo('web', namespace), { status }, 'status');
    const annotations = { [REVISION]: '1', 'kubernetes.io/change-cause': marked('cause') };
    const metadata = {
      name: 'web-abc',
      namespace,
      labels: { ...labels, app: 'web' },
      annotations,
      ownerReferences: [controlledBy(stored)],
    };
    const { selector, template } = written.spec;
    const create = (kind, rest) =>
      rig.cluster.create(kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata, ...rest });
    await create(REPLICA_SET, { spec: { replicas: 0, selector, template } });
    const name = marked('metric');
    const measurements = [{ phase: marked('phase'), value: marked('value'), message: marked('measurement') }];
    await create(ANALYSIS_RUN, {
      spec: { metrics: [{ name, provider: {}, successCondition: marked('condition') }] },
      status: { phase: 'Running', message: marked('run'), metricResults: [{ name, phase: 'Running', measurements }] },
    });

    const { page, faults, sees } = await open(local.url + namespace);
    const expectText = async (...places) => {
      for (const place of places) await sees(marked(place));
      expect(await page.locator('img, b').count()).toBe(0);
    };
    await expectText('message');
    await page.getByRole('link', { name: 'web' }).click();
    await page.getByText('0 of 1 passed').click();
    await expectText('message', 'route', 'cause', 'run', 'metric', 'condition', 'phase', 'value', 'measurement');
    expect(await page.locator('.images').first().getAttribute('title')).toBe(marked('image'));
    await page.goto(`${local.url}rollout/${namespace}/${encodeURIComponent(marked('name'))}`);
    await sees('Not found');
    await expectText('name');
    expect(faults).toEqual([]);
  });

  test('a page says when its server has gone, keeps what it knew, and offers no command', async () => {
    const namespace = await rig.namespace();
    await ship(namespace, 'web:1');
    const { sees, button } = await open(`${local.url}rollout/${namespace}/web`);
    await sees('web:1');
    expect(await local.stop()).toEqual({ code: 0, signal: null });
    await sees('Disconnected');
    await sees('web:1');
    expect(await button('Restart').isDisabled()).toBe(true);
  });
});
