// Who owns the fields of Services and routes, as `kubectl apply --server-side` and Argo CD see it.

import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { expect, test, vi } from 'vitest';
import { ROLLOUT, SERVICE } from '../../../src/api/kinds.ts';
import { HTTP_PROXY } from '../../../src/routers/built-in/contour.ts';
import { answerForContour } from '../../rig/contour.ts';
import { kindOf, type Rig, waitFor } from '../../rig/index.ts';
import { BY_SUBSET, type RouterName } from '../../simulation/case.ts';
import { routerObjects } from '../../simulation/router-objects.ts';
import { FULL } from '../../suite/full.ts';
import { App } from '../helpers/app.ts';

export const APPLIED_KINDS = [
  'HTTPRoute',
  ...(FULL ? ['VirtualService', 'DestinationRule', 'TraefikService', 'ApisixRoute', 'Route'] : []),
  ...(FULL ? ['HTTPProxy', 'ServiceSplitter', 'ServiceResolver'] : []),
];
const ROUTERS: RouterName[] = FULL
  ? ['gateway', 'alb', 'istio-hosts', 'istio-subsets', 'traefik', 'apisix', 'openshift', 'contour', 'consul']
  : ['gateway', 'alb'];
const SHAPE = { replicas: 1, weights: [50], canary: { scaleDownDelaySeconds: 0, abortScaleDownDelaySeconds: 1 } };
const ACTION = 'alb.ingress.kubernetes.io/actions.web';

/** The manifest with the live value at each path that the docs give for its kind, as Flux applies it. */
function withIgnoredPaths(manifest, live) {
  const rows = readFileSync('docs/tasks/argo-cd-and-flux.md', 'utf8')
    .split('\n')
    .map((line) => line.split('|'));
  const [, , paths] = rows.find(([, kinds]) => kinds?.trim().split(', ').includes(manifest.kind)) as string[];
  const applied = structuredClone(manifest);
  for (const [, pointer] of paths.matchAll(/`\/(.+?)`/g)) {
    const keys = pointer.split('/').map((key) => key.replace('~1', '/'));
    const last = keys.pop() as string;
    const [to, from] = [applied, live].map((object) => keys.reduce((part, key) => part?.[key], object));
    if (to?.[last] !== undefined) to[last] = from[last];
  }
  return applied;
}

