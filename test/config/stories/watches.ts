import { expect } from 'vitest';
import { COPY } from '../../../src/api/labels.ts';
import { Configured, configMapRef, put, secretRef } from '../configured.ts';
import type { Venue } from '../venue.ts';

export async function onlyWhatIsTracked(venue: Venue): Promise<void> {
  const requests = () => venue.requests().filter(({ resource }) => ['configmaps', 'secrets'].includes(resource));
  const watches = (...expected: string[]) =>
    venue.eventually(() => {
      const open = requests().filter(({ isOpen, namespace }) => isOpen && namespace === venue.namespace);
      expect(open.map(({ resource, name }) => `${resource}/${name}`).sort()).toEqual(expected);
    });
  for (const name of ['app', 'next', 'flags', 'unnamed']) await put(venue, 'ConfigMap', name, name);
  for (const name of ['licence', 'password', 'unnamed']) await put(venue, 'Secret', name, name);

  const overrides = [
    { kind: 'ConfigMap', name: 'flags', mode: 'Live' },
    { kind: 'Secret', name: 'licence', mode: 'Snapshot' },
  ];
  const spec = { strategy: { canary: {} }, config: { configMaps: 'Snapshot', overrides, settleSeconds: 0 } };
  const live = [configMapRef('flags'), secretRef('password')];
  const web = await Configured.create(venue, 'web', [configMapRef('app'), secretRef('licence'), ...live], spec);
  const api = await Configured.create(venue, 'api', [configMapRef('app')], spec);
  const plain = await Configured.create(venue, 'plain', [configMapRef('unnamed'), secretRef('unnamed')], {});
  await web.reaches('Healthy', { 'v1 app licence flags password': 2 });
  await api.reaches('Healthy', { 'v1 app': 2 });
  await plain.reaches('Healthy', { 'v1 unnamed unnamed': 2 });
  await watches('configmaps/app', 'secrets/licence');

  await web.setTemplate('v1', [configMapRef('next'), ...live]);
  await web.reaches('Healthy', { 'v1 next flags password': 2 });
  await watches('configmaps/app', 'configmaps/next');
  await venue.cluster.delete(api.ref);
  await watches('configmaps/next');
  await web.set({ config: null });
  await watches();

  const reads = requests().filter(({ verb }) => ['get', 'list', 'watch'].includes(verb));
  const scopes = reads.map(
    ({ resource, name, labelSelector }) => `${resource} ${name?.replace(/-[0-9a-f]{12}$/, '-copy') ?? labelSelector}`,
  );
  // A copy may be read by its name, to learn whether a write has landed.
  expect([...new Set(scopes)].filter((scope) => !scope.endsWith('-copy')).sort()).toEqual([
    'configmaps app',
    'configmaps next',
    `configmaps ${COPY}`,
    'secrets licence',
    `secrets ${COPY}`,
  ]);
}
