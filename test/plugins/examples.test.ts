import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import step from '../../examples/plugins/approval-step.mjs';
import router from '../../examples/plugins/contour-router.mjs';
import provider from '../../examples/plugins/error-budget-provider.mjs';
import { providerSuite, routerSuite } from '../../src/plugins/testing/index.ts';
import { lintTexts, said } from '../lint/fixtures.ts';
import { plan, rollout, template } from '../plan/fixtures.ts';
import { bodyOf, mock } from '../providers/harness.ts';

const contour = { router, settings: { httpProxy: 'web' } };
const budget = {
  provider,
  name: 'example/error-budget',
  settings: (address) => ({ address, service: 'web' }),
  secrets: { 'run/error-budget': { token: 'a-made-up-token' } },
  credential: 'a-made-up-token',
  good: { json: { remaining: 0.25 } },
  empty: { json: { remaining: null } },
  failure: (words) => ({ status: 400, text: words }),
};

describe('the example router', () => {
  for (const { name, run } of routerSuite(contour)) test(name, run);
});

describe('the example provider', () => {
  for (const { name, run } of providerSuite(budget)) test(name, run);
});

describe('the suites fail', () => {
  async function failures(cases) {
    const results = await Promise.allSettled(cases.map(async ({ run }) => run()));
    return cases.filter((_, i) => results[i].status === 'rejected').map(({ name }) => name);
  }

  test('a router that accepts what it cannot do', async () => {
    expect(await failures(routerSuite({ ...contour, router: { ...router, check: () => [] } }))).toEqual([
      'refuses a header route',
      'refuses a mirror route',
      'refuses a weighted experiment',
    ]);
  });

  test('a provider that makes a good number of anything', async () => {
    const measure = (task, tools) =>
      provider.measure(task, tools).then(
        () => ({ type: 'result', result: 0.25, value: '0.25' }),
        () => ({ type: 'result', result: 0.25, value: '0.25' }),
      );
    const cases = providerSuite({ ...budget, provider: { measure } });
    expect(await failures(cases)).toEqual(cases.slice(1).map(({ name }) => name));
  });
});

describe('the example step', () => {
  const tools = { signal: new AbortController().signal };
  const task = ({ address }) => ({
    id: 'a-1',
    rollout: rollout({}, {}, { namespace: 'shop' }),
    podHash: 'abc',
    config: { address },
  });

  test.for([
    ['pending', 'Running'],
    ['approved', 'Successful'],
    ['rejected', 'Failed'],
  ])('takes %s for %s', async ([decision, phase]) => {
    const server = await mock({ json: { decision } });
    expect(await step.run(task(server), tools)).toMatchObject({ phase });
    expect(server.requests).toMatchObject([{ method: 'PUT', url: { pathname: '/changes/a-1' } }]);
    expect(bodyOf(server.requests[0])).toEqual({ rollout: 'shop/web', revision: 'abc' });
  });

  test('throws at a server error, so that it is tried again', async () => {
    await expect(step.run(task(await mock({ status: 503 })), tools)).rejects.toThrow('answered 503');
  });

  test.for(['terminate', 'abort'])('withdraws the change on %s, even if it has gone', async (method) => {
    const server = await mock({ status: 404 });
    await step[method](task(server), tools);
    expect(server.requests).toMatchObject([{ method: 'DELETE', url: { pathname: '/changes/a-1' } }]);
  });
});

test('lint warns of each plugin that the example Rollout needs, and finds no error', async () => {
  const findings = said(await lintTexts({ 'web.yaml': readFileSync('examples/plugins/rollout.yaml', 'utf8') }));
  expect(findings).toEqual(
    ['router', 'step', 'metric'].map((type) => expect.stringMatching(`^needs-plugin .*the ${type} plugin`)),
  );
});

test('a plan takes step and metric plugins to pass, and says so', async () => {
  const steps = [{ plugin: { name: 'a/step' } }, { analysis: { templates: [{ templateName: 'budget' }] } }];
  const result = await plan(rollout({ steps }), template('budget', { provider: { plugin: { 'a/metric': {} } } }));
  expect(result).toMatchObject({
    outcome: 'promoted',
    notes: ['Plugins are assumed to be installed and to pass: "a/step", "a/metric".'],
  });
});
