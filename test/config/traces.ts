// All that somebody who may not read a Secret's data could learn of a namespace.
import { expect } from 'vitest';
import { CONFIG_MAP, EVENT, POD, REPLICA_SET, ROLLOUT, SECRET } from '../../src/api/kinds.ts';
import { COPY } from '../../src/api/labels.ts';
import type { KubeObject } from '../../src/api/objects.ts';
import { Recorder } from '../checker/recorder.ts';
import type { Venue } from './venue.ts';

const KINDS = [ROLLOUT, REPLICA_SET, POD, EVENT, CONFIG_MAP, SECRET];
const READS = ['get', 'list', 'watch'];

export type Traces = [place: string, text: string][];

/** Starts to record. The function that it gives returns every version of every object so far, the log and the metrics. */
export async function recordTraces(venue: Venue): Promise<() => Promise<Traces>> {
  const { cluster, clock, namespace, signal } = venue;
  const recorder = new Recorder(cluster, clock);
  await recorder.start(KINDS, namespace, signal);
  return async () => {
    const written = venue.requests().filter(({ verb }) => !READS.includes(verb));
    const unrecorded = written.filter(({ resource }) => !KINDS.some(({ plural }) => plural === resource));
    expect(unrecorded, 'writes to kinds that are not searched').toEqual([]);
    const lists = await Promise.all(KINDS.map((kind) => cluster.list(kind, { namespace })));
    const versions = [
      ...recorder.changes().flatMap(({ after }) => after ?? []),
      ...lists.flatMap(({ items }) => items),
    ];
    return [
      ...versions.flatMap(traceOf),
      ['the log', venue.logs()],
      ['the metrics', await venue.metrics()],
      ['the requests', JSON.stringify(venue.requests())],
    ];
  };
}

/** An original has its content by right, and so has a copy's `data`. */
function traceOf(object: KubeObject): Traces {
  const { kind, metadata } = object;
  if (kind === SECRET.kind && !metadata.labels?.[COPY]) return [];
  const place = kind === EVENT.kind ? `the event ${(object as any).reason}` : `${kind}/${metadata.name}`;
  return [[place, JSON.stringify(kind === SECRET.kind ? { ...object, data: undefined } : object)]];
}
