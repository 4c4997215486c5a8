// What becomes of Deployments while Serin, its CRDs, the API server or the policies are away.
import { setTimeout as delay } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { DEPLOYMENT, REPLICA_SET, ROLLOUT, SERVICE } from '../../src/api/kinds.ts';
import { RELEASED_BY, TEMPLATE_HASH } from '../../src/api/labels.ts';
import { describeOnRig, Metrics, waitFor } from '../rig/index.ts';
import { DEPLOYMENT_CONTROLLER, deployed, grantRights } from '../rig/installation.ts';
import { deniesUpdate } from './helpers/admission.ts';
import { external } from './helpers/autoscaled.ts';
import { Deployed } from './helpers/deployed.ts';
import { deploymentOf, HALF, HALF_STEPS, rolloutOf } from './helpers/in-place-objects.ts';

describeOnRig('with Serin stopped', { routerCrds: false }, (rig) => {
  const webs = {} as Record<'at rest' | 'with a held template' | 'after an abort', Deployed>;
  let metrics: Metrics;

  beforeAll(async () => {
    const serin = rig.startController();
    metrics = await Metrics.start(rig);
    for (const name of ['at rest', 'with a held template', 'after an abort'])
      webs[name] = await Deployed.annotated(rig);
    const aborted = webs['after an abort'];
    await aborted.setImage('v2');
    await aborted.pauses();
    await aborted.abort();
    await aborted.restsOn('v1');
    await aborted.isScalable();
    await serin.stop('SIGKILL');
    await webs['with a held template'].setImage('v2');
  });

  test.concurrent.for(['at rest', 'with a held template', 'after an abort'] as const)(
    'the real HPA scales the stable up and down, %s',
    async (name) => {
      const web = webs[name];
      const replicaSets = await web.follow(REPLICA_SET);
      let wanted = 4;
      metrics.set(web.namespace, { external: () => String(wanted * 100) });
      await web.apply({
        apiVersion: 'autoscaling/v2',
        kind: 'HorizontalPodAutoscaler',
        metadata: { name: 'web' },
        spec: {
          scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
          maxReplicas: 20,
          metrics: [external({ type: 'AverageValue', averageValue: '100' })],
        },
      });
      for (wanted of [4, 8, 2]) {
        await web.has({ v1: wanted });
        await web.keeps({ v1: wanted });
      }
      expect(
        new Set(replicaSets.filter(({ spec }) => spec.replicas > 0).map(({ metadata }) => metadata.uid)).size,
      ).toBe(1);
    },
  );

  test.concurrent('a first install gets its pods, and its second template waits', async () => {
    const web = await Deployed.empty(rig);
    await web.apply(deploymentOf('v1', HALF));
    await web.restsOn('v1');
    await web.setImage('v2');
    await web.until('the denial', () => web.hasWarning('ReplicaSetCreateError'));
    await web.keeps({ v1: 4 });
  });

  test('the held template runs the steps once Serin is back, and the abort stands', async () => {
    rig.startController();
    await webs['with a held template'].runsTheSteps('v2');
    await webs['after an abort'].keeps({ v1: 2 });
  });
});

describeOnRig('with Serin stopped for long', { routerCrds: false }, (rig) => {
  test('a hand-back wakes Kubernetes, without waiting for its next retry', async () => {
    const serin = rig.startController();
    const web = await Deployed.plain(rig);
    await web.apply(rolloutOf());
    await web.isAdopted();
    await web.setImage('v2');
    await web.pauses();
    await web.abort();
    await web.restsOn('v1');
    await serin.stop('SIGKILL');
    await web.kubectl('delete', 'rollout', 'web');
    await web.setImage('v1');
    const isObserved = async () => {
      const { metadata, status } = await web.get();
      return status.observedGeneration === metadata.generation;
    };
    // Its waits double from 5 ms, so by the end of this its next try is over half a minute away, or it has given up.
    await web.stays(45_000, async () => expect(await isObserved()).toBe(false));

    const versions = await web.follow(DEPLOYMENT);
    rig.startController();
    await web.isHandedBack();
    await web.until("Kubernetes' own status", isObserved, 15_000);
    const observed = await web.until('the watch', () =>
      versions.find(({ metadata, status }) => status.observedGeneration === metadata.generation),
    );
    // With no Rollout, Serin only takes its marks off, so this status came from Kubernetes after that.
    const handedBack = versions.findIndex(({ metadata }) => !metadata.annotations[RELEASED_BY]);
    expect(versions.indexOf(observed)).toBeGreaterThan(handedBack);
  });
});

