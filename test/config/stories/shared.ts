import { expect } from 'vitest';
import { CONFIG_MAP } from '../../../src/api/kinds.ts';
import { Configured, configMapRef, put } from '../configured.ts';
import type { Venue } from '../venue.ts';

export async function sharedConfigMap(venue: Venue): Promise<void> {
  const spec = { config: { configMaps: 'Snapshot', settleSeconds: 0 } };
  await put(venue, 'ConfigMap', 'shared', 'blue');
  const web = await Configured.create(venue, 'web', [configMapRef('shared')], spec);
  const api = await Configured.create(venue, 'api', [configMapRef('shared')], spec);
  for (const each of [web, api]) await each.reaches('Healthy', { 'v1 blue': 2 });

  const original = await put(venue, 'ConfigMap', 'shared', 'green');
  for (const each of [web, api]) await each.reaches('Paused', { 'v1 blue': 1, 'v1 green': 1 });
  await web.promote();
  await web.reaches('Healthy', { 'v1 green': 2 });
  await api.reaches('Paused', { 'v1 blue': 1, 'v1 green': 1 });
  await api.abort();
  await api.reaches('Degraded', { 'v1 blue': 2 });

  for (const each of [web, api]) await each.set({ replicas: 3 });
  await web.reaches('Healthy', { 'v1 green': 3 });
  await api.reaches('Degraded', { 'v1 blue': 3 });
  const [ofWeb, ofApi] = [await web.copies(), await api.copies()];
  expect(new Set([...ofWeb, ...ofApi]).size, 'two copies each, and none in common').toBe(4);
  const { cluster, namespace } = venue;
  expect(await cluster.get({ kind: CONFIG_MAP, namespace, name: 'shared' })).toEqual(original);

  // The old content is a return to the stable for the one, and an update for the other.
  for (const each of [web, api]) await each.set({ replicas: 2 });
  await put(venue, 'ConfigMap', 'shared', 'blue');
  await api.reaches('Healthy', { 'v1 blue': 2 });
  await web.reaches('Paused', { 'v1 green': 1, 'v1 blue': 1 });

  await cluster.delete(web.ref);
  await venue.eventually(async () => expect(await web.copies()).toEqual([]));
  expect(await api.copies()).toEqual(ofApi);
  await put(venue, 'ConfigMap', 'shared', 'red');
  await api.reaches('Paused', { 'v1 blue': 1, 'v1 red': 1 });
}
