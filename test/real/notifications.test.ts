// Notifications from real controllers to an HTTP server and an SMTP server on loopback.
import { expect, test } from 'vitest';
import { EVENT } from '../../src/api/kinds.ts';
import { NOTIFIED } from '../../src/notifications/notified.ts';
import { serin } from '../cli/in-process.ts';
import { mailServer } from '../notifications/harness.ts';
import { mock } from '../providers/harness.ts';
import { type Child, describeOnRig, type Rig, waitFor } from '../rig/index.ts';
import { HOME } from '../rig/installation.ts';
import { FULL } from '../suite/full.ts';
import { configure, outlastsController, SELF_SERVICE, subscribed, webhook } from './helpers/notifications.ts';

const TOKEN = 'token-of-the-webhook';
const WAIT = { timeoutMs: 120_000 };

const REPORT = `{
  "reason": "{{.event.reason}}", "abort": {{.rollout.status.abort}}, "phase": "{{.rollout.status.phase}}",
  "message": "{{.rollout.status.message}}", "runs": "{{range .analysisRuns}}{{.status.phase}}{{end}}"
}`;

/** An analysis fails during a pause. The controller's own config tells a webhook, which is down at first, and an inbox. */
async function abortIsReported(rig: Rig, health: { ok: boolean }, servers) {
  const { hook, inbox, metrics } = servers;
  const canary = { steps: [{ setWeight: 50 }, { pause: {} }], analysis: { templates: [{ templateName: 'health' }] } };
  const app = await subscribed(rig, { 'on-rollout-aborted.hook': '', 'on-rollout-paused.email': 'team@shop.test' });
  const metric = {
    name: 'health',
    interval: '1s',
    successCondition: 'result.ok',
    provider: { web: { url: metrics.address } },
  };
  const analysis = { apiVersion: 'argoproj.io/v1alpha1', kind: 'AnalysisTemplate', metadata: { name: 'health' } };
  await rig.cluster.apply(app.namespace, { ...analysis, spec: { metrics: [metric] } });
  await rig.cluster.patch(app.ref, { spec: { strategy: { canary }, template: app.template('v2') } });

  const mail = await waitFor('the email', () => inbox.mails[0], WAIT);
  const said = `Rollout ${app.namespace}/web: Revision 2 is paused at step 2 of 2 until someone promotes it.`;
  expect(mail).toMatchObject({ recipients: ['team@shop.test'], subject: said });
  expect(mail.text).toContain(said);

  health.ok = false;
  await app.restsOn('v1', 'Degraded');
  await waitFor('the second try', () => hook.requests[1], WAIT);
  expect(hook.requests[1].headers.authorization).toBe(`Bearer ${TOKEN}`);
  expect(JSON.parse(hook.requests[1].body)).toEqual({
    ...{ reason: 'RolloutAborted', abort: true, phase: 'Degraded', runs: 'Failed' },
    message: expect.stringMatching(/^RolloutAborted: .*health /),
  });
  return app;
}

