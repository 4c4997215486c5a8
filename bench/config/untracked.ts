// Whether ConfigMaps that no Rollout snapshots cost the controller any memory.
import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { CONFIG_MAP, type Ref } from '../../src/api/kinds.ts';
import { COPY } from '../../src/api/labels.ts';
import { progress } from '../fleet/progress.ts';
import { median, table } from '../fleet/report.ts';
import { memoryOf, peakMiB, untilIdle } from '../fleet/usage.ts';
import { configMap, Fleet, few } from './fleet.ts';

const [COUNT, BYTES, NAMESPACES] = [1000, 100 * 1024, 4];
const CHANGE_EVERY_MS = 100;
const [ROUNDS, CONTROL_ROUNDS, UPDATES] = [5, 1, 2];
const TRACKED_BY_EACH = 5;
const MOST_GROWTH = 1.05;

const MEASURES = { peak: 'peak resident, MiB', resident: 'resident at the end, MiB', heap: 'heap, MiB' };
type Sample = Record<keyof typeof MEASURES, number>;

const content = (): string => randomBytes(BYTES / 2).toString('hex');

/** A quarter of them are in the Rollouts' own namespace. */
async function fill({ rig, namespace }: Fleet): Promise<Ref[]> {
  const namespaces = [namespace];
  while (namespaces.length < NAMESPACES) namespaces.push(await rig.namespace());
  const refs = namespaces.flatMap((namespace) =>
    Array.from({ length: COUNT / NAMESPACES }, (_, index) => ({ kind: CONFIG_MAP, namespace, name: `other-${index}` })),
  );
  await few.map(refs, ({ namespace, name }) => rig.cluster.apply(namespace, configMap(name, content())));
  return refs;
}

async function keepChanging({ rig }: Fleet, refs: Ref[], signal: AbortSignal): Promise<void> {
  // The stride has no factor in common with their number, so it comes to every namespace.
  for (let turn = 0; refs.length > 0 && !signal.aborted; turn += 251) {
    await rig.cluster.patch(refs[turn % refs.length] as Ref, { data: { value: content() } });
    await delay(CHANGE_EVERY_MS);
  }
}

/** One controller's life, from its start through some updates. */
async function round(fleet: Fleet, untracked: Ref[]): Promise<Sample> {
  const over = new AbortController();
  const live = async (): Promise<Sample> => {
    const controller = await fleet.startController();
    for (let update = 0; update < UPDATES; update++) await fleet.update(controller);
    await untilIdle('the controller', [controller], controller.ended);
    const { heapMiB: heap, residentMiB: resident } = await memoryOf(controller);
    const peak = peakMiB(controller);
    await controller.stop();
    return { peak, resident, heap };
  };
  const [sample] = await Promise.all([live().finally(() => over.abort()), keepChanging(fleet, untracked, over.signal)]);
  return sample;
}

/** Gives a table, and the promises that were broken. */
export async function untracked(): Promise<{ report: string; faults: string[] }> {
  const [bare, crowded] = [new Fleet(), new Fleet()];
  const samples: Record<'without' | 'with' | 'control', Sample[]> = { without: [], with: [], control: [] };
  try {
    await Promise.all([bare, crowded].map((fleet) => fleet.deploy(TRACKED_BY_EACH, 'Snapshot')));
    const refs = await fill(crowded);
    // Side by side, so that a change in the machine's load falls on both alike.
    for (let count = 1; count <= ROUNDS; count++) {
      progress(`untracked: round ${count} of ${ROUNDS}`);
      const [without, withThem] = await Promise.all([round(bare, []), round(crowded, refs)]);
      samples.without.push(without);
      samples.with.push(withThem);
    }
    // With the label of a copy the controller does read them, which shows that this measurement can tell.
    progress('untracked: the control');
    await few.map(refs, (ref) => crowded.rig.cluster.patch(ref, { metadata: { labels: { [COPY]: 'true' } } }));
    while (samples.control.length < CONTROL_ROUNDS) samples.control.push(await round(crowded, refs));
  } finally {
    await Promise.all([bare.rig.stop(), crowded.rig.stop()]);
  }

  const measures = Object.keys(MEASURES) as (keyof Sample)[];
  const middle = (each: Sample[], measure: keyof Sample): number => median(each.map((sample) => sample[measure]));
  const growth = (each: Sample[], measure: keyof Sample): number =>
    middle(each, measure) / middle(samples.without, measure);
  const rows = Object.entries(samples).map(([name, each]) => [
    name,
    ...measures.map((measure) => {
      const values = each.map((sample) => sample[measure]);
      const range = `${Math.min(...values).toFixed(1)} to ${Math.max(...values).toFixed(1)}`;
      return `${median(values).toFixed(1)} (${range}), ${growth(each, measure).toFixed(3)}×`;
    }),
  ]);
  const faults = measures
    .filter((measure) => !(growth(samples.with, measure) < MOST_GROWTH))
    .map((measure) => `untracked ConfigMaps raised "${MEASURES[measure]}" by 5% or more`);
  if (growth(samples.control, 'peak') < MOST_GROWTH) faults.push('the control did not raise the peak by 5%');
  return { report: table([`${COUNT} other ConfigMaps`, ...Object.values(MEASURES)], rows), faults };
}
