// Argo Rollouts' real controller and Serin take turns on one cluster: Argo, Serin, Argo, Serin. Each test is a turn or a part
// of one, and builds on those before it.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { crds } from '../../src/api/crds.ts';
import { leaseRef } from '../../src/runtime/leader/lease.ts';
import { serin } from '../cli/in-process.ts';
import { PEER_MANAGER, startArgo } from '../peer/argo.ts';
import { whyNoIsolation } from '../peer/isolation.ts';
import { STATES, STRATEGIES, Subject } from '../peer/subject.ts';
import { type Child, describeOnRig, type Rig, waitFor } from '../rig/index.ts';
import { grantRights, HOME } from '../rig/installation.ts';

const { SERIN_PEER_CONTROLLER: CONTROLLER, SERIN_PEER_CHECKOUT: CHECKOUT } = process.env;

/** Waits for all, so that one failure hides no other. */
async function each(subjects: Subject[], act: (subject: Subject) => Promise<unknown>) {
  expect(subjects).toHaveLength(STRATEGIES.length * STATES.length);
  const failures = await Promise.all(
    subjects.map((subject) =>
      act(subject).then(
        () => [],
        ({ message, actual, expected }) => [{ subject: String(subject), message, actual, expected }],
      ),
    ),
  );
  for (const { subject, message, actual, expected } of failures.flat()) {
    if (expected) expect.soft(actual, subject).toEqual(expected);
    expect.soft(message, subject).toBeUndefined();
  }
}

function suite(rig: Rig) {
  let leader: Child;
  let standby: Child;
  let begunByArgo: Subject[] = [];
  let begunBySerin: Subject[] = [];

  const holder = async () => (await rig.cluster.get<any>(leaseRef(HOME)))?.spec.holderIdentity;
  const subjects = () =>
    Promise.all(STRATEGIES.flatMap((strategy) => STATES.map((state) => Subject.create(rig, strategy, state))));
  const serinsWrites = () => rig.writes().filter(({ resource }) => resource !== 'leases');

  async function serinStandsBy() {
    standby = rig.startController({ settleSeconds: 1, args: ['--leader-elect'] });
    await standby.until('it stands by', () => standby.logs().includes('standing by'));
  }

  async function swap() {
    const last = await holder();
    await leader.stop();
    leader = standby;
    await leader.until('it leads', async () => ![last, ''].includes(await holder()));
  }

  /** The API server records who has set each field. */
  async function touchedByArgo({ app }: Subject) {
    const kinds = 'rollouts,replicasets,services,ingresses,analysisruns';
    const managers = await rig.kubectl('get', kinds, `-n=${app.namespace}`, '-o=jsonpath={..managedFields[*].manager}');
    return managers.includes(PEER_MANAGER);
  }

  test('Argo Rollouts takes Rollouts to each state, under its own CRDs', async () => {
    await rig.kubectl('apply', '--server-side', `--kustomize=${join(CHECKOUT as string, 'manifests/crds')}`);
    await rig.kubectl('wait', '--for=condition=Established', 'crd', '--all');
    leader = await startArgo(rig, CONTROLLER as string);
    await waitFor('a leader', holder);
    begunByArgo = await subjects();
    await each(begunByArgo, (subject) => subject.stage());
  }, 400_000);

  test('serin migrate --check changes nothing, and finds that nothing would move', async () => {
    await grantRights(rig.cluster);
    const kubeconfig = `--kubeconfig=${rig.controlPlane.kubeconfig('serin')}`;
    // In each pass over a routed abort, Argo Rollouts points the canary Service at the aborted pods for a moment.
    await vi.waitFor(
      async () => {
        const { code, stdout, stderr } = await serin(['migrate', '--check', '-o', 'json', kubeconfig]);
        expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
        const { rollouts, others } = JSON.parse(stdout);
        expect(rollouts).toHaveLength(begunByArgo.length);
        expect([...others, ...rollouts.filter(({ outcome }) => outcome !== 'keeps')]).toEqual([]);
        for (const { before, after } of rollouts) expect(after).toEqual(before);
      },
      { timeout: 120_000, interval: 1000 },
    );
    expect(rig.writes()).toEqual([]);
  });

  test("Argo Rollouts goes on under Serin's CRDs, and Serin writes nothing while it leads", async () => {
    const list = { apiVersion: 'v1', kind: 'List', items: crds() };
    await rig.kubectl('apply', `--filename=${rig.sandbox.write('crds.json', list)}`);
    await serinStandsBy();
    await each(begunByArgo, (subject) => subject.isKept());
    expect(serinsWrites()).toEqual([]);
  });

  test('Serin keeps what Argo Rollouts began', async () => {
    await swap();
    await each(begunByArgo, (subject) => subject.isKept());
    expect(serinsWrites()).not.toEqual([]);
  });

  test('Serin takes more Rollouts to each state, and Argo Rollouts writes nothing while it leads', async () => {
    standby = await startArgo(rig, CONTROLLER as string);
    await standby.until('it stands by', () => standby.logs().includes('New leader elected'));
    begunBySerin = await subjects();
    await each(begunBySerin, (subject) => subject.stage());
    await each(begunBySerin, async (subject) => expect(await touchedByArgo(subject)).toBe(false));
  }, 400_000);

  test('Argo Rollouts keeps what either began', async () => {
    await swap();
    await Promise.all([begunByArgo, begunBySerin].map((some) => each(some, (subject) => subject.isKept())));
    await each(begunBySerin, async (subject) => expect(await touchedByArgo(subject)).toBe(true));
  });

  test("Argo Rollouts finishes Serin's updates, and begins the next over Serin's records", async () => {
    await each(begunBySerin, (subject) => subject.finish());
    await each(begunBySerin, (subject) => subject.stage());
  }, 400_000);

  test('Serin returns, keeps them all, and finishes every update', async () => {
    await serinStandsBy();
    await swap();
    await Promise.all([begunByArgo, begunBySerin].map((some) => each(some, (subject) => subject.isKept())));
    await Promise.all([begunByArgo, begunBySerin].map((some) => each(some, (subject) => subject.finish())));
  }, 400_000);
}

// The controller is another project's, so CI may skip this too.
if (CONTROLLER && CHECKOUT) {
  describeOnRig('a swap with Argo Rollouts', { installed: false, unavailable: whyNoIsolation() }, suite);
} else {
  test('a swap with Argo Rollouts', ({ skip }) => {
    const reason = 'Set SERIN_PEER_CONTROLLER to the path of its controller, and SERIN_PEER_CHECKOUT to its source.';
    // The default reporter shows no reason for a skip.
    process.stderr.write(`Skipping the swap with Argo Rollouts: ${reason}\n`);
    skip(reason);
  });
}
