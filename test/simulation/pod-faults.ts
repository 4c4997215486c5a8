// Containers that exit, once or again and again, and images that cannot be pulled.
import type { ReplicaSet } from '../../src/api/objects.ts';
import type { ExitReason } from '../../src/cluster/embedded/pods.ts';
import type { PodFault } from './case.ts';
import { imageOf } from './manifests.ts';
import type { World } from './world.ts';

/** Whether the fault has already hit something. One that is in an image may do so later. */
export function harmContainers(world: World, fault: PodFault): boolean {
  const sides = fault.side === 'both' ? (['stable', 'current'] as const) : fault.side === 'next' ? [] : [fault.side];
  const replicaSets = [...new Set(sides.flatMap((side) => world.replicaSet(side) ?? []))];
  const nextImage = `v${world.images.length + 1}`;
  switch (fault.type) {
    case 'pod-crash':
      return exit(world, replicaSets, fault.percent, fault.reason, 'ready');
    case 'reboot':
      return exit(world, replicaSets, fault.percent, 'Unknown', 'ready');
    case 'startup-crash':
      return exit(world, replicaSets, fault.percent, 'Error', 'starting');
    case 'crash-loop': {
      const images = fault.side === 'next' ? [nextImage] : replicaSets.map(({ spec }) => imageOf(spec.template));
      const { runMs, reason, endsMs } = fault;
      for (const image of images) {
        world.crashingImages.set(image, { crashesAfterMs: runMs, reason });
        if (endsMs !== undefined) world.weather.endAfter(endsMs, () => world.crashingImages.delete(image));
      }
      return exit(world, replicaSets, 100, reason, 'ready');
    }
    case 'unpullable':
      world.brokenImages.add(nextImage);
      world.unpullableImages.add(nextImage);
      return false;
  }
}

function exit(
  { cluster }: World,
  replicaSets: ReplicaSet[],
  percent: number,
  reason: ExitReason,
  state: 'ready' | 'starting',
): boolean {
  let hasHit = false;
  const choose = <T>(pods: T[]): T[] => {
    hasHit ||= pods.length > 0;
    return pods.slice(0, Math.ceil((pods.length * percent) / 100));
  };
  for (const replicaSet of replicaSets) cluster.pods.crash(replicaSet, choose, reason, state);
  return hasHit;
}
