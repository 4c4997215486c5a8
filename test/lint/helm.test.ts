import { expect, test } from 'vitest';
import { deployment } from '../plan/fixtures.ts';
import { like, lintObjects, lintTexts, rollout, said, yaml } from './fixtures.ts';

const CANNOT_WAIT = /^helm-cannot-wait metadata: lacks the annotation serin.dev\/status-format.*set it to kstatus/;
const labels = { 'app.kubernetes.io/managed-by': 'Helm' };
const inFormat = (format, more = {}) =>
  rollout({}, {}, { annotations: { 'serin.dev/status-format': format }, ...more });

test.each([
  ['no sign of Helm', rollout(), []],
  ["Helm's label", rollout({}, {}, { labels }), [CANNOT_WAIT]],
  ["a chart's label", rollout({}, {}, { labels: { 'helm.sh/chart': 'web-1.0.0' } }), [CANNOT_WAIT]],
  ['the kstatus format', inFormat('kstatus', { labels }), []],
  ["Argo Rollouts' format, by choice", inFormat('argo', { labels }), []],
  ['a format that does not exist', inFormat('Kstatus', { labels }), [/^invalid-annotation .*use kstatus or argo/]],
  ['an annotated Deployment, which Helm can wait for', deployment('50% manual', {}, { labels }), []],
])('%s', async (_, object, expected) => {
  expect(await lintObjects(object)).toEqual(like(expected));
});

test.each(['\n', '\r\n'])("the output of helm template is known by each document's comment, with %j", async (end) => {
  const documents = [
    `# Source: web/templates/rollout.yaml\n${yaml(rollout())}`,
    `# Source: the team's wiki\n${yaml(rollout({}, {}, { name: 'other' }))}`,
  ];
  const findings = await lintTexts({ 'web.yaml': `---\n${documents.join('---\n')}`.replaceAll('\n', end) });
  expect(said(findings)).toEqual(like([CANNOT_WAIT]));
  expect(findings[0].line).toBe(5);
});
