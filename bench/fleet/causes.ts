import type { Request } from './audit.ts';
import { type App, appNameIn, type Role } from './fleet.ts';

export type Cause = Role | 'events' | 'leases';

/** Sorts requests by the role of the Rollout that they are about. One that is about none is charged to the updates. */
export function byCause(requests: Request[], apps: App[]): Record<Cause, Request[]> {
  const roles = new Map<string | undefined, Role>(apps.map(({ name, role }) => [name, role]));
  const sorted: Record<Cause, Request[]> = {
    updated: [],
    aborted: [],
    waiting: [],
    resting: [],
    events: [],
    leases: [],
  };
  for (const request of requests) {
    const { resource, name } = request;
    const cause = resource === 'events' || resource === 'leases' ? resource : roles.get(appNameIn(name));
    sorted[cause ?? 'updated'].push(request);
  }
  return sorted;
}
