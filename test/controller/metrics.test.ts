import { collectDefaultMetrics } from 'prom-client';
import { expect, test } from 'vitest';
import { ANALYSIS_RUN, ANALYSIS_TEMPLATE, EXPERIMENT, refTo } from '../../src/api/kinds.ts';
import { INSTANCE_ID } from '../../src/api/labels.ts';
import { Metrics } from '../../src/runtime/metrics/metrics.ts';
import { describeScheduler } from '../../src/runtime/metrics/scheduler.ts';
import { Scheduler } from '../../src/runtime/scheduler/scheduler.ts';
import { ALERTS, metricsIn, PANEL_QUERIES } from '../deploy/queries.ts';
import { METRICS, Shop } from './shop.ts';

const steps = [{ analysis: { templates: [{ templateName: 'check' }] } }, { setWeight: 50 }, { pause: {} }];

/** A Rollout in `shop` that has passed an analysis and is paused, and an Experiment. */
async function paused() {
  const shop = new Shop();
  const metrics = new Metrics(shop.clock, '1.2.3');
  const scheduler = new Scheduler(shop.clock);
  describeScheduler(metrics.registry, scheduler, shop.clock);
  const stop = shop.start({ cluster: metrics.counting(shop.cluster), observer: metrics, scheduler });
  shop.create(ANALYSIS_TEMPLATE, 'shop', 'check', { metrics: METRICS });
  shop.create(EXPERIMENT, 'shop', 'trial', { templates: [] });
  shop.rollout('shop', { steps });
  await shop.minute();
  await shop.update('shop', 'v2');
  const scrape = async () => (await metrics.registry.metrics()).split('\n').filter((line) => /^\w/.test(line));
  return { shop, metrics, scheduler, stop, scrape };
}

test("objects are described under Argo Rollouts' names and labels", async () => {
  const { shop, scrape } = await paused();
  const web = 'namespace="shop",name="web"';
  const run = `namespace="shop",name="${shop.store.list(ANALYSIS_RUN)[0]?.metadata.name}"`;
  const lines = await scrape();
  for (const line of [
    `rollout_info{${web},strategy="canary",traffic_router="",phase="Paused"} 1`,
    `rollout_phase{${web},strategy="canary",phase="Paused"} 1`,
    `rollout_phase{${web},strategy="canary",phase="Completed"} 0`,
    `rollout_info_replicas_desired{${web}} 2`,
    `rollout_info_replicas_updated{${web}} 1`,
    `rollout_info_replicas_unavailable{${web}} 0`,
    `rollout_events_total{${web},type="Normal",reason="RolloutPaused"} 1`,
    `rollout_reconcile_error{${web}} 0`,
    `analysis_run_info{${run},phase="Successful"} 1`,
    `analysis_run_metric_phase{${run},metric="errors",type="Web",dry_run="false",phase="Successful"} 1`,
    'analysis_template_metric_info{namespace="shop",name="check",type="Web",metric="errors"} 1',
    'controller_clientset_k8s_request_total{kind="replicasets",namespace="N/A",name="N/A",verb="Create",status_code="201"} 2',
    'workqueue_depth{name="Rollouts"} 0',
    'argo_rollouts_controller_info{version="1.2.3"} 1',
    'serin_leader 1',
  ])
    expect(lines).toContain(line);
});

test('each update is timed once, by how it ended', async () => {
  const { shop, scrape } = await paused();
  await shop.update('shop', 'v3');
  shop.store.patch(shop.ref('shop'), { status: { abort: true } }, 'status');
  await shop.minute();
  const lines = await scrape();
  expect(lines.filter((line) => line.startsWith('rollout_duration_seconds_count'))).toEqual(
    ['Promoted', 'Superseded', 'Aborted'].map((status) => `rollout_duration_seconds_count{status="${status}"} 1`),
  );
  const seconds = (name) =>
    Number(lines.find((line) => line.startsWith(`rollout_${name}_seconds_sum{status="Superseded"}`))?.split(' ')[1]);
  expect(seconds('duration')).toBe(60);
  expect(seconds('manual_pause_duration')).toBeGreaterThan(50);
  expect(seconds('progression_duration') + seconds('manual_pause_duration')).toBe(60);
});

test('no series outlives its object', async () => {
  const { shop, scrape } = await paused();
  expect((await scrape()).join()).toContain('experiment_reconcile_count{namespace="shop"');
  shop.store.delete(shop.ref('shop'));
  for (const kind of [EXPERIMENT, ANALYSIS_TEMPLATE])
    for (const object of shop.store.list(kind)) shop.store.delete(refTo(kind, object));
  await shop.minute();
  expect((await scrape()).filter((line) => line.includes('shop'))).toEqual([]);
});

test('nothing is said of a Rollout that has gone to another instance, or by a controller that no longer leads', async () => {
  const { shop, scrape, stop } = await paused();
  shop.store.patch(shop.ref('shop'), { metadata: { labels: { [INSTANCE_ID]: 'other' } } });
  await shop.minute();
  expect((await scrape()).filter((line) => line.includes('name="web"'))).toEqual([]);
  stop();
  await shop.minute();
  expect((await scrape()).filter((line) => /shop|serin_leader/.test(line))).toEqual(['serin_leader 0']);
});

test('a misshapen object costs no other its series', async () => {
  const { shop, scrape } = await paused();
  shop.create(ANALYSIS_TEMPLATE, 'shop', 'bad', { metrics: 7 });
  await shop.minute();
  expect((await scrape()).join()).toContain('analysis_template_metric_info{namespace="shop",name="check"');
});

test('every metric that the dashboard and the alerts name is served', async () => {
  const { shop, metrics, scheduler, scrape } = await paused();
  for (const namespace of ['holds', 'waits']) scheduler.seat('worker_thread', namespace)(() => {});
  await shop.minute();
  collectDefaultMetrics({ register: metrics.registry });
  metrics.describeShards(() => [true]);
  const served = (await scrape()).map((line) => line.replace(/[{ ].*/, ''));
  const named = [...PANEL_QUERIES, ...ALERTS.map(({ expr }) => expr)].map(metricsIn);
  expect(named.filter((names) => names.length === 0)).toEqual([]);
  expect(named.flat().filter((name) => !served.includes(name))).toEqual([]);
});
