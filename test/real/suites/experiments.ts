// Experiments on their own, under the real ReplicaSet controller, garbage collector and API validation.
import { expect, test } from 'vitest';
import { ANALYSIS_RUN, EXPERIMENT, REPLICA_SET, SERVICE } from '../../../src/api/kinds.ts';
import { IN_TRAFFIC, SERVICE_PORTS } from '../../../src/api/labels.ts';
import { experiment, templateFor } from '../../core/experiment/fixtures.ts';
import { POD, type Rig, waitFor } from '../../rig/index.ts';

// Its first measurement is far off, so nothing is ever sent to this address.
const metric = { name: 'late', initialDelay: '1h', provider: { web: { url: 'http://127.0.0.1:1' } } };
const template = {
  apiVersion: EXPERIMENT.apiVersion,
  kind: 'AnalysisTemplate',
  metadata: { name: 'late' },
  spec: { metrics: [metric] },
};

export function testExperiments(rig: Rig): void {
  async function run(spec, metadata: any = {}) {
    const namespace = await rig.namespace();
    await rig.cluster.apply(namespace, template, experiment({ scaleDownDelaySeconds: 0, ...spec }, metadata));
    const ref = { kind: EXPERIMENT, namespace, name: metadata.name ?? 'trial' };
    const all = async (kind) => (await rig.cluster.list<any>(kind, { namespace })).items;
    const until = (what, check) => waitFor(what, check, { signal: rig.crashed });
    const status = async () => (await rig.cluster.get<any>(ref)).status;
    return {
      ref,
      all,
      status,
      reaches: (phase) =>
        until(
          async () => `${phase}: ${JSON.stringify(await status())}`,
          async () => (await status()).phase === phase,
        ),
      isWithout: (...kinds) =>
        until('it to be cleared up', async () => (await Promise.all(kinds.map(all))).flat().length === 0),
    };
  }

  test.concurrent('keeps its pods and Service while in traffic, and then clears them up', async () => {
    const ports = JSON.stringify([{ port: 80, targetPort: 9000, nodePort: 30080 }]);
    const annotations = { [IN_TRAFFIC]: 'true', [SERVICE_PORTS]: ports };
    const { ref, all, reaches, isWithout } = await run(
      { duration: '1s' },
      { name: `1.${'long'.repeat(50)}`, annotations },
    );
    await reaches('Successful');
    expect(await all(POD)).toHaveLength(3);
    expect((await all(SERVICE)).map(({ spec }) => spec.ports.map(({ port }) => port))).toEqual([[80, 8080]]);
    await rig.cluster.patch(ref, { metadata: { annotations: null } });
    await isWithout(POD, SERVICE);
    await rig.cluster.delete(ref);
    await isWithout(REPLICA_SET);
  });

  test.concurrent('terminated before its analysis has measured, it is Inconclusive, and can be retried', async () => {
    const portless = templateFor('a', { service: {} });
    delete portless.template.spec.containers[0].ports;
    const { ref, all, status, reaches, isWithout } = await run({
      templates: [portless],
      analyses: [{ name: 'x', templateName: 'late' }],
    });
    await waitFor('its run', async () => (await status()).analysisRuns[0].phase === 'Running');
    await rig.cluster.patch(ref, { spec: { terminate: true } });
    await reaches('Inconclusive');
    await isWithout(POD, SERVICE);
    await rig.cluster.patch(ref, { spec: { terminate: null }, status: null });
    await waitFor('a second run', async () => (await all(ANALYSIS_RUN)).length === 2);
    expect(await status()).toMatchObject({ phase: 'Running', analysisRuns: [{ analysisRun: 'trial-x.1' }] });
  });

  test.concurrent("pods that the API server refuses are an Error, in the server's words", async () => {
    const refused = templateFor('a');
    refused.template.spec.dnsPolicy = 'Sometimes';
    const { status, reaches } = await run({ templates: [refused] });
    await reaches('Error');
    expect((await status()).message).toMatch(/^Template "a": cannot write ReplicaSet "trial-a": .*dnsPolicy/);
  });
}
