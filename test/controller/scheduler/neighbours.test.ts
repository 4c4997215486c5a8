// One namespace does its worst on the embedded cluster. Times are virtual, so they follow from the scheduler alone.
import { expect, test } from 'vitest';
import { ANALYSIS_RUN, ANALYSIS_TEMPLATE, EVENT, REPLICA_SET, ROLLOUT, SECRET } from '../../../src/api/kinds.ts';
import { sleep } from '../../../src/cluster/clock.ts';
import { intercept, isWrite } from '../../../src/cluster/intercept.ts';
import { ApiError } from '../../../src/cluster/port.ts';
import { Metrics } from '../../../src/runtime/metrics/metrics.ts';
import { describeScheduler } from '../../../src/runtime/metrics/scheduler.ts';
import { Scheduler } from '../../../src/runtime/scheduler/scheduler.ts';
import { template } from '../../core/fixtures.ts';
import { METRICS, Shop } from '../shop.ts';

const STEPS = [{ setWeight: 50 }, { analysis: { templates: [{ templateName: 'check' }] } }, { pause: {} }];
const times = (count) => Array.from({ length: count }, (_, index) => index);

class Tenants extends Shop {
  readonly scheduler = new Scheduler(this.clock, { qps: 40, burst: 80 });
  /** Which of the busy namespace's requests run into a webhook's time limit. */
  hangs = (_call) => false;
  /** How the busy namespace's metrics are measured. */
  measure = (_tools): Promise<unknown> => new Promise(() => {});
  stop = () => {};

  async open() {
    const cluster = intercept(this.cluster, async (call, send) => {
      const hangs = call.namespace === 'busy' && this.hangs(call);
      await sleep(this.clock, hangs ? 10_000 : 10);
      if (hangs) throw new ApiError(500, 'failed calling webhook');
      return send();
    });
    const measure = async ({ run }, tools) => {
      if (run.metadata.namespace === 'busy') await this.measure(tools);
      return { type: 'verdict', phase: 'Successful' };
    };
    const providers = { web: { measure }, datadog: { measure }, newRelic: { measure } };
    this.stop = this.start({ cluster, providers, scheduler: this.scheduler });
    this.create(ANALYSIS_TEMPLATE, 'quiet', 'check', { metrics: METRICS });
    this.rollout('quiet', { steps: STEPS });
    await this.minute();
    return this;
  }

  async crowd(count, steps?) {
    for (const index of times(count)) {
      const spec = { replicas: 1, selector: { matchLabels: { app: 'web' } }, template: template('v1') };
      this.create(ROLLOUT, 'busy', `app-${index}`, { ...spec, strategy: { canary: { steps } } });
    }
    await this.minute();
    return (patch) => {
      for (const index of times(count)) this.store.patch({ ...this.ref('busy'), name: `app-${index}` }, patch);
    };
  }

  runs(count, provider: object = METRICS[0].provider) {
    const metrics = times(8).map((index) => ({ name: `m${index}`, interval: '1s', provider }));
    for (const index of times(count))
      this.create(ANALYSIS_RUN, 'busy', `${Object.keys(provider)[0].toLowerCase()}-${index}`, { metrics });
  }

  /** How long the quiet namespace takes to reach its pause, and then to abort. */
  async times() {
    const timed = async (condition) => {
      const began = this.clock.now();
      expect(await this.clock.runUntil(condition, 120_000)).toBe(true);
      return this.clock.now() - began;
    };
    this.store.patch(this.ref('quiet'), { spec: { template: template('v2') } } as any);
    const update = await timed(() => this.status('quiet').phase === 'Paused');
    this.store.patch(this.ref('quiet'), { status: { abort: true } }, 'status');
    const sizes = () => this.store.list<any>(REPLICA_SET, { namespace: 'quiet' }).map(({ spec }) => spec.replicas);
    return { update, abort: await timed(() => sizes().join() === '2,0') };
  }
}

const LOADS: Record<string, (tenants: Tenants) => unknown> = {
  '400 metrics hang': (tenants) => tenants.runs(50),
  'metrics of three providers hang': (tenants) => {
    for (const provider of [METRICS[0].provider, { datadog: { query: 'q' } }, { newRelic: { query: 'q' } }])
      tenants.runs(33, provider);
  },
  "metrics read Secrets of the controller's faster than the budget allows": (tenants) => {
    tenants.measure = ({ cluster }) => cluster.get({ kind: SECRET, namespace: 'quiet', name: 'profile' });
    tenants.runs(32);
  },
  '40 updates wait for a webhook': async (tenants) => {
    const patchAll = await tenants.crowd(40);
    tenants.hangs = (call) => call.kind === REPLICA_SET && isWrite(call);
    patchAll({ spec: { template: template('v2') } });
  },
  'every write of 40 commands waits for a webhook': async (tenants) => {
    const patchAll = await tenants.crowd(40);
    tenants.hangs = isWrite;
    patchAll({ spec: { paused: true } });
  },
  '150 Rollouts are updated': async (tenants) => (await tenants.crowd(150))({ spec: { template: template('v2') } }),
  '100 Rollouts are paused and resumed without end': async (tenants) => {
    const patchAll = await tenants.crowd(100);
    const toggle = (paused) => {
      patchAll({ spec: { paused } });
      tenants.clock.after(500, () => toggle(!paused));
    };
    toggle(true);
  },
};

test.for(Object.keys(LOADS))('a neighbour is served nearly as if it were alone while %s', async (load) => {
  const alone = await (await new Tenants().open()).times();
  const tenants = await new Tenants().open();
  await LOADS[load](tenants);
  await tenants.clock.advance(5000);
  expect(tenants.scheduler.usage()).toContainEqual(
    expect.objectContaining({ namespace: 'busy', since: expect.any(Number) }),
  );
  const { update, abort } = await tenants.times();
  expect(update).toBeLessThanOrEqual(1.5 * alone.update);
  expect(abort).toBeLessThanOrEqual(1.5 * alone.abort);

  tenants.stop();
  await tenants.clock.advance(20_000);
  expect(tenants.scheduler.usage()).toEqual([]);
});

test("a namespace whose events hang does not keep a neighbour's from being sent", async () => {
  const tenants = await new Tenants().open();
  tenants.hangs = ({ kind }) => kind === EVENT;
  await tenants.crowd(50);
  await tenants.times();
  await tenants.clock.advance(1000);
  const reasons = tenants.store.list<any>(EVENT, { namespace: 'quiet' }).map(({ reason }) => reason);
  expect(reasons).toContain('RolloutAborted');
});

test('the metrics say which namespace waits, for what and for how long, until it no longer does', async () => {
  const tenants = await new Tenants().open();
  const { registry } = new Metrics(tenants.clock, '1.2.3');
  describeScheduler(registry, tenants.scheduler, tenants.clock);
  const scrape = async () =>
    (await registry.metrics()).split('\n').filter((line) => line.startsWith('serin_scheduler'));
  tenants.runs(50);
  await tenants.minute();
  const labels = '{namespace="busy",resource="metric_calls"}';
  expect(await scrape()).toEqual([
    `serin_scheduler_held${labels} 256`,
    `serin_scheduler_waiting${labels} 144`,
    expect.stringContaining(`serin_scheduler_longest_wait_seconds${labels} 59.`),
  ]);
  for (const { metadata } of tenants.store.list(ANALYSIS_RUN, { namespace: 'busy' }))
    tenants.store.delete({ kind: ANALYSIS_RUN, namespace: 'busy', name: metadata.name });
  await tenants.minute();
  expect(await scrape()).toEqual([]);
});
