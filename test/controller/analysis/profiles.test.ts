// Which of the controller's Secrets a run in another namespace may use.
import { expect, test } from 'vitest';
import { refTo, SECRET } from '../../../src/api/kinds.ts';
import { result, Stage } from './stage.ts';

const SETTINGS = { datadog: { query: 'a' }, newRelic: { query: 'a' }, influxdb: { query: 'a' } };

/** The measurement of a provider that asks for this Secret. Without `labels`, there is none. */
async function asking(provider: string, name: string, labels?: object, namespace = 'serin') {
  const stage = new Stage();
  const measure = async (_, tools) => result(Object.keys(await tools.secret(name, 'controller')).length);
  stage.start({ [provider]: { measure } }, { namespace });
  if (labels) {
    stage.secret(namespace, name, { 'api-key': 'sesame' });
    stage.store.patch(refTo(SECRET, stage.store.list(SECRET)[0]), { metadata: { labels } } as any);
  }
  stage.create({ metrics: [{ name: 'a', provider: { [provider]: SETTINGS[provider] } }] });
  await stage.seconds(1);
  return stage.status().metricResults[0].measurements[0];
}

test.for([
  ['datadog', 'datadog', {}],
  ['newRelic', 'newrelic', {}],
  ['influxdb', 'influxdb', {}],
  ['datadog', 'team', { 'profile.serin.dev/datadog': 'true' }],
  ['newRelic', 'team', { 'profile.serin.dev/newRelic': 'true' }],
] as const)('%s may use the Secret %s with the labels %j', async ([provider, name, labels]) => {
  expect(await asking(provider, name, labels)).toMatchObject({ phase: 'Successful', value: '1' });
});

test.for([
  ['team', {}],
  ['team', { 'profile.serin.dev/datadog': 'false' }],
  ['team', { 'profile.serin.dev/influxdb': 'true' }],
  ['newrelic', {}],
  ['argo-rollouts-notification-secret', {}],
] as const)('Datadog is refused %s with the labels %j, just as if it did not exist', async ([name, labels]) => {
  const refused = await asking('datadog', name, labels);
  expect(refused).toMatchObject({
    phase: 'Error',
    message: expect.stringMatching(/no Secret ".*" with the label profile.serin.dev\/datadog=true; .* add the label/),
  });
  expect(refused).toEqual(await asking('datadog', name));
});

test("a run in the controller's own namespace needs no label", async () => {
  expect(await asking('datadog', 'team', {}, 'shop')).toMatchObject({ phase: 'Successful' });
});
