// Installing the policies for some namespaces, and uninstalling Serin from under Deployments that it releases.
import { mkdirSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { helm } from '../deploy/manifests.ts';
import { whyMissing } from '../rig/binaries.ts';
import { describeOnRig, waitFor } from '../rig/index.ts';
import { DEPLOYMENT_CONTROLLER, deployed, HOME } from '../rig/installation.ts';
import { deniesUpdate } from './helpers/admission.ts';
import { Deployed } from './helpers/deployed.ts';
import { HALF, rolloutOf } from './helpers/in-place-objects.ts';

describeOnRig('the policies', { installed: false, routerCrds: false, unavailable: whyMissing(['helm']) }, (rig) => {
  const release = (...args: string[]) => helm(...args, '--namespace', HOME, '--kubeconfig', rig.kubeconfig);
  const denies = async (user: string, namespace: string) => deniesUpdate(await rig.clusterAs(user), namespace);
  const untilHeld = (isHeld: boolean, namespace: string, user = DEPLOYMENT_CONTROLLER) =>
    waitFor(`an update to be ${isHeld ? 'held' : 'free'}`, async () => (await denies(user, namespace)) === isHeld);

  test('of the chart hold only its namespaces, and only its users', async () => {
    const [inside, outside] = [await rig.namespace(), await rig.namespace()];
    await release(
      'install',
      'serin',
      deployed('chart'),
      `--set=namespaces={${inside}},admissionPolicies.users={custom}`,
    );
    await untilHeld(true, inside, 'custom');
    expect(await denies('custom', outside)).toBe(false);
    expect(await denies(DEPLOYMENT_CONTROLLER, inside)).toBe(false);
    await release('uninstall', 'serin');
    await untilHeld(false, inside, 'custom');
  });

  test('of deploy/policies hold only the namespaces in the overlay of docs/reference/install.md', async () => {
    const manual = readFileSync(deployed('../docs/reference/install.md'), 'utf8');
    const example = manual.split('```').find((block) => block.startsWith('yaml') && block.includes('deploy/policies'));
    const overlay = rig.sandbox.path('overlay');
    mkdirSync(overlay);
    const resources = [relative(overlay, deployed('policies'))];
    rig.sandbox.write('overlay/kustomization.yaml', { ...parse(example?.replace('yaml', '') ?? ''), resources });
    await rig.kubectl('create', 'namespace', 'shop');
    await rig.kubectl('apply', '-k', overlay);
    await untilHeld(true, 'shop');
    expect(await denies(DEPLOYMENT_CONTROLLER, 'default')).toBe(false);
    await rig.kubectl('delete', '-k', overlay);
    await untilHeld(false, 'shop');
  });

  test('go with helm uninstall, which replaces no pod, nor does deleting the CRDs, and Kubernetes takes over', async () => {
    await release('install', 'serin', deployed('chart'));
    await untilHeld(true, 'default');
    const serin = rig.startController();
    const webs = await Promise.all([Deployed.plain(rig), Deployed.plain(rig), Deployed.plain(rig)]);
    const [first, second, written] = webs;
    await Promise.all([first.annotate(HALF), second.annotate(HALF)]);
    await written.apply(rolloutOf());
    // The pods that must stay are then those of a ReplicaSet that Serin made.
    for (const web of webs) {
      await web.isAdopted();
      await web.setImage('v2');
      await web.runsTheSteps('v2');
    }
    const podsOf = (some: Deployed[]) => Promise.all(some.map((web) => web.podUids()));
    const pods = await podsOf(webs);

    await serin.stop();
    await release('uninstall', 'serin');
    await untilHeld(false, 'default');
    await first.stays(3000, async () => expect(await podsOf(webs)).toEqual(pods));
    await first.setImage('v3');
    await first.restsOn('v3');

    await rig.kubectl('delete', '-f', deployed('chart/files/crds.yaml'), '--timeout=30s');
    await first.stays(5000, async () => expect(await podsOf([second, written])).toEqual(pods.slice(1)));
    for (const web of [second, written]) {
      await web.setImage('v3');
      await web.restsOn('v3');
    }
  });
});
