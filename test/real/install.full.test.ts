// The installations on a real API server. The controller is started with its pod's args: image.full.test.ts runs the image.
import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { relative } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { DEPLOYMENT, ROLLOUT } from '../../src/api/kinds.ts';
import { helm } from '../deploy/manifests.ts';
import { ALERTS, PANEL_QUERIES } from '../deploy/queries.ts';
import { binary, helm3, whyMissing, whyNoHelm3 } from '../rig/binaries.ts';
import { type Child, describeOnRig, POD, Prometheus, waitFor } from '../rig/index.ts';
import { ACCOUNT, deployed, HOME } from '../rig/installation.ts';
import { replicaSetOf } from './helpers/admission.ts';
import { App } from './helpers/app.ts';

const OPTIONS = { replicas: 2, weights: [50] };

function addressOf(child: Child, flag: string) {
  return `127.0.0.1:${new RegExp(`flag=${flag} address=127.0.0.1 port=(\\d+)`).exec(child.logs())?.[1]}`;
}

describeOnRig(
  'installing',
  { installed: false, routerCrds: false, unavailable: whyMissing(['helm', 'prometheus']) ?? whyNoHelm3() },
  (rig) => {
    const release = (...args) => helm(...args, '--namespace', HOME, '--kubeconfig', rig.kubeconfig);
    const may = (who, ...what) =>
      rig.kubectl('auth', 'can-i', `--as=${who}`, ...what).then(
        () => true,
        () => false,
      );
    const pods = async () => (await rig.cluster.list(POD, { namespace: HOME })).items;
    let apps: App[];
    let outsider: App;
    let serin: Child;

    test('by Helm gives pods that the restricted standard admits', async () => {
      await rig.kubectl('label', 'namespace', HOME, 'pod-security.kubernetes.io/enforce=restricted');
      await expect(rig.kubectl('run', 'lax', '--image=lax', '-n', HOME)).rejects.toThrow('violates PodSecurity');
      [outsider, ...apps] = await Promise.all([
        App.withoutRollout(rig, OPTIONS),
        App.withoutRollout(rig, OPTIONS),
        App.withoutRollout(rig, OPTIONS),
      ]);
      const values = [
        `namespaces={${apps.map(({ namespace }) => namespace)}}`,
        'dashboard.enabled=true,dashboard.publicUrl=https://rollouts.test,monitoring.grafanaDashboard=true',
        'controller.args={--logformat=text,--rollout-threads=30}',
      ];
      await release('install', 'serin', deployed('chart'), ...values.flatMap((value) => ['--set', value]));
      await waitFor('two controllers and a dashboard', async () => (await pods()).length === 3);
    });

    test("for a list of namespaces runs those, with the pod's args and no cluster-wide right", async () => {
      // Where owner references are enforced, the API server refuses an owner of a new kind for up to 30 s.
      const owner = {
        apiVersion: ROLLOUT.apiVersion,
        kind: ROLLOUT.kind,
        name: 'web',
        uid: '1',
        blockOwnerDeletion: true,
      };
      const owned = rig.sandbox.write('owned.json', replicaSetOf('owned', { ownerReferences: [owner] }));
      const asSerin = [`--as=${ACCOUNT}`, `--namespace=${apps[0]?.namespace}`];
      await waitFor(
        'a Rollout to be taken as an owner',
        () => rig.kubectl('create', '-f', owned, '--dry-run=server', ...asSerin),
        { intervalMs: 1000 },
      );

      const { spec } = await rig.cluster.get<any>({ kind: DEPLOYMENT, namespace: HOME, name: 'serin' });
      const { args, livenessProbe, readinessProbe } = spec.template.spec.containers[0];
      serin = rig.startController({
        args: [...args, '--leader-elect', '--metricsPort=0', '--healthzPort=0', '--listen-address=127.0.0.1'],
      });
      for (const { httpGet } of [livenessProbe, readinessProbe])
        await serin.until(
          httpGet.path,
          async () => (await fetch(`http://${addressOf(serin, '--healthzPort')}${httpGet.path}`)).ok,
        );

      for (const app of [outsider, ...apps]) await waitFor('the CRDs', () => app.createRollout().then(() => true));
      for (const app of apps) await app.restsOn('v1');
      for (const app of apps) await app.update('v2');
      for (const app of apps) await app.pausesAt(50);
      expect((await outsider.rollout()).status.observedGeneration).toBeUndefined();
      expect(await may(ACCOUNT, 'list', 'rollouts', '--all-namespaces')).toBe(false);
      expect(serin.logs()).toContain('msg="these flags have no effect in Serin" flags=--rollout-threads\n');
      expect(serin.logs()).not.toMatch(/level=error|forbidden/);
    });

    test('serves metrics on which Prometheus runs every panel and alert', async () => {
      const rules = [deployed('chart/files/alerts.yaml')];
      const prometheus = await Prometheus.start(rig.sandbox, {
        scrape: { serin: addressOf(serin, '--metricsPort') },
        rules,
      });
      const alerts = async () =>
        (await prometheus.query('ALERTS')).map(({ labels }) => `${labels.alertname} ${labels.namespace}`).join();
      const [app] = apps as [App];
      await app.abort();
      await waitFor(alerts, async () => (await alerts()) === `RolloutAborted ${app.namespace}`);
      for (const { expr } of ALERTS) await prometheus.query(expr);
      for (const query of PANEL_QUERIES.filter((each) => !/analysis_run|experiment/.test(each)))
        await waitFor(query, async () => (await prometheus.query(query)).length > 0);

      await rig.cluster.delete(app.ref);
      await waitFor(
        'its series to end',
        async () => (await prometheus.query(`{namespace="${app.namespace}"}`)).length === 0,
      );
    });

    test("extends Kubernetes' view, edit and admin roles", async () => {
      const here = `--namespace=${outsider.namespace}`;
      const roles = ['view', 'edit', 'admin'];
      for (const role of roles)
        await rig.kubectl('create', 'rolebinding', role, `--clusterrole=${role}`, `--user=${role}`, here);
      const who = (...what) => Promise.all(roles.map((role) => may(role, ...what, here)));
      expect(await who('list', 'rollouts')).toEqual([true, true, true]);
      expect(await who('patch', 'rollouts', '--subresource=status')).toEqual([false, true, true]);
    });

    test('and uninstalling deletes no Rollout', async () => {
      expect(await serin.stop()).toEqual({ code: 0, signal: null });
      await release('uninstall', 'serin');
      await waitFor('the pods to go', async () => (await pods()).length === 0);
      expect((await rig.cluster.list(ROLLOUT)).items).toHaveLength(2);
    });

    test.for([
      ['4', () => binary('helm')],
      ['3', helm3],
    ] as const)(
      'by Helm %s takes a digest, constraints, a priority class and NetworkPolicies',
      async ([major, program]) => {
        const name = `helm-${major}`;
        const digest = `sha256:${major.repeat(64)}`;
        const zones = { topologyKey: 'topology.kubernetes.io/zone', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' };
        const peers = (namespace) => [
          { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } } },
        ];
        const prometheus = { to: peers('monitoring'), ports: [{ protocol: 'TCP', port: 9090 }] };
        const values = rig.sandbox.write(`${name}.json`, {
          crds: false,
          image: { repository: 'registry.test/serin', digest },
          priorityClassName: name,
          controller: { topologySpreadConstraints: [zones] },
          dashboard: { enabled: true, publicUrl: 'https://rollouts.test' },
          networkPolicy: {
            enabled: true,
            apiServer: { to: [{ ipBlock: { cidr: '192.0.2.1/32' } }] },
            metricsFrom: peers('monitoring'),
            dashboardFrom: peers('ingress'),
            controllerEgress: [prometheus],
          },
        });
        const run = async (...args) =>
          promisify(execFile)(await program(), [...args, `--namespace=${HOME}`, `--kubeconfig=${rig.kubeconfig}`]);
        await rig.kubectl('create', 'priorityclass', name, '--value=1000');
        await run('install', name, deployed('chart'), '--values', values);
        await waitFor('two controllers and a dashboard', async () => (await pods()).length === 3);

        for (const { spec } of await pods())
          expect(spec).toMatchObject({ priority: 1000, containers: [{ image: `registry.test/serin@${digest}` }] });
        const selected = async ({ matchLabels }) => {
          const selector = Object.entries(matchLabels).map((pair) => pair.join('='));
          return JSON.parse(await rig.kubectl('get', 'pods', '-n', HOME, `--selector=${selector}`, '-o=json')).items;
        };
        const { items } = JSON.parse(await rig.kubectl('get', 'networkpolicies', '-n', HOME, '-o=json'));
        const [controller, dashboard] = items.map(({ spec }) => spec);
        expect(controller).toMatchObject({ ingress: [{ from: peers('monitoring') }], egress: [{}, {}, prometheus] });
        expect(dashboard).toMatchObject({ ingress: [{ from: peers('ingress') }], egress: [{}, {}] });
        expect(await selected(dashboard.podSelector)).toMatchObject([
          { spec: { containers: [{ name: 'dashboard' }] } },
        ]);
        const spread = { spec: { topologySpreadConstraints: [{ ...zones, labelSelector: controller.podSelector }] } };
        expect(await selected(controller.podSelector)).toMatchObject([spread, spread]);

        await run('uninstall', name);
        await waitFor('the pods to go', async () => (await pods()).length === 0);
      },
    );

    test('by Kustomize names an image, and by one file grants another namespace', async () => {
      const overlay = rig.sandbox.path('overlay');
      mkdirSync(overlay);
      const images = [{ name: 'serin', newName: 'registry.test/serin', newTag: '1' }];
      rig.sandbox.write('overlay/kustomization.yaml', {
        resources: [relative(overlay, deployed('namespaced'))],
        images,
      });
      await rig.kubectl('apply', '-k', overlay);
      await waitFor('two controllers', async () => (await pods()).length === 2);
      expect(JSON.stringify(await pods())).toContain('"image":"registry.test/serin:1"');

      const there = `--namespace=${outsider.namespace}`;
      expect(await may(ACCOUNT, 'patch', 'rollouts', there)).toBe(false);
      await rig.kubectl('apply', '-f', deployed('grant/install.yaml'), there);
      await waitFor('the right', () => may(ACCOUNT, 'patch', 'rollouts', there));
    });

    test('cluster-wide grants every namespace, but no list of Secrets', async () => {
      await rig.kubectl('apply', '-k', deployed('cluster'));
      await waitFor('the right', () => may(ACCOUNT, 'list', 'rollouts', '--all-namespaces'));
      expect(await may(ACCOUNT, 'list', 'secrets', `--namespace=${HOME}`)).toBe(false);
    });
  },
);
