// The embedded cluster and the simulation run on a model of the admission policies, so that must answer as they do.
import { beforeAll, expect, test } from 'vitest';
import { DEPLOYMENT } from '../../src/api/kinds.ts';
import {
  CANARY,
  DEPLOYMENT_REVISION,
  DEPLOYMENT_DESIRED_REPLICAS as DESIRED,
  RECORDED_REVISION,
  RELEASED_BY,
  STABLE,
} from '../../src/api/labels.ts';
import { deniesReplicaSet, deniesStatus } from '../../src/cluster/embedded/policies.ts';
import { HELD } from '../../src/workloads/marks.ts';
import type { Api } from '../rig/api.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { DEPLOYMENT_CONTROLLER } from '../rig/installation.ts';
import { deniesUpdate, isDenied, replicaSetOf } from './helpers/admission.ts';
import { deploymentOf } from './helpers/in-place-objects.ts';

const MARKS = [{}, { [CANARY]: '10% 1m' }, { [CANARY]: '' }, { [RELEASED_BY]: 'web' }];
const REVISIONS = [{}, { [DEPLOYMENT_REVISION]: '1' }, { [DEPLOYMENT_REVISION]: '2' }];
const LABELS = [{}, { [RECORDED_REVISION]: '1' }].flatMap((recorded) =>
  [{}, { [STABLE]: 'scalable' }, { [STABLE]: 'true' }, { [STABLE]: '' }].map((stable) => ({ ...recorded, ...stable })),
);
const DESIRES = [{}, { [DESIRED]: '0' }, { [DESIRED]: '4' }, { [DESIRED]: '6' }];
const AVAILABLE = { type: 'Available', status: 'True' };
const STATUSES = [
  {},
  { replicas: 4, conditions: [AVAILABLE] },
  { replicas: 4, conditions: [AVAILABLE, { type: HELD, status: 'True' }] },
  { conditions: [{ type: HELD, status: 'False' }] },
];
const STATUS_CHANGES = [{}, { replicas: 5 }, { observedGeneration: 1 }, { conditions: [AVAILABLE] }];

interface Case {
  write: Parameters<typeof isDenied> extends [Api, ...infer Rest] ? Rest : never;
  model: boolean;
}

describeOnRig('the admission policies', { routerCrds: false, workloads: false }, (rig) => {
  const cases: Case[] = [];
  const add = (model: boolean, ...write: Case['write']) => cases.push({ write, model });

  async function addReplicaSets(namespace: string) {
    const all = `${namespace}/replicasets`;
    for (const annotations of MARKS.flatMap((marks) => REVISIONS.map((revision) => ({ ...marks, ...revision })))) {
      const created: any = replicaSetOf('new', { annotations });
      add(deniesReplicaSet(undefined, created), 'POST', all, created);
    }
    const stored = LABELS.flatMap((labels) => DESIRES.map((annotations) => ({ labels, annotations })));
    for (const [index, metadata] of stored.entries()) {
      const before: any = replicaSetOf(`old-${index}`, metadata, 4);
      const path = `${all}/${before.metadata.name}`;
      await rig.cluster.apply(namespace, before);
      add(deniesReplicaSet(before, undefined), 'DELETE', path);
      add(false, 'DELETE', path, {
        apiVersion: 'v1',
        kind: 'DeleteOptions',
        propagationPolicy: 'Background',
        dryRun: ['All'],
      });
      for (const marks of MARKS.slice(0, 2))
        for (const revision of REVISIONS.slice(0, 2)) {
          const annotations = { ...metadata.annotations, ...marks, ...revision };
          const after: any = replicaSetOf(before.metadata.name, { ...metadata, annotations }, 4);
          add(deniesReplicaSet(before, after), 'PUT', path, after);
        }
      for (const replicas of [0, 4, 6])
        for (const annotations of DESIRES) {
          const after: any = replicaSetOf(before.metadata.name, { ...metadata, annotations }, replicas);
          add(deniesReplicaSet(before, after), 'PUT', path, after);
        }
    }
  }

  async function addStatuses(namespace: string) {
    for (const [index, status] of STATUSES.entries()) {
      const name = `web-${index}`;
      await rig.cluster.apply(namespace, deploymentOf('v1', undefined, {}, name));
      const before: any = await rig.cluster.patch({ kind: DEPLOYMENT, namespace, name }, { status }, 'status');
      for (const change of STATUS_CHANGES)
        for (const annotations of REVISIONS) {
          const metadata = { ...before.metadata, annotations };
          const after = { ...before, metadata, status: { ...before.status, ...change } };
          add(deniesStatus(before, after), 'PUT', `${namespace}/deployments/${name}/status`, after);
        }
    }
  }

  beforeAll(async () => {
    const namespace = await rig.namespace();
    await addReplicaSets(namespace);
    await addStatuses(namespace);
    const cluster = await rig.clusterAs(DEPLOYMENT_CONTROLLER);
    await waitFor('the policies to be loaded', () => deniesUpdate(cluster, namespace));
  });

  async function answersTo(user: string): Promise<boolean[]> {
    const cluster = await rig.clusterAs(user);
    const answers: boolean[] = [];
    for (const { write } of cases) answers.push(await isDenied(cluster, ...write));
    return answers;
  }

  test.for([DEPLOYMENT_CONTROLLER, 'system:kube-controller-manager'])(
    'answer %s as their model does',
    async (user, { annotate }) => {
      const answers = await answersTo(user);
      await annotate(`${answers.filter(Boolean).length} of ${cases.length} writes denied`);
      expect(cases.filter(({ model }, index) => model !== answers[index])).toEqual([]);
      expect(new Set(answers)).toEqual(new Set([true, false]));
    },
  );

  test('deny those writes to nobody else', async () => {
    const answers = await answersTo('someone');
    expect(cases.filter((_, index) => answers[index])).toEqual([]);
  });
});
