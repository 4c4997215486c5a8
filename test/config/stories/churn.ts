import { expect } from 'vitest';
import { CONFIG_MAP, REPLICA_SET, SECRET } from '../../../src/api/kinds.ts';
import { COPY } from '../../../src/api/labels.ts';
import type { Change } from '../../checker/change.ts';
import { Recorder } from '../../checker/recorder.ts';
import { Random } from '../../simulation/random.ts';
import { FULL } from '../../suite/full.ts';
import { Configured, configMapRef, namedBy, put, secretRef } from '../configured.ts';
import type { Venue } from '../venue.ts';

const CHANGES = FULL ? 200 : 8;
const HISTORY = 3;
const OUTCOMES = ['promoted', 'aborted', 'superseded', 'reverted'] as const;

interface Content {
  ConfigMap: string;
  Secret: string;
}

const podWith = ({ ConfigMap, Secret }: Content) => `v1 ${ConfigMap} ${Secret}`;

/** Gives a line of figures. */
export async function manyChanges(venue: Venue): Promise<string> {
  const { cluster, clock, namespace, signal } = venue;
  const recorder = new Recorder(cluster, clock);
  await recorder.start([REPLICA_SET, CONFIG_MAP, SECRET], namespace, signal);
  const random = new Random(1);
  let applied: Content = { ConfigMap: '', Secret: '' };
  const apply = async (content: Content) => {
    for (const kind of ['ConfigMap', 'Secret'] as const)
      if (content[kind] !== applied[kind]) await put(venue, kind, 'app', content[kind]);
    applied = content;
  };

  let stable: Content = { ConfigMap: 'c0', Secret: 's0' };
  await apply(stable);
  const web = await Configured.create(venue, 'web', [configMapRef('app'), secretRef('app')], {
    revisionHistoryLimit: HISTORY,
    config: { configMaps: 'Snapshot', secrets: 'Snapshot', settleSeconds: 0 },
  });
  await web.reaches('Healthy', { [podWith(stable)]: 2 });
  const hasOnlyCopiesInUse = () =>
    venue.eventually(async () => {
      const replicaSets = await web.replicaSets();
      const named = new Set(replicaSets.flatMap(({ spec }) => namedBy(spec.template)));
      expect(await web.copies()).toEqual([...named].sort());
      expect(replicaSets.length).toBeLessThanOrEqual(HISTORY + 2);
    });

  for (let change = 1; change <= CHANGES; change++) {
    // With no time to settle, a change to both is two revisions, of which the first lives for a moment.
    const kinds = random.pick([['ConfigMap'], ['Secret'], ['ConfigMap', 'Secret']]);
    await apply({
      ...applied,
      ...Object.fromEntries(kinds.map((kind) => [kind, `${kind[0].toLowerCase()}${change}`])),
    });
    await web.reaches('Paused', { [podWith(stable)]: 1, [podWith(applied)]: 1 });
    // The first four changes have one outcome each, so that the short form has all.
    const outcome = OUTCOMES[change - 1] ?? random.pick(OUTCOMES);
    if (outcome === 'promoted') {
      stable = applied;
      await web.promote();
    }
    if (outcome === 'aborted') await web.abort();
    if (outcome === 'reverted') await apply(stable);
    if (outcome === 'superseded') continue;
    await web.reaches(outcome === 'aborted' ? 'Degraded' : 'Healthy', { [podWith(stable)]: 2 });
    await hasOnlyCopiesInUse();
  }
  await apply(stable);
  await web.reaches('Healthy', { [podWith(stable)]: 2 });
  await hasOnlyCopiesInUse();

  const changes = recorder.changes();
  const [kept, revisions] = [await web.copies(), await web.replicaSets()];
  const made = changes.filter(({ before, after }) => !before && after?.metadata.labels?.[COPY]).length;
  for (const kind of ['ConfigMap', 'Secret'])
    expect(
      changes.some(({ before, after }) => !after && before?.kind === kind),
      `a ${kind} was deleted`,
    ).toBe(true);
  expect(made).toBeGreaterThanOrEqual(CHANGES + 2);
  expect(gapsIn(changes), 'copies that a ReplicaSet named while they did not exist').toEqual([]);

  await cluster.delete(web.ref);
  await venue.eventually(async () => expect(await web.copies()).toEqual([]));
  for (const kind of [CONFIG_MAP, SECRET]) expect(await cluster.get({ kind, namespace, name: 'app' })).toBeDefined();
  return `${CHANGES} changes made ${made} copies, and left ${kept.length} for ${revisions.length} revisions`;
}

function gapsIn(changes: Change[]): string[] {
  const live = new Map<string, any>();
  const gaps = new Set<string>();
  for (const { before, after } of changes) {
    const { kind, metadata } = (after ?? before) as any;
    if (after) live.set(`${kind}/${metadata.name}`, after);
    else live.delete(`${kind}/${metadata.name}`);
    const replicaSets = [...live.values()].filter((each) => each.kind === REPLICA_SET.kind);
    for (const name of replicaSets.flatMap(({ spec }) => namedBy(spec.template))) if (!live.has(name)) gaps.add(name);
  }
  return [...gaps];
}
