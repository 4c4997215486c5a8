import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { EVENT, SECRET } from '../../../src/api/kinds.ts';
import { undo } from '../../../src/operate/undo.ts';
import { Configured, configMapRef, namedBy, put, secretRef } from '../configured.ts';
import { search } from '../guesses.ts';
import { recordTraces, type Traces } from '../traces.ts';
import type { Refusal, Venue } from '../venue.ts';

const PASSWORDS = ['Zq7#kV2m-one', 'Xw4!pR9t-two', 'Hn8%bL3c-three'];
const SNAPSHOT = { config: { secrets: 'Snapshot', settleSeconds: 0 } };

export async function liveUnlessNamed(venue: Venue): Promise<void> {
  await put(venue, 'ConfigMap', 'app', 'blue');
  await put(venue, 'Secret', 'password', 'old');
  await put(venue, 'Secret', 'licence', 'trial');
  const overrides = [{ kind: 'Secret', name: 'licence', mode: 'Snapshot' }];
  const sources = [configMapRef('app'), secretRef('password'), secretRef('licence')];
  const web = await Configured.create(venue, 'web', sources, {
    config: { configMaps: 'Snapshot', overrides, settleSeconds: 0 },
  });
  await web.reaches('Healthy', { 'v1 blue old trial': 2 });

  // The later change is the proof that the controller has had time to act on the earlier one.
  await put(venue, 'Secret', 'password', 'rotated');
  await put(venue, 'Secret', 'licence', 'paid');
  await web.reaches('Paused', { 'v1 blue rotated trial': 1, 'v1 blue rotated paid': 1 });
  expect(await web.replicaSets()).toHaveLength(2);
  expect((await web.pods()).map((pod) => namedBy(pod)[1])).toEqual(['Secret/password', 'Secret/password']);
  expect(await web.copies(['Secret'])).toEqual(Array(2).fill(expect.stringMatching(/^Secret\/web-licence-/)));
  expect(venue.requests().filter(({ name }) => name === 'password')).toEqual([]);
}

/** Takes a Secret through an update, an undo, an abort and the loss of a copy, and gives the traces that this has left. */
export async function lifeOfASecret(venue: Venue, [first, second, third]: string[]) {
  const traces = await recordTraces(venue);
  const { cluster, namespace } = venue;
  await put(venue, 'Secret', 'db', first);
  const web = await Configured.create(venue, 'web', [secretRef('db')], SNAPSHOT);
  await web.reaches('Healthy', { [`v1 ${first}`]: 2 });
  const [firstCopy] = await web.copies();

  await put(venue, 'Secret', 'db', second);
  await web.reaches('Paused', { [`v1 ${first}`]: 1, [`v1 ${second}`]: 1 });
  await web.promote();
  await web.reaches('Healthy', { [`v1 ${second}`]: 2 });

  await undo(cluster, web.ref, undefined, undefined, venue.clock);
  await web.reaches('Paused', { [`v1 ${second}`]: 1, [`v1 ${first}`]: 1 });
  await web.promote();
  await web.reaches('Healthy', { [`v1 ${first}`]: 2 });

  await put(venue, 'Secret', 'db', third);
  await web.reaches('Paused', { [`v1 ${first}`]: 1, [`v1 ${third}`]: 1 });
  await web.abort();
  await web.reaches('Degraded', { [`v1 ${first}`]: 2 });

  await cluster.delete({ kind: SECRET, namespace, name: firstCopy.split('/')[1] });
  await cluster.delete({ kind: SECRET, namespace, name: 'db' });
  await venue.eventually(async () => {
    const { conditions } = (await web.rollout()).status;
    expect(conditions.map(({ type }) => type)).toEqual(expect.arrayContaining(['ConfigCopyLost', 'InvalidSpec']));
    expect(await reasonsOfEvents(venue)).toEqual(expect.arrayContaining(['ConfigCopied', 'ConfigChanged']));
  });
  return { web, traces };
}

