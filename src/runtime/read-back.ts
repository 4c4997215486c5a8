// A mutating webhook may change a write, and the API server then answers with success. Most such changes are somebody's good
// right, as defaults are. So only the fields that decide where pods and requests are must come back as they were sent.

import type { Change } from '../api/changes.ts';
import { NO_HASH } from '../api/in-place/rollout.ts';
import { TRAFFIC_STAMP } from '../api/labels.ts';
import { applyPatch, isRecord } from '../api/merge-patch.ts';
import type { KubeObject } from '../api/objects.ts';

/** The API server has accepted a write, and stored something else. */
export class NotStored extends Error {}

const AMOUNT = /^replicas$|^partition$|weight$/i;
/** What says whose weight or hash it is, in an item of a list. */
const NAMES = ['name', 'host', 'subset', 'service', 'serviceName'];
/** NGINX and ALB keep their weights in annotations. */
const ROUTING_ANNOTATION = /\/(canary|canary-weight|canary-weight-total|actions\..+)$/;
const LONGEST_VALUE = 200;

/** Throws NotStored, naming the first field that matters and that the answer does not have as it was sent. */
export function readBack(change: Change, answer: KubeObject): void {
  const difference = firstDifference(whatMustHold(change), answer, '');
  if (difference) throw new NotStored(`${difference}; look for a mutating webhook or policy that changes it`);
}

/** The same for two writes that ask for the same pods and traffic, at whatever time. */
export function demandOf(change: Change): string {
  return JSON.stringify(applyPatch(whatMustHold(change), { metadata: { annotations: { [TRAFFIC_STAMP]: null } } }));
}

function whatMustHold(change: Change): object {
  const sent = change.verb === 'create' ? change.object : change.verb === 'patch' ? change.patch : {};
  const { metadata, spec } = sent as { metadata?: { annotations?: object | null }; spec?: object };
  const annotations = Object.entries(metadata?.annotations ?? {}).filter(
    ([key, value]) => typeof value === 'string' && (key === TRAFFIC_STAMP || ROUTING_ANNOTATION.test(key)),
  );
  // A pod template is where sidecars and the like are added, and its weights are those of affinities.
  const amounts = amountsIn({ ...spec, template: undefined });
  return { spec: amounts, metadata: { annotations: Object.fromEntries(annotations) } };
}

/** The value with only its sizes, weights and hashes, and the names beside them. Undefined if it has none. */
function amountsIn(value: unknown, isItem = false): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => amountsIn(item, true));
    return items.some((item) => item !== undefined) ? items : undefined;
  }
  if (!isRecord(value)) return undefined;
  const amounts = Object.entries(value)
    .map(([key, field]) => [
      key,
      Object.hasOwn(NO_HASH, key) || (AMOUNT.test(key) && typeof field === 'number') ? field : amountsIn(field),
    ])
    .filter(([, field]) => field !== undefined);
  return amounts.length > 0 ? { ...(isItem && namesIn(value)), ...Object.fromEntries(amounts) } : undefined;
}

/** Istio has the names one level down, in `destination`. */
function namesIn(item: Record<string, unknown>): object {
  const names = NAMES.filter((key) => typeof item[key] === 'string').map((key) => [key, item[key]]);
  return {
    ...Object.fromEntries(names),
    ...(isRecord(item.destination) && { destination: namesIn(item.destination) }),
  };
}

function firstDifference(asked: unknown, stored: unknown, path: string): string | undefined {
  if (asked === undefined) return undefined;
  if (Array.isArray(asked)) return firstMissingItem(asked, Array.isArray(stored) ? stored : [], path);
  if (isRecord(asked)) {
    for (const [key, field] of Object.entries(asked)) {
      const step = /^\w+$/.test(key) ? `${path && '.'}${key}` : `[${JSON.stringify(key)}]`;
      const difference = firstDifference(field, isRecord(stored) ? stored[key] : undefined, path + step);
      if (difference) return difference;
    }
    return undefined;
  }
  // A program in Go leaves out a zero when it encodes an object.
  if (asked === stored || (stored == null && !asked)) return undefined;
  return `${path} was sent as ${shown(asked)} and stored as ${shown(stored)}`;
}

/** Items may have been added or put in another order. Each stored one stands for one that was asked. */
function firstMissingItem(asked: unknown[], stored: unknown[], path: string): string | undefined {
  const differenceAt = (index: number, place: number): string | undefined =>
    firstDifference(asked[index], stored[place], `${path}[${index}]`);
  const free = new Set(stored.keys());
  const moved = [...asked.keys()].filter(
    (index) => asked[index] !== undefined && (differenceAt(index, index) || !free.delete(index)),
  );
  for (const index of moved) {
    const place = [...free].find((each) => !differenceAt(index, each));
    if (place === undefined) return differenceAt(index, index);
    free.delete(place);
  }
  return undefined;
}

function shown(value: unknown): string {
  return value == null ? 'absent' : JSON.stringify(value).slice(0, LONGEST_VALUE);
}
