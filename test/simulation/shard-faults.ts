import type { ShardFault } from './case.ts';
import type { Members } from './members.ts';
import type { World } from './world.ts';

/** Whether it hit something. */
export function strike(world: World, members: Members, fault: ShardFault): boolean {
  const { weather, clock } = world;
  const { forMs } = fault;
  if (fault.type === 'reshard') return reshard(world, members, fault.count, forMs);
  if (fault.type === 'extra-process') {
    const extra = members.add();
    weather.endAfter(forMs, () => {
      extra.stopping.abort();
      members.start();
    });
    return true;
  }
  const { holder } = members;
  if (!holder) return false;
  if (fault.type === 'killed-holder') holder.kill();
  else if (fault.type === 'stopped-holder') holder.stopping.abort();
  else if (fault.type === 'frozen-holder') holder.machine.freeze(forMs);
  else holder.cutUntil = Math.max(holder.cutUntil, clock.now() + forMs);
  weather.endAfter(forMs, () => members.start());
  return true;
}

/** As in a rolling update: the new processes start, and the old ones stop in turn. */
function reshard({ weather }: World, members: Members, count: number, forMs: number): boolean {
  if (count === members.sharding.count) return false;
  const old = members.staying;
  members.sharding = { ...members.sharding, count };
  members.start();
  for (const [index, { stopping }] of old.entries()) {
    weather.endAfter(Math.ceil((forMs * (index + 1)) / old.length), () => {
      stopping.abort();
      members.start();
    });
  }
  return true;
}
