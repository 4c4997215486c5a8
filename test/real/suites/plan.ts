import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { stepLines } from '../../plan/fixtures.ts';
import type { Rig } from '../../rig/index.ts';
import { SERIN } from '../../suite/program.ts';
import { beginUpdate, expectPlanToHold, QUICK } from '../helpers/plans.ts';

const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'reader' } };
const rules = [
  { apiGroups: ['*'], resources: ['rollouts', 'services', 'httproutes'], verbs: ['get'] },
  { apiGroups: ['apps'], resources: ['replicasets'], verbs: ['list'] },
];
const READER = [
  { ...rbac, kind: 'Role', rules },
  {
    ...rbac,
    kind: 'RoleBinding',
    roleRef: { kind: 'Role', name: 'reader' },
    subjects: [{ kind: 'User', name: 'reader' }],
  },
];

export function testPlans(rig: Rig): void {
  for (const [name, rollout] of Object.entries(QUICK)) {
    test.concurrent(`has the pod counts of the real update: ${name}`, () => expectPlanToHold(rig, rollout));
  }

  test.concurrent('--live plans the remaining steps, for a user who may only read', async () => {
    const { namespace, plan, history, until } = await beginUpdate(rig, QUICK['Gateway API, dynamic']);
    await until('the pause', (status) => status.phase === 'Paused');
    history.stop();
    await rig.cluster.apply(namespace, ...READER);
    const flags = ['--live', 'web', '-n', namespace, '--kubeconfig', rig.kubeconfig, '--as', 'reader', '-o', 'json'];
    const { stdout } = await promisify(execFile)(process.execPath, [...SERIN, 'plan', ...flags]);

    const [live] = JSON.parse(stdout).rollouts;
    expect(live).toMatchObject({
      outcome: 'promoted',
      live: { state: 'updating', start: { canary: 1, stable: 4, weight: 5 } },
      steps: plan.steps.slice(1).map(({ index, abortSeconds }) => ({ index, abortSeconds })),
    });
    expect(stepLines(live)).toEqual(stepLines(plan).slice(1));
  });

  test.concurrent('--live takes a Deployment', async () => {
    const { namespace, plan, history, until } = await beginUpdate(rig, QUICK['in place, by an annotation']);
    await until('the manual step', (status) => status.phase === 'Paused' && status.currentStepIndex === 3);
    history.stop();
    const flags = ['--live', 'deployment/web', '-n', namespace, '--kubeconfig', rig.kubeconfig, '-o', 'json'];
    const { stdout } = await promisify(execFile)(process.execPath, [...SERIN, 'plan', ...flags]);

    const [live] = JSON.parse(stdout).rollouts;
    expect(live).toMatchObject({ outcome: 'promoted', deployment: 'web', end: { canary: 4, stable: 0 } });
    expect(stepLines(live)).toEqual(stepLines(plan).slice(3));
  });
}
