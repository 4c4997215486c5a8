// The embedded cluster runs on a model of the policies for StatefulSets and DaemonSets, so that must answer as they do.
import { beforeAll, expect, test } from 'vitest';
import { POD, STATEFUL_SET } from '../../src/api/kinds.ts';
import { CANARY, KEEP, RELEASED_BY } from '../../src/api/labels.ts';
import { deniesCurrentRevision, deniesDeletion, deniesRevision } from '../../src/cluster/embedded/policies.ts';
import type { Api } from '../rig/api.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { isDenied } from './helpers/admission.ts';
import { deploymentOf } from './helpers/in-place-objects.ts';

const CONTROLLERS = [
  'system:serviceaccount:kube-system:statefulset-controller',
  'system:serviceaccount:kube-system:daemon-set-controller',
  'system:kube-controller-manager',
];
const MARKS = [
  {},
  { [CANARY]: '10% 1m' },
  { [CANARY]: '' },
  { [RELEASED_BY]: 'web' },
  { [CANARY]: '10% 1m', [RELEASED_BY]: 'web' },
];
const LABELS = [{}, { [KEEP]: 'true' }, { [KEEP]: '' }];
const CURRENT_REVISIONS = [undefined, 'web-a', 'web-b'];
const COLLECTED = { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: 'Background', dryRun: ['All'] };
const disruption = (status: string) => ({ phase: 'Running', conditions: [{ type: 'DisruptionTarget', status }] });
const { selector, template } = deploymentOf('v1').spec;

interface Case {
  write: Parameters<typeof isDenied> extends [Api, ...infer Rest] ? Rest : never;
  denied: boolean;
}

const revisionOf = (name: string, metadata: object, revision: number): any => ({
  apiVersion: 'apps/v1',
  kind: 'ControllerRevision',
  metadata: { name, ...metadata },
  data: {},
  revision,
});

describeOnRig('the admission policies', { routerCrds: false, workloads: false }, (rig) => {
  const cases: Case[] = [];
  const add = (denied: boolean, ...write: Case['write']) => cases.push({ write, denied });

  async function createPod(namespace: string, metadata: object, status: object) {
    const name = `pod-${cases.length}`;
    await rig.cluster.apply(namespace, {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name, ...metadata },
      spec: template.spec,
    });
    const ref = { kind: POD, namespace, name };
    return { ref, path: `${namespace}/pods/${name}`, pod: await rig.cluster.patch(ref, { status }, 'status') };
  }

  async function addPods(namespace: string) {
    for (const labels of LABELS) {
      for (const status of [{ phase: 'Pending' }, { phase: 'Running' }, disruption('False')]) {
        const { path, pod } = await createPod(namespace, { labels }, status);
        add(deniesDeletion(pod), 'DELETE', path);
        add(false, 'DELETE', path, COLLECTED);
      }
      // The embedded cluster has no pod that has ended or whose node is being cleared, so the model leaves these out.
      for (const status of [{ phase: 'Failed' }, { phase: 'Succeeded' }, disruption('True')])
        add(false, 'DELETE', (await createPod(namespace, { labels }, status)).path);
      const { ref, path } = await createPod(
        namespace,
        { labels, finalizers: ['example.com/stopping'] },
        { phase: 'Running' },
      );
      await rig.cluster.delete(ref);
      add(deniesDeletion((await rig.cluster.get(ref)) as any), 'DELETE', path);
    }
  }

  async function addRevisions(namespace: string) {
    const all = `${namespace}/controllerrevisions`;
    for (const annotations of MARKS) {
      for (const number of [1, 2]) {
        const created = revisionOf('new', { annotations }, number);
        add(deniesRevision(created), 'POST', all, created);
      }
      for (const labels of LABELS) {
        const name = `old-${cases.length}`;
        const stored = revisionOf(name, { namespace, labels, annotations }, 2);
        const { metadata } = await rig.cluster.request('POST', `/apis/apps/v1/namespaces/${all}`, stored);
        add(deniesDeletion(stored), 'DELETE', `${all}/${name}`);
        add(false, 'DELETE', `${all}/${name}`, COLLECTED);
        // Kubernetes renumbers a revision whose template has come back.
        add(false, 'PUT', `${all}/${name}`, revisionOf(name, metadata, 3));
      }
    }
  }

  async function addStatuses(namespace: string) {
    for (const annotations of MARKS)
      for (const currentRevision of CURRENT_REVISIONS) {
        const name = `web-${cases.length}`;
        const { apiVersion, kind } = STATEFUL_SET;
        await rig.cluster.apply(namespace, {
          apiVersion,
          kind,
          metadata: { name, annotations },
          spec: { selector, template },
        });
        const before: any = await rig.cluster.patch(
          { kind: STATEFUL_SET, namespace, name },
          { status: { currentRevision } },
          'status',
        );
        for (const next of CURRENT_REVISIONS) {
          const status = { replicas: 1, currentRevision: next };
          add(deniesCurrentRevision(before, status), 'PUT', `${namespace}/statefulsets/${name}/status`, {
            ...before,
            status,
          });
        }
      }
  }

  async function answersTo(user: string, some = cases): Promise<boolean[]> {
    const cluster = await rig.clusterAs(user);
    const answers: boolean[] = [];
    for (const { write } of some) answers.push(await isDenied(cluster, ...write));
    return answers;
  }

  beforeAll(async () => {
    const namespace = await rig.namespace();
    await addPods(namespace);
    await addRevisions(namespace);
    await addStatuses(namespace);
    const denied = cases.filter((each) => each.denied);
    const oneForEach = [...denied.slice(0, 1), ...denied.slice(-1)];
    await waitFor('both policies to be loaded', async () =>
      (await answersTo('system:kube-controller-manager', oneForEach)).every(Boolean),
    );
  });

  test.for(CONTROLLERS)('answer %s as their model does', async (user, { annotate }) => {
    const answers = await answersTo(user);
    await annotate(`${answers.filter(Boolean).length} of ${cases.length} writes denied`);
    expect(cases.filter(({ denied }, index) => denied !== answers[index])).toEqual([]);
    expect(new Set(answers)).toEqual(new Set([true, false]));
  });

  test.for(['someone', 'system:serviceaccount:kube-system:generic-garbage-collector'])(
    'deny %s nothing',
    async (user) => {
      const answers = await answersTo(user);
      expect(cases.filter((_, index) => answers[index])).toEqual([]);
    },
  );
});