describeOnRig('with the policies but no CRD and no Serin', { routerCrds: false, installed: false }, (rig) => {
  let asController: Awaited<ReturnType<typeof rig.clusterAs>>;
  beforeAll(async () => {
    await grantRights(rig.cluster);
    asController = await rig.clusterAs(DEPLOYMENT_CONTROLLER);
    await waitFor('the policies to be loaded', () => deniesUpdate(asController, 'default'));
  });

  test('a Deployment is updated if it has no annotation, or has lost it', async () => {
    const web = await Deployed.plain(rig);
    await web.setImage('v2');
    await web.restsOn('v2');

    await web.annotate(HALF);
    await web.setImage('v3');
    await web.until('the denial', () => web.hasWarning('ReplicaSetCreateError'));
    await web.keeps({ v2: 4 });
    await web.annotate(null);
    await web.restsOn('v3');
  });

  test.for(['SIGKILL', 'SIGTERM'] as const)(
    'an API server that is restarted by %s holds an annotated Deployment from its first answer, and no other',
    async (signal, { annotate }) => {
      const [plain, annotated] = await Promise.all([Deployed.plain(rig), Deployed.plain(rig)]);
      await annotated.annotate(HALF);
      let isReady = false;
      const ask = async (isAnnotated: boolean) => {
        const answers: boolean[] = [];
        for (let isLast = false; !isLast; await delay(10)) {
          isLast = isReady;
          // Until it listens and has loaded its policies, it takes no write from anyone.
          answers.push(
            ...(await deniesUpdate(asController, plain.namespace, isAnnotated).then(
              (answer) => [answer],
              () => [],
            )),
          );
        }
        return answers;
      };

      // Kubernetes meets both templates only when the new API server is starting.
      await rig.controlPlane.withoutControllerManager(async () => {
        await Promise.all([plain.setImage('v2'), annotated.setImage('v2')]);
        await rig.controlPlane.stopApiServer(signal);
      });
      const asking = Promise.all([ask(true), ask(false)]);
      await rig.controlPlane.startApiServer().finally(() => {
        isReady = true;
      });
      const [held, others] = await asking;
      await annotate(`${held.length} and ${others.length} answers by the time that it was ready`);
      expect(new Set(held)).toEqual(new Set([true]));
      expect(new Set(others)).toEqual(new Set([false]));
      await plain.restsOn('v2');
      await annotated.until('the denial', () => annotated.hasWarning('ReplicaSetCreateError'));
      await annotated.keeps({ v1: 4 });
    },
  );
});

describeOnRig('with the policies deleted', { routerCrds: false }, (rig) => {
  test('Serin says so, leaves the Deployment to Kubernetes, and adopts it again once they are back', async () => {
    rig.startController();
    const web = await Deployed.plain(rig);
    const services = { stableService: 'stable', canaryService: 'canary' };
    for (const name of Object.values(services))
      await web.kubectl('expose', 'deployment/web', '--port=80', `--name=${name}`);
    await web.apply(rolloutOf({ canary: { ...services, steps: HALF_STEPS } }));
    const pinned = async () => (await web.list(SERVICE)).filter(({ spec }) => spec.selector[TEMPLATE_HASH]).length;
    const missing = async () =>
      (await web.get(ROLLOUT)).status.conditions.find(({ type }) => type === 'PoliciesMissing');
    await web.isAdopted();
    await web.until('both Services to be pinned', async () => (await pinned()) === 2);
    const pods = await web.podUids();

    await rig.kubectl('delete', '-k', deployed('policies'));
    // Serin asks once a minute.
    await web.until('PoliciesMissing', async () => (await missing())?.status === 'True', 90_000);
    expect((await web.get(ROLLOUT)).status.phase).toBe('Degraded');
    await web.until('the Warning', () => web.hasWarning('PoliciesMissing'));
    await web.until('the Services to be unpinned', async () => (await pinned()) === 0);
    expect(await web.podUids()).toEqual(pods);
    await web.setImage('v2');
    await web.restsOn('v2');

    await rig.kubectl('apply', '-k', deployed('policies'));
    await web.isAdopted();
    expect(await missing()).toBeUndefined();
    await web.until('both Services to be pinned', async () => (await pinned()) === 2);
    await web.keeps({ v2: 4 });
    await web.setImage('v3');
    await web.runsTheSteps('v3');
  });
});
