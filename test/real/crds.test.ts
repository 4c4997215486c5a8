import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { crds } from '../../src/api/crds.ts';
import { EXPERIMENT, ROLLOUT } from '../../src/api/kinds.ts';
import { JOB } from '../../src/core/analysis/jobs.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { SERIN } from '../suite/program.ts';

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

const withPods = (container: object, more: object = {}) => ({
  ...spec,
  template: { ...spec.template, spec: { containers: [{ name: 'web', image: 'web:1', ...container }], ...more } },
});
const malformed = withPods({ resources: { limits: { memory: '512MB' } }, fieldOfALaterKubernetes: true });
const asExperiment = ({ selector, template }) => ({ templates: [{ name: 'a', selector, template }] });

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
    const printed = execFileSync(process.execPath, [...SERIN, 'crds'], {
      encoding: 'utf8',
    });
    applied = await apply('crds.yaml', printed);
    await waitFor('the short names to be served', () => rig.kubectl('get', 'ro,at,cat,ar,exp').then(() => true));
  });

  test('are created by a plain kubectl apply', () => {
    expect(applied.match(/ created$/gm)).toHaveLength(6);
  });

  test.each([
    ['rollout.spec.strategy.canary.steps.setCanaryScale', 'Keeps the canary at this many pods'],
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
    expect(stored.status).toMatchObject(status);
  });

  test('show a Rollout with no status as Reconciling, and take observedGeneration in either format', async () => {
    const ref = await create();
    const { status } = await rig.cluster.get<any>(ref);
    expect(status).toEqual({ conditions: [expect.objectContaining({ type: 'Reconciling', status: 'True' })] });
    for (const observedGeneration of [1, '1']) {
      const stored = await rig.cluster.patch<any>(ref, { status: { observedGeneration } }, 'status');
      expect(stored.status.observedGeneration).toBe(observedGeneration);
    }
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

  const submit = async (kind, fields: object, metadata = {}) => {
    const where = { namespace: await rig.namespace(), name: 'web' };
    const object = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { ...where, ...metadata }, spec: fields };
    await rig.cluster.create(kind, object);
    return { kind, ...where };
  };

  test('refuse a malformed quantity, and name it', async () => {
    await expect(create(malformed)).rejects.toThrow('spec.template.spec.containers[0].resources.limits.memory');
    await expect(submit(EXPERIMENT, asExperiment(malformed))).rejects.toThrow('resources.limits.memory');
    const volumes = [{ name: 'a', emptyDir: { sizeLimit: '1GB' } }];
    await expect(create(withPods({}, { volumes }))).rejects.toThrow('volumes[0].emptyDir.sizeLimit');
  });

  test('store every form of quantity, and the unknown fields and nulls around it', async () => {
    const limits = { cpu: 0.5, memory: '1.5Gi', a: 2, b: '1e3', c: '100m', d: null };
    const fields = withPods(
      { resources: { limits, requests: null, later: { a: 1 } }, env: [{ name: 'a', valueFrom: { later: {} } }] },
      { later: [1], initContainers: null, volumes: [{ name: 'a', emptyDir: { later: 1 }, later: {} }] },
    );
    const ref = await submit(ROLLOUT, fields);
    expect((await rig.cluster.get(ref))?.spec).toEqual(fields);
    const { apiVersion, kind } = ROLLOUT;
    const manifest = { apiVersion, kind, metadata: { name: 'applied', namespace: ref.namespace }, spec: fields };
    expect(await apply('server-side.json', JSON.stringify(manifest), '--server-side')).toContain('applied');
  });

  test("Serin's client has a misspelt field refused, in a Rollout and in a Job", async () => {
    await expect(submit(ROLLOUT, { ...spec, strategy: { canary: { stpes: [] } } })).rejects.toThrow('stpes');
    const job = (container: object) => {
      const { template } = withPods(container, { restartPolicy: 'Never' });
      return submit(JOB, { template: { ...template, metadata: { creationTimestamp: null } } });
    };
    await expect(job({ comand: ['false'] })).rejects.toThrow('unknown field "spec.template.spec.containers[0].comand"');
    await job({ command: ['false'] });
  });

  // Last, since it changes the CRDs.
  test('lock nobody out of an object that was stored with a malformed quantity', async () => {
    const earlier = JSON.parse(JSON.stringify(crds(), (key, value) => (key === 'pattern' ? undefined : value)));
    const install = (items) => apply('crds.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    await install(earlier);
    const finalizers = ['example.com/hold'];
    const stored = (kind, fields) =>
      waitFor('the earlier CRD', () => submit(kind, fields, { finalizers }).catch(() => undefined));
    const [rollout, experiment] = [await stored(ROLLOUT, malformed), await stored(EXPERIMENT, asExperiment(malformed))];
    await install(crds());
    const isRefused = (attempt: Promise<unknown>) =>
      attempt.then(
        () => false,
        ({ status }) => status === 422,
      );
    await waitFor("today's CRD", () => isRefused(submit(ROLLOUT, malformed)));
    await waitFor("today's CRD", () => isRefused(submit(EXPERIMENT, asExperiment(malformed))));

    await rig.cluster.patch(rollout, { status: { phase: 'Degraded', abort: true } }, 'status');
    await rig.kubectl('scale', 'ro/web', '--replicas=7', '-n', rollout.namespace);
    await rig.cluster.patch(rollout, { spec: { paused: true } });
    await rig.cluster.patch(experiment, { spec: { terminate: true }, status: { phase: 'Error' } });
    expect(await rig.cluster.get(rollout)).toMatchObject({
      spec: { replicas: 7, paused: true, template: malformed.template },
      status: { abort: true },
    });
    const { template } = withPods({ image: 'web:2', resources: { limits: { memory: '512MB' } } });
    expect(await isRefused(rig.cluster.patch(rollout, { spec: { template } }))).toBe(true);
    for (const ref of [rollout, experiment]) {
      await rig.cluster.delete(ref);
      await rig.cluster.patch(ref, { metadata: { finalizers: null } });
      expect(await rig.cluster.get(ref)).toBeUndefined();
    }
  });
});
