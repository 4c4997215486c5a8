// Standalone AnalysisRuns under the controller as a process, with Kubernetes' own Job controller.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { describe, expect, test } from 'vitest';
import { ANALYSIS_RUN, CLUSTER_ANALYSIS_TEMPLATE, EVENT, refTo } from '../../../src/api/kinds.ts';
import { EmbeddedCluster } from '../../../src/cluster/embedded/cluster.ts';
import { JOB, JOB_POD } from '../../../src/core/analysis/jobs.ts';
import { type Rig, waitFor } from '../../rig/index.ts';
import { contendedQuota } from '../helpers/contended-quota.ts';

const { apiVersion, kind } = ANALYSIS_RUN;

function job(script: string, image = 'tests:1') {
  const containers = [{ name: 'test', image, command: ['sh', '-c', script] }];
  return { job: { spec: { backoffLimit: 0, template: { spec: { containers, restartPolicy: 'Never' } } } } };
}

/** `logs` gives the controller's log, at the debug level. */
export function testAnalysisRuns(rig: Rig, logs: () => string): void {
  async function start(spec, { labels = {}, others = [] as object[], within = '' } = {}) {
    const namespace = within || (await rig.namespace());
    await rig.cluster.apply(namespace, ...others, { apiVersion, kind, metadata: { name: 'run', labels }, spec });
    const ref = { kind: ANALYSIS_RUN, namespace, name: 'run' };
    const until = (what, holds) =>
      waitFor(
        what,
        async () => {
          const { status } = await rig.cluster.get<any>(ref);
          return holds(status) && status;
        },
        { signal: rig.crashed, timeoutMs: 120_000 },
      );
    const all = async (of) => (await rig.cluster.list<any>(of, { namespace })).items;
    return { ref, until, all, ended: () => until('the run to end', (status) => status.completedAt) };
  }

  async function serve(listener: RequestListener) {
    const server = createServer(listener).listen(0, '127.0.0.1');
    rig.onStop(() => server.close().closeAllConnections());
    await once(server, 'listening');
    return `http://127.0.0.1:${(server.address() as any).port}`;
  }

  describe.concurrent('side by side', () => {
    test.for([
      ['0', 'Successful'],
      ['1', 'Failed'],
    ])('a Job that exits with %s makes the run %s, and goes with it', async ([code, phase]) => {
      const metrics = [{ name: 'Smoke test', provider: job('sleep 1 && exit {{args.code}}') }];
      const run = await start({ args: [{ name: 'code', value: code }], metrics });
      const status = await run.ended();
      expect(status).toMatchObject({ phase, metricResults: [{ count: 1 }] });
      const names = (await run.all(JOB)).map(({ metadata }) => metadata.name);
      expect(names).toEqual([status.metricResults[0].measurements[0].metadata['job-name']]);
      await waitFor('its event', async () =>
        (await run.all(EVENT)).some(({ reason }) => reason === `AnalysisRun${phase}`),
      );
      await rig.cluster.delete(run.ref);
      await waitFor('the Job to go', async () => (await run.all(JOB)).length === 0);
    });

    test('a Job whose image is missing makes the run Inconclusive, and is removed', async () => {
      const run = await start({ metrics: [{ name: 'smoke', interval: '1s', provider: job('exit 0', 'missing:1') }] });
      const { phase, message } = await run.ended();
      expect([phase, message]).toEqual(['Inconclusive', expect.stringContaining('"missing:1" is in ImagePullBackOff')]);
      await waitFor('the Job to go', async () => (await run.all(JOB)).length === 0);
    });

    test("a Job whose creation meets a ResourceQuota's conflict is created later, with no error", async () => {
      const within = await rig.namespace();
      const quota = await contendedQuota(rig, within);
      const run = await start({ metrics: [{ name: 'smoke', provider: job('exit 0') }] }, { within });
      // On a busy machine the API server may first give up on the quota, which is an error of its own.
      const measurements = ({ metricResults }) =>
        metricResults[0].measurements.filter(({ message }) => !message?.includes('quota evaluation timed out'));
      const met = await run.until('the conflict', (status) => measurements(status)[0].message);
      expect(measurements(met)).toMatchObject([
        { phase: 'Pending', message: expect.stringMatching(/tried again: .*resourcequotas "jobs"/) },
      ]);
      quota.calm();
      const ended = await run.ended();
      expect([ended, ...measurements(ended)].map(({ phase }) => phase)).toEqual(['Successful', 'Successful']);
      expect(await run.all(JOB)).toHaveLength(1);
    });

    test('terminating a run removes its Job, and its time to live removes the run', async () => {
      const run = await start({ metrics: [{ name: 'smoke', provider: job('sleep 600') }] });
      await run.until('a Job', (status) => status.metricResults[0].measurements);
      await rig.cluster.patch(run.ref, { spec: { terminate: true } });
      expect((await run.ended()).phase).toBe('Inconclusive');
      await waitFor('the Job to go', async () => (await run.all(JOB)).length === 0);
      await rig.cluster.patch(run.ref, { spec: { ttlStrategy: { secondsAfterCompletion: 1 } } });
      await waitFor('the run to go', async () => !(await rig.cluster.get(run.ref)));
    });

    test('a secret argument reaches the server, and nothing else', async () => {
      const token = 'correct/horse+battery';
      const url = await serve(({ headers }, response) =>
        response.end(JSON.stringify({ saw: headers.authorization, again: [...token].reverse().join('') })),
      );
      const web = { url, headers: [{ key: 'Authorization', value: 'Bearer {{args.token}}' }] };
      const run = await start(
        {
          args: [{ name: 'token', valueFrom: { secretKeyRef: { name: 'keys', key: 'token' } } }],
          metrics: [{ name: 'echo', provider: { web }, successCondition: 'result.saw endsWith "battery"' }],
        },
        { others: [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, stringData: { token } }] },
      );
      const status = await run.ended();
      expect([status.phase, status.metricResults[0].measurements[0].value]).toEqual([
        'Successful',
        '{"saw":"*****","*****":"*****"}',
      ]);
      expect(JSON.stringify([status, await run.all(EVENT), logs()])).not.toMatch(/horse|esroh/);
    });

    test('a Job and its pod refer to a secret argument, and do not hold it', async () => {
      const valueFrom = { secretKeyRef: { name: 'keys', key: 'token' } };
      const provider: any = job('exit 0 # $(login {{args.token}})');
      provider.job.spec.template.spec.containers[0].env = [{ name: 'TOKEN', value: '{{args.token}}' }];
      const run = await start(
        { args: [{ name: 'token', valueFrom }], metrics: [{ name: 'smoke', provider }] },
        { others: [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, stringData: { token: 'sesame' } }] },
      );
      expect((await run.ended()).phase).toBe('Successful');
      const [jobs, pods] = [await run.all(JOB), await run.all(JOB_POD)];
      const container = {
        command: ['sh', '-c', 'exit 0 # $$(login $(SERIN_ARG_TOKEN))'],
        env: [
          { name: 'SERIN_ARG_TOKEN', valueFrom },
          { name: 'TOKEN', valueFrom },
        ],
      };
      expect([jobs[0].spec.template.spec, pods[0].spec]).toMatchObject([
        { containers: [container] },
        { containers: [container] },
      ]);
      expect(JSON.stringify([jobs, pods])).not.toContain('sesame');
    });

    test('a controller that is killed twice loses no measurement and counts none twice', async () => {
      const args = ['--instance-id', 'victim'];
      let victim = rig.startController({ args });
      let answers = 0;
      let requests = 0;
      // The first kill falls while the second measurement is in the air.
      const url = await serve(async (_, response) => {
        if (++requests !== 2) return void response.end(JSON.stringify({ answer: ++answers }));
        await victim.stop('SIGKILL');
        victim = rig.startController({ args });
      });
      const metrics = [
        { name: 'web', interval: '1s', count: 3, provider: { web: { url } } },
        { name: 'job', interval: '1s', count: 2, provider: job('sleep 1') },
      ];
      const run = await start(
        { metrics },
        { labels: { 'argo-rollouts.argoproj.io/controller-instance-id': 'victim' } },
      );
      await run.until(
        'the second Job',
        ({ metricResults: [web, job] }) => web.count === 3 && job.measurements.length === 2,
      );
      await victim.stop('SIGKILL');
      rig.startController({ args });
      const { phase, metricResults } = await run.ended();
      expect(phase).toBe('Successful');
      expect(metricResults.map(({ count, successful, error }) => [count, successful, error])).toEqual([
        [3, 3, undefined],
        [2, 2, undefined],
      ]);
      expect(metricResults[0].measurements.map(({ value }) => JSON.parse(value).answer)).toEqual([1, 2, 3]);
      expect([requests, (await run.all(JOB)).length]).toEqual([4, 2]);
    });

    test('the embedded cluster keeps runs and cluster templates as the real one does', async () => {
      const namespace = await rig.namespace();
      const metadata = {
        name: 'same',
        namespace,
        labels: { 'argo-rollouts.argoproj.io/controller-instance-id': 'none' },
      };
      const story = async (cluster) => {
        const run = await cluster.create(ANALYSIS_RUN, {
          apiVersion,
          kind,
          metadata,
          spec: { metrics: [] },
          status: { phase: 'Pending' },
        });
        const ref = refTo(ANALYSIS_RUN, run);
        const patch = { status: { phase: 'Running' } };
        const refusal = await cluster.patch(ref, patch, 'status').catch(({ status }) => status);
        const patched = await cluster.patch(ref, patch);
        await cluster.create(CLUSTER_ANALYSIS_TEMPLATE, {
          apiVersion,
          kind: CLUSTER_ANALYSIS_TEMPLATE.kind,
          metadata,
          spec: {},
        });
        const template = await cluster.get({ kind: CLUSTER_ANALYSIS_TEMPLATE, namespace: '', name: 'same' });
        return [
          run.status.phase,
          refusal,
          patched.status.phase,
          patched.metadata.generation,
          template.metadata.namespace,
        ];
      };
      const expected = ['Pending', 404, 'Running', 2, undefined];
      expect([await story(rig.cluster), await story(new EmbeddedCluster())]).toEqual([expected, expected]);
    });
  });
}
