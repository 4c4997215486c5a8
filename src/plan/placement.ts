// Which pods of a StatefulSet or DaemonSet an update has reached, and how it came to them.
import { inPlaceKindOf } from '../api/in-place/rollout.ts';
import { NODE, STATEFUL_SET } from '../api/kinds.ts';
import type { Pod } from '../api/objects.ts';
import type { Rollout } from '../api/rollout.ts';
import { DEFAULT_TOPOLOGY_KEY } from '../workloads/pod-owner/daemon-set.ts';
import { nodeNameOf } from '../workloads/pod-owner/nodes.ts';
import type { Census } from './census.ts';
import type { Placement, Zone } from './report.ts';
import type { Stage } from './stage.ts';

/** Empty where there are no zones. */
export function topologyKeyOf(rollout: Rollout): string {
  if (inPlaceKindOf(rollout) === STATEFUL_SET) return '';
  return rollout.spec.strategy?.canary?.topologyKey ?? DEFAULT_TOPOLOGY_KEY;
}

/** Notes the replacements from one row of a plan to the next. */
export class PlacementLog {
  readonly #hasOrdinals: boolean;
  /** By the name of the node. Undefined where there are no zones. */
  readonly #zones: Map<string, string> | undefined;
  #minAvailable = Infinity;
  readonly #zoneOrder = new Set<string>();

  constructor({ rollout, cluster }: Stage) {
    const key = topologyKeyOf(rollout);
    this.#hasOrdinals = inPlaceKindOf(rollout) === STATEFUL_SET;
    const nodes = cluster.store
      .list(NODE)
      .map(({ metadata }) => [metadata.name, metadata.labels?.[key] ?? ''] as const);
    this.#zones = key ? new Map(nodes) : undefined;
  }

  noteAvailable(available: number): void {
    this.#minAvailable = Math.min(this.#minAvailable, available);
  }

  noteCreated(pod: Pod): void {
    this.#zoneOrder.add(this.#zoneOf(pod));
  }

  startRow(): void {
    this.#minAvailable = Infinity;
    this.#zoneOrder.clear();
  }

  placement(census: Census): Placement {
    const minAvailable = Math.min(this.#minAvailable, census.available('canary', 'stable', 'superseded'));
    if (this.#hasOrdinals) {
      const ordinals = census.pods('canary').map(({ metadata }) => Number(metadata.name.split('-').at(-1)));
      return { minAvailable, ordinals: ordinals.sort((a, b) => a - b) };
    }
    if (!this.#zones) return { minAvailable };
    const zones = new Map(
      [...this.#zones.values()].sort().map((name) => [name, { name, nodes: 0, canary: 0, stable: 0 }]),
    );
    for (const name of this.#zones.values()) (zones.get(name) as Zone).nodes++;
    for (const side of ['canary', 'stable'] as const)
      for (const pod of census.pods(side)) (zones.get(this.#zoneOf(pod)) as Zone)[side]++;
    return { minAvailable, zones: [...zones.values()], zoneOrder: [...this.#zoneOrder] };
  }

  #zoneOf(pod: Pod): string {
    return this.#zones?.get(nodeNameOf(pod)) ?? '';
  }
}
