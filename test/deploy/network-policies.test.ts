import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseDocument } from 'yaml';
import { whyMissing } from '../rig/binaries.ts';
import { cannotRun } from '../rig/index.ts';
import { deployed } from '../rig/installation.ts';
import { helm, objects, refusalOf } from './manifests.ts';

const ON = 'networkPolicy.enabled=true';
const DASHBOARD = 'dashboard.enabled=true,dashboard.publicUrl=https://rollouts.test';
const policiesIn = (all) => all.filter(({ kind }) => kind === 'NetworkPolicy');
const portsOf = ({ ports }) => ports.map(({ protocol, port }) => `${protocol}/${port}`).join(' ');

describe("the chart's NetworkPolicies", { timeout: 600_000 }, () => {
  const reason = whyMissing(['helm']);
  if (reason) return cannotRun("the chart's NetworkPolicies", reason);

  test('are off by default', async () => {
    expect(policiesIn(await objects(DASHBOARD))).toEqual([]);
  });

  test('let nobody in, and the controller out to DNS and the API server alone', async () => {
    const [{ spec }, ...others] = policiesIn(await objects(ON));
    expect(others).toEqual([]);
    expect(spec.policyTypes).toEqual(['Ingress', 'Egress']);
    expect(spec.ingress).toBeUndefined();
    expect(spec.egress.map(portsOf)).toEqual(['UDP/53 TCP/53 UDP/5353 TCP/5353', 'TCP/443 TCP/6443']);
  });

  test("give each Deployment its own peers and rules, at its Service's port", async () => {
    const all = await objects(
      ON,
      DASHBOARD,
      'networkPolicy.apiServer.to[0].ipBlock.cidr=192.0.2.1/32',
      'networkPolicy.metricsFrom[0].podSelector.matchLabels.app=prometheus',
      'networkPolicy.dashboardFrom[0].podSelector.matchLabels.app=ingress',
      'networkPolicy.controllerEgress[0].ports[0].port=9090',
      'networkPolicy.dashboardEgress[0].ports[0].port=5556',
    );
    expect(policiesIn(all)).toHaveLength(2);
    for (const [name, service, app, port] of [
      ['serin', 'serin-metrics', 'prometheus', 9090],
      ['serin-dashboard', 'serin-dashboard', 'ingress', 5556],
    ]) {
      const specOf = (kind, named) => all.find((each) => each.kind === kind && each.metadata.name === named).spec;
      const { podSelector, ingress, egress } = specOf('NetworkPolicy', name);
      expect(podSelector).toEqual(specOf('Deployment', name).selector);
      expect(ingress).toEqual([
        {
          from: [{ podSelector: { matchLabels: { app } } }],
          ports: [{ protocol: 'TCP', port: specOf('Service', service).ports[0].targetPort }],
        },
      ]);
      const [, apiServer, ...more] = egress;
      expect([apiServer.to, portsOf(apiServer)]).toEqual([[{ ipBlock: { cidr: '192.0.2.1/32' } }], 'TCP/443 TCP/6443']);
      expect(more).toEqual([{ ports: [{ port }] }]);
    }
  });

  test.each([
    ['monitoring.serviceMonitor=true', /Name its pods in networkPolicy.metricsFrom/],
    [DASHBOARD, /pods in networkPolicy.dashboardFrom/],
    ['networkPolicy.apiServer=null', /must each be an egress rule/],
    ['networkPolicy.controllerEgress[0].port=9090', /controllerEgress/],
    ['networkPolicy.metricsFrom[0].namespaceSelector.name=monitoring', /namespaceSelector/],
  ])('refuse %s', async (value, message) => {
    expect(await refusalOf(ON, value)).toMatch(message);
  });

  test('neither break an upgrade that reuses the values of a chart without them, nor cut off its API server', async () => {
    const chart = mkdtempSync(join(tmpdir(), 'serin-chart-'));
    onTestFinished(() => rmSync(chart, { recursive: true }));
    cpSync(deployed('chart'), chart, { recursive: true });
    const values = parseDocument(readFileSync(join(chart, 'values.yaml'), 'utf8'));
    for (const path of ['networkPolicy', 'image.digest', 'controller.topologySpreadConstraints'])
      expect(values.deleteIn(path.split('.'))).toBe(true);
    writeFileSync(join(chart, 'values.yaml'), String(values));

    expect(await helm('template', chart)).toBe(await helm('template', deployed('chart')));
    await expect(helm('template', chart, `--set=${ON}`)).rejects.toThrow('--reset-then-reuse-values');
  });
});
