import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CLUSTER_ANALYSIS_TEMPLATE } from '../../src/api/kinds.ts';
import type { Rig } from '../../test/rig/rig.ts';
import { ANALYSIS } from './fleet.ts';

/** Serves a metric that always passes, on loopback, and points the fleet's analysis at it. */
export async function serveMetric(rig: Rig, schedule: { count?: number; interval?: string }): Promise<void> {
  const server = createServer((_, response) =>
    response.setHeader('content-type', 'application/json').end('{"successRate":0.99}'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  rig.onStop(() => server.close().closeAllConnections());
  const web = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
  const metric = { name: 'success', successCondition: 'result.successRate > 0.9', provider: { web }, ...schedule };
  const { apiVersion, kind } = CLUSTER_ANALYSIS_TEMPLATE;
  const metadata = { name: ANALYSIS.templates[0]?.templateName };
  await rig.cluster.apply('', { apiVersion, kind, metadata, spec: { metrics: [metric] } });
}