describeOnRig('notifications', { routerCrds: false }, (rig) => {
  const timeout = 400_000;
  test('follow the saved status, and oncePer holds across a change of leader', { timeout }, async () => {
    const health = { ok: true };
    const hook = await mock(() => ({ status: hook.requests.length === 1 ? 503 : 200, text: '' }));
    const [inbox, metrics, own] = [await mailServer(), await mock({ json: health }), await mock({ text: '' })];
    const refuser = await mock(({ headers }) => ({ status: 401, text: `who is ${headers.authorization}?` }));
    await configure(
      rig,
      HOME,
      {
        'service.webhook.hook': webhook(hook.address),
        'service.email': { host: '127.0.0.1', port: inbox.port, from: 'serin@shop.test' },
        'template.rollout-aborted': { webhook: { hook: { method: 'POST', body: REPORT } } },
      },
      { token: TOKEN },
    );
    const args = ['--leader-elect', SELF_SERVICE];
    const controllers = [
      rig.startController({ settleSeconds: 1, args }),
      rig.startController({ settleSeconds: 1, args }),
    ];

    const once = await subscribed(rig, { 'on-rollout-updated.own': '', 'on-rollout-completed.refuser': '' });
    const keys = {
      'service.webhook.own': webhook(own.address),
      'service.webhook.refuser': webhook(refuser.address),
      'trigger.on-rollout-updated': [{ oncePer: 'rollout.metadata.name', send: ['rollout-updated'] }],
    };
    await configure(rig, once.namespace, keys, { token: `own-${TOKEN}` });
    const aborted = await abortIsReported(rig, health, { hook, inbox, metrics });

    const ship = async (image: string) => {
      await once.update(image);
      await once.restsOn(image);
    };
    await ship('v2');
    await waitFor(
      'the refusal to be logged',
      () => controllers.some((each) => each.logs().includes('answered 401')),
      WAIT,
    );
    await controllers.find((each) => each.logs().includes('notification sent'))?.stop();
    await ship('v3');
    await ship('v4');
    await waitFor('the last completion', () => refuser.requests.length >= 3, WAIT);

    expect(controllers.filter((each) => each.logs().includes('RolloutUpdated'))).toHaveLength(2);
    expect(own.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer own-${TOKEN}`]);
    const notified = JSON.parse((await once.rollout()).metadata.annotations[NOTIFIED]);
    expect(Object.keys(notified)).toEqual([
      expect.stringMatching(`^web:${once.namespace}:on-rollout-updated:.*:own:$`),
    ]);
    expect([hook.requests.length, inbox.mails.length, refuser.requests.length]).toEqual([2, 1, 3]);

    const { items: events } = await rig.cluster.list(EVENT, { namespace: once.namespace });
    expect(JSON.stringify(events)).toContain('the webhook answered 401; check the credentials');
    const told = JSON.stringify([events, await once.rollout(), controllers.map((each) => each.logs())]);
    for (const words of [TOKEN, 'who is']) expect(told).not.toContain(words);

    const flags = [`--kubeconfig=${rig.kubeconfig}`, `-n=${aborted.namespace}`, `--config-namespace=${HOME}`];
    await serin(['notifications', 'template', 'notify', 'rollout-aborted', 'web', '--recipient=hook', ...flags]);
    expect(JSON.parse(hook.requests[2].body)).toMatchObject({ abort: true, runs: 'Failed' });
    await Promise.all(controllers.map((each) => each.stop()));
  });

  const start = (...args: string[]) => rig.startController({ settleSeconds: 1, args: [SELF_SERVICE, ...args] });
  const unsentIn = (controller: Child) => controller.logs().match(/stopping with a notification unsent/g)?.length;

  test('that a receiver has not taken are logged at SIGTERM, and sent by the next controller', {
    timeout,
  }, async () => {
    const controllers = [start()];
    await outlastsController(rig, controllers[0], async () => {
      const { code } = await controllers[0].stop('SIGTERM');
      expect([code, unsentIn(controllers[0])]).toEqual([0, 2]);
      controllers.push(start());
    });
    await controllers[1].stop();
  });

  test.runIf(FULL)('that a receiver has not taken are sent after SIGKILL', { timeout }, async () => {
    const controllers = [start()];
    await outlastsController(rig, controllers[0], async () => {
      await controllers[0].stop('SIGKILL');
      controllers.push(start());
    });
    await controllers[1].stop();
  });

  test.runIf(FULL)("that a receiver has not taken are sent by the shard's next holder", { timeout }, async () => {
    const args = ['--leader-elect', '--shards=2'];
    const first = start(...args);
    await outlastsController(rig, first, async () => {
      start(...args);
      await waitFor('the shard to be given up', () => unsentIn(first) === 2, WAIT);
    });
    expect(first.process.exitCode).toBeNull();
  });
});