export async function nothingLeaks(venue: Venue): Promise<void> {
  const { web, traces } = await lifeOfASecret(venue, PASSWORDS);
  const left = await traces();
  expectWhole(left, venue);
  expect(search(left, PASSWORDS)).toEqual([]);

  // The control. The digest is there for one version only, and a name takes it into the log and the metrics.
  const digest = createHash('sha256').update(PASSWORDS[1]).digest('hex').slice(0, 8);
  for (const planted of [digest, null]) await venue.cluster.patch(web.ref, { metadata: { annotations: { planted } } });
  await Configured.create(venue, `planted-${digest}`, [], {});
  await venue.eventually(async () =>
    expect(search(await traces(), PASSWORDS)).toEqual(
      expect.arrayContaining(
        ['Rollout/web', 'the event RolloutUpdated', 'the log', 'the metrics'].map(
          (place) => `${place} has sha256 of the value, hex`,
        ),
      ),
    ),
  );
}

const decoded = ({ value }: Record<string, string>) => Buffer.from(value, 'base64').toString();

/** The ways in which an admission webhook might quote a Secret that it refuses. */
export const QUOTATIONS: Record<string, Refusal> = {
  'the value': (data) => `${JSON.stringify(decoded(data))} is too weak, in ${JSON.stringify(data)}`,
  'one line of the value': (data) => `line 2 looks like a key: ${decoded(data).split('\n')[1]}`,
  'a digest of the value': (data) => `${createHash('sha1').update(decoded(data)).digest('hex')} is a known password`,
};

/** Stories share a log, so each has values of its own. */
function valuesFor(story: string): string[] {
  const line = (seed: string) => createHash('sha256').update(`${story} ${seed}`).digest('base64').slice(0, 20);
  return ['old', 'new'].map((age) => `${line(`${age} 1`)}\n${line(`${age} 2`)}`);
}

export async function refusedCopy(venue: Venue, quotation: string): Promise<void> {
  const traces = await recordTraces(venue);
  const [first, second] = valuesFor(quotation);
  await put(venue, 'Secret', 'db', first);
  const web = await Configured.create(venue, 'web', [secretRef('db')], SNAPSHOT);
  await web.reaches('Healthy', { [`v1 ${first}`]: 2 });

  const allow = await venue.refuse('create', QUOTATIONS[quotation]);
  await put(venue, 'Secret', 'db', second);
  await venue.eventually(async () => {
    expect((await web.rollout()).status.message).toContain('Secret "db" cannot be copied');
    expect(await reasonsOfEvents(venue)).toContain('ReconciliationError');
  });
  await web.reaches('Degraded', { [`v1 ${first}`]: 2 });
  allow();
  await web.reaches('Paused', { [`v1 ${first}`]: 1, [`v1 ${second}`]: 1 });
  expect(search(await traces(), [first, second])).toEqual([]);
}

export async function refusedDeletion(venue: Venue): Promise<void> {
  const traces = await recordTraces(venue);
  const [first, second] = valuesFor('deletion');
  await put(venue, 'Secret', 'db', first);
  const spec = { ...SNAPSHOT, revisionHistoryLimit: 0, strategy: { canary: {} } };
  const web = await Configured.create(venue, 'web', [secretRef('db')], spec);
  await web.reaches('Healthy', { [`v1 ${first}`]: 2 });

  const allow = await venue.refuse('delete', QUOTATIONS['the value']);
  await put(venue, 'Secret', 'db', second);
  await venue.eventually(async () => expect(await reasonsOfEvents(venue)).toContain('ReconciliationError'));
  allow();
  await venue.eventually(async () => expect(await web.copies()).toHaveLength(1));
  await web.reaches('Healthy', { [`v1 ${second}`]: 2 });
  expect(search(await traces(), [first, second])).toEqual([]);
}

async function reasonsOfEvents({ cluster, namespace }: Venue): Promise<string[]> {
  return (await cluster.list<any>(EVENT, { namespace })).items.map(({ reason }) => reason);
}

/** A search of nothing would find nothing. */
function expectWhole(traces: Traces, { namespace }: Venue): void {
  const kinds = traces.map(([place]) => place.split('/')[0]);
  expect(kinds).toEqual(expect.arrayContaining(['Rollout', 'ReplicaSet', 'Pod', 'Secret', 'the event ConfigCopied']));
  const texts = Object.fromEntries(traces);
  expect(texts['the log']).toContain(`${namespace}/web`);
  expect(texts['the metrics']).toContain(`namespace="${namespace}"`);
}
