import { expect, test } from 'vitest';
import { resolveArguments } from '../../src/core/checks/arguments.ts';

const labels = { app: 'web', 'app.kubernetes.io/version': '1.2.3' };
const rollout: any = {
  metadata: { labels, annotations: { 'example.com/owner': 'shop' } },
  spec: { template: { metadata: { labels }, spec: { containers: [{ image: 'web:2' }] } } },
};

function resolve(fieldPath: string) {
  const given = [{ name: 'value', valueFrom: { fieldRef: { fieldPath } } }];
  const { args, problems } = resolveArguments(given, { rollout, hashes: { Stable: '', Latest: '' } });
  return problems[0]?.message ?? args[0]?.value;
}

test.each([
  ["spec.template.metadata.labels['app.kubernetes.io/version']", '1.2.3'],
  ['spec.template.metadata.labels["app.kubernetes.io/version"]', '1.2.3'],
  ["spec['template'].metadata.labels['app']", 'web'],
  ['spec.template.metadata.labels[app]', 'web'],
  ['spec.template.spec.containers[0].image', 'web:2'],
  ['spec.template.spec.containers.0.image', 'web:2'],
  ["metadata.annotations['example.com/owner']", 'shop'],
  ["metadata.labels['absent']", ''],
  ["spec.template.metadata.labels['absent']", expect.stringContaining('has no single value')],
  ['spec.template.metadata.labels', expect.stringContaining('has no single value')],
])('the fieldPath %s', (fieldPath, value) => expect(resolve(fieldPath)).toEqual(value));
