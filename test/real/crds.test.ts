import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { crds } from '../../src/api/crds.ts';
import { ROLLOUT } from '../../src/api/kinds.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';

const spec = {
  replicas: 3,
  selector: { matchLabels: { app: 'web' } },
  template: {
    metadata: { labels: { app: 'web' } },
    spec: { containers: [{ name: 'web', image: 'web:1', fieldOfALaterKubernetes: true }] },
  },
  strategy: {
    canary: {
      maxSurge: '25%',
      maxUnavailable: 0,
      scaleSelector: 'All',
      trafficRouting: { settleSeconds: 0.5, plugins: { 'argoproj-labs/gatewayAPI': { httpRoute: 'web' } } },
      // Out of range, which is for the controller to report.
      steps: [{ setCanaryScale: { weight: 5, minReplicas: 2 } }, { setWeight: 120 }, { pause: {} }],
    },
  },
};

describeOnRig('the CRDs', { workloads: false, routerCrds: false }, (rig) => {
  function apply(name: string, text: string, ...flags: string[]) {
    writeFileSync(rig.sandbox.path(name), text);
    return rig.kubectl('apply', '-f', rig.sandbox.path(name), ...flags);
  }

  async function create(fields: object = spec) {
    const namespace = await rig.namespace();
    const { apiVersion, kind } = ROLLOUT;
    await apply(
      `${namespace}.json`,
      JSON.stringify({ apiVersion, kind, metadata: { name: 'web', namespace }, spec: fields }),
    );
    return { kind: ROLLOUT, namespace, name: 'web' };
  }

  let applied: string;
  beforeAll(async () => {
    // The rig has installed them already; start from none, as a user does.
    await rig.kubectl('delete', 'crds', ...crds().map((crd) => crd.metadata.name));
    const printed = execFileSync(process.execPath, ['--import', 'tsx', 'src/cli/main.ts', 'crds'], {
      encoding: 'utf8',
    });
    applied = await apply('crds.yaml', printed);
    await waitFor('the short names to be served', () => rig.kubectl('get', 'ro,at,cat,ar,exp').then(() => true));
  });

  test('are created by a plain kubectl apply', () => {
    expect(applied.match(/ created$/gm)).toHaveLength(5);
  });

  test.each([
    ['rollout.spec.strategy.canary.steps.setCanaryScale', 'Pins the canary'],
    ['rollout.spec.template.spec', 'A pod spec'],
    ['analysistemplate.spec.metrics.provider', 'PromQL'],
    ['clusteranalysistemplate', 'any namespace'],
    ['analysisrun.status', 'the verdict'],
    ['experiment.spec.duration', 'How long to run'],
  ])('kubectl explain %s', async (field, words) => {
    expect(await waitFor('the schema to be published', () => rig.kubectl('explain', field))).toContain(words);
  });

  test('store a spec whole, and a status with milliseconds', async () => {
    const ref = await create();
    const at = '2030-01-02T03:04:05.678Z';
    const status = { abortedAt: at, serin: { progress: { at, step: 0, replicas: 3, current: 1, stable: 2 } } };
    const stored = await rig.cluster.patch(ref, { status }, 'status');
    expect(stored.spec).toEqual(spec);
    expect(stored.status).toEqual(status);
  });

  test('serve kubectl scale and kubectl get', async () => {
    const ref = await create();
    await rig.cluster.patch(ref, { status: { replicas: 4, updatedReplicas: 1, availableReplicas: 2 } }, 'status');
    await rig.kubectl('scale', 'ro/web', '--replicas=7', '-n', ref.namespace);
    expect(await rig.kubectl('get', 'ro', '-n', ref.namespace)).toMatch(
      /^NAME +DESIRED +CURRENT +UP-TO-DATE +AVAILABLE +AGE\nweb +7 +4 +1 +2 /,
    );
  });

  test('refuse a misspelt field and a changed selector', async () => {
    await expect(create({ ...spec, replica: 1 })).rejects.toThrow('unknown field "spec.replica"');
    const change = { spec: { selector: { matchLabels: { app: 'api' } } } };
    await expect(rig.cluster.patch(await create(), change)).rejects.toThrow('immutable');
  });
});