export function testServerSideApply(rig: Rig) {
  /** An application whose route has other weights in Git than Serin gives it at rest. */
  async function inGit(router: RouterName, manager = 'kubectl') {
    const app = await App.unapplied(rig, SHAPE);
    const written = JSON.stringify(routerObjects(router, { stable: 'stable', canary: 'canary' }, 100));
    const [trafficRouting, ...manifests] = JSON.parse(
      written.replaceAll('"shop"', `"${app.namespace}"`).replaceAll('"weight":0', '"weight":7'),
    );
    const routes = manifests.map(({ object }) => object);
    const [stable, canary, rollout] = app.manifests('v1');
    Object.assign(rollout.spec.strategy.canary, { trafficRouting });
    if (router === 'alb') {
      const targetGroups = [{ serviceName: 'stable', servicePort: '80', weight: 1 }];
      routes[0].metadata.annotations = {
        [ACTION]: JSON.stringify({ type: 'forward', forwardConfig: { targetGroups } }),
      };
    }
    const bySubset = BY_SUBSET.includes(router);
    if (bySubset) Object.assign(rollout.spec.strategy.canary, { stableService: undefined, canaryService: undefined });
    const shared = [...(bySubset ? [] : [stable, canary]), ...routes];
    const apply = (items: object[], ...flags: string[]) => {
      const file = rig.sandbox.write(`${app.namespace}.json`, { apiVersion: 'v1', kind: 'List', items });
      return rig.kubectl(
        'apply',
        '--server-side',
        `--field-manager=${manager}`,
        `-n=${app.namespace}`,
        '-f',
        file,
        ...flags,
      );
    };
    const live = (object): Promise<any> =>
      rig.cluster.get({ kind: kindOf(object), namespace: app.namespace, name: object.metadata.name });
    const accepts = (object) =>
      apply([object], '--dry-run=server').then(
        () => true,
        (error) => {
          expect(String(error)).toMatch(/conflict/);
          return false;
        },
      );
    /** Waits until the API server would accept, or refuse, an apply of each. */
    const becomes = async (isAccepted: boolean) => {
      for (const object of shared) {
        const what = `an apply of ${object.kind} to be ${isAccepted ? 'accepted' : 'refused'}`;
        await waitFor(what, async () => (await accepts(object)) === isAccepted, { intervalMs: 500 });
      }
    };
    if (router === 'contour') playContour(app);
    await apply([...shared, rollout]);
    await app.restsOn('v1');
    return { app, shared, rollout, apply, live, becomes };
  }

  function playContour({ namespace }: App) {
    const timer = setInterval(async () => {
      const proxy = await rig.cluster.get({ kind: HTTP_PROXY, namespace, name: 'web' }).catch(() => undefined);
      if (proxy) await answerForContour(rig.cluster, proxy);
    }, 300);
    rig.onStop(() => clearInterval(timer));
  }

  async function expectSilence({ namespace }: App) {
    const count = () => rig.writes(namespace).length;
    await waitFor('Serin to write nothing for three seconds', async () => {
      const before = count();
      await delay(3000);
      return count() === before;
    });
  }

  test.each(ROUTERS)(
    'behind %s, an apply succeeds at rest and is refused while the canary has pods',
    async (router) => {
      const { app, shared, apply, live, becomes } = await inGit(router);
      const specs = async () => (await Promise.all(shared.map(live))).map(({ spec }) => spec);
      await becomes(true);
      const atRest = await specs();
      await apply(shared);
      await waitFor('the repair', async () => isDeepStrictEqual(await specs(), atRest));
      await becomes(true);

      await app.update('v2');
      await app.pausesAt(50);
      await becomes(false);
      await app.promote();
      await app.restsOn('v2');
      await becomes(true);
      await expectSilence(app);
    },
  );

  test.each(ROUTERS)("behind %s, a forced apply under the docs' ignore rules changes nothing", async (router) => {
    const { app, shared, apply, live } = await inGit(router);
    await app.update('v2');
    await app.pausesAt(50);
    const asApplied = async (object) => {
      const { spec, metadata } = JSON.parse(await apply([object], '--force-conflicts', '--dry-run=server', '-o=json'));
      return [spec, metadata.annotations[ACTION]];
    };
    for (const manifest of shared) {
      const object = await live(manifest);
      const unchanged = [object.spec, object.metadata.annotations[ACTION]];
      expect(await asApplied(manifest)).not.toEqual(unchanged);
      expect(await asApplied(withIgnoredPaths(manifest, object))).toEqual(unchanged);
    }
  });

  test("under Argo CD, Serin goes on owning what it wrote, by Argo Rollouts' name", async () => {
    const { app, shared, live } = await inGit('gateway', 'argocd-controller');
    await expectSilence(app);
    const owners = (await Promise.all(shared.map(live))).map(({ metadata }) =>
      metadata.managedFields.flatMap(({ manager, fieldsV1 }) => {
        const { 'f:selector': selector, 'f:rules': rules } = fieldsV1['f:spec'] ?? {};
        return (selector ?? rules) ? manager : [];
      }),
    );
    expect(owners).toEqual(shared.map(() => ['rollouts-controller']));
  });

  test("an experiment's pods keep an apply out while they are ready, and not before", async () => {
    const { app, rollout, apply, becomes } = await inGit('gateway');
    const templates = [{ name: 'trial', specRef: 'canary' }];
    rollout.spec.strategy.canary.steps = [{ experiment: { templates, scaleDownDelaySeconds: 3600 } }];
    await apply([rollout]);
    rig.kubelet.set(app.namespace, '*', { neverStarts: true });
    await app.update('v2');
    await waitFor('the experiment', async () => (await app.rollout()).status.canary?.currentExperiment);
    await expectSilence(app);
    await becomes(true);

    rig.kubelet.set(app.namespace, '*', {});
    await app.update('v3');
    await becomes(false);
    await app.abort();
    await waitFor('the abort', async () => (await app.rollout()).status.phase === 'Degraded');
    await expectSilence(app);
    await becomes(false);
  });

  test.each(ROUTERS)('behind %s, Serin owns no field once the Rollout has been deleted', async (router) => {
    const { app, shared, live, becomes } = await inGit(router);
    await app.update('v2');
    await app.pausesAt(50);
    await becomes(false);
    await rig.cluster.delete({ kind: ROLLOUT, namespace: app.namespace, name: 'web' });
    const names = shared.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
    const owners = async () => {
      const { items } = JSON.parse(
        await rig.kubectl('get', ...names, `-n=${app.namespace}`, '--show-managed-fields', '-o=json'),
      );
      const entries = items.flatMap(({ metadata }) => metadata.managedFields);
      return entries
        .filter(({ fieldsV1 }) => /f:spec|actions/.test(JSON.stringify(fieldsV1)))
        .map(({ manager }) => manager);
    };
    for (const object of shared)
      await waitFor('its release', async () => !(await live(object)).metadata.annotations?.['serin.dev/traffic']);
    await vi.waitFor(async () => expect(new Set(await owners())).toEqual(new Set(['kubectl'])), {
      timeout: 60_000,
      interval: 1000,
    });
    await becomes(true);
  });

  test('the fields that an earlier release owns are given up too', async () => {
    const { app, shared, live, becomes } = await inGit('gateway');
    await becomes(true);
    const { metadata } = await live(shared[0]);
    const former = { manager: 'serin', operation: 'Update', apiVersion: 'v1', fieldsType: 'FieldsV1' };
    const managedFields = [...metadata.managedFields, { ...former, fieldsV1: { 'f:spec': { 'f:selector': {} } } }];
    const ref = { kind: SERVICE, namespace: app.namespace, name: 'stable' };
    const patched = await rig.cluster.patch<any>(ref, { metadata: { managedFields } });
    expect(patched.metadata.managedFields.map(({ manager }) => manager)).toContain('serin');
    await becomes(true);
  });

  test('a Rollout at rest leaves a shared route owned for one that is updating, and neither keeps writing', async () => {
    const { app, shared, rollout, apply } = await inGit('gateway');
    const renamed = (object) =>
      JSON.parse(
        JSON.stringify(object)
          .replace(/"(stable|canary)"(?!:)/g, '"other-$1"')
          .replaceAll('"app":"web"', '"app":"other"'),
      );
    const [stable, canary, route] = shared;
    const [rule] = renamed(route).spec.rules;
    const rules = [...route.spec.rules, { ...rule, matches: [{ path: { type: 'PathPrefix', value: '/other' } }] }];
    const both = { ...route, spec: { ...route.spec, rules } };
    await apply(
      [renamed(stable), renamed(canary), both, { ...renamed(rollout), metadata: { name: 'other' } }],
      '--force-conflicts',
    );
    const other = () => rig.cluster.get<any>({ kind: ROLLOUT, namespace: app.namespace, name: 'other' });
    await waitFor('the other Rollout', async () => (await other()).status.phase === 'Healthy');

    await app.update('v2');
    await app.pausesAt(50);
    await expectSilence(app);
    await expect(apply([both])).rejects.toThrow(`conflict with "serin-updating:${app.namespace}/web"`);

    await rig.cluster.delete({ kind: ROLLOUT, namespace: app.namespace, name: 'web' });
    await vi.waitFor(() => apply([both]), { timeout: 120_000, interval: 500 });
  });
}
