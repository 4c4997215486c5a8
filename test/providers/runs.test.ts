// Providers under the controller, where Secrets are masked and measurements are stored.
import { expect, test, vi } from 'vitest';
import { builtInProviders } from '../../src/providers/built-in/index.ts';
import { Stage } from '../controller/analysis/stage.ts';
import { mock } from './harness.ts';

const providers = () => builtInProviders({ env: {} });

/** No time passes, so no limit ends a request that is under way. */
function settled(stage: Stage, check: (status: any) => unknown) {
  return vi.waitUntil(() => stage.seconds(0).then(() => check(stage.status())), { timeout: 30_000, interval: 5 });
}

test("a profile's key is kept out of the status, and its region masks nothing", async () => {
  const results = [{ status: 200, echo: 'NRAK-secret' }];
  const { address } = await mock({ json: { data: { actor: { account: { nrql: { results } } } } } });
  const stage = new Stage();
  const keys = { 'personal-api-key': 'NRAK-secret', 'account-id': '1234567' };
  stage.secret('serin', 'newrelic', { ...keys, region: 'us', 'base-url-nerdgraph': address });
  stage.start(providers(), { namespace: 'serin' });
  const provider = { newRelic: { query: 'SELECT status' } };
  stage.create({ metrics: [{ name: 'status', successCondition: 'result.status == 200', provider }] });
  await settled(stage, (status) => status?.completedAt);
  expect(stage.status().metricResults[0]).toMatchObject({
    phase: 'Successful',
    measurements: [{ value: '{"status":200,"*****":"*****"}' }],
    metadata: { ResolvedNewRelicQuery: 'SELECT status' },
  });
});

test('Kayenta runs one execution, though the controller is killed before and after its ID is stored', async () => {
  const executions: object[] = [];
  const stage = new Stage();
  let kill = stage.start(providers());
  const { address } = await mock(({ method, url: { pathname, searchParams } }) => {
    if (pathname === '/canaryConfig') return { json: [{ id: 'c1', name: 'latency' }] };
    if (pathname === '/canary/executions') return { json: executions };
    if (method === 'GET') return { json: { complete: true, result: { judgeResult: { score: { score: 100 } } } } };
    executions.push({ pipelineId: 'e1', ...Object.fromEntries(searchParams) });
    kill();
    kill = stage.start(providers());
    return { json: { canaryExecutionId: 'e1' } };
  });
  const side = { scope: 'a', region: 'b', step: 60 };
  const kayenta = {
    ...{ address, application: 'shop', canaryConfigName: 'latency', lookback: true },
    ...{ metricsAccountName: 'a', configurationAccountName: 'b', storageAccountName: 'c' },
    threshold: { pass: 90, marginal: 75 },
    scopes: [{ name: 'default', controlScope: side, experimentScope: side }],
  };
  stage.create({ metrics: [{ name: 'score', provider: { kayenta } }] });
  await settled(stage, (status) => status?.metricResults?.[0]?.measurements);
  kill();
  stage.start(providers());
  await stage.seconds(15);
  await settled(stage, (status) => status.completedAt);
  expect(stage.status().metricResults[0].measurements).toMatchObject([
    { phase: 'Successful', value: '100', metadata: { canaryExecutionId: 'e1' } },
  ]);
  expect(executions).toHaveLength(1);
});
