import type { Ref } from '../../../api/kinds.ts';
import { attempt } from '../../faults.ts';
import { backendPlaces, type Ingress } from '../../ingress.ts';
import type { Routing } from '../../router.ts';
import { stableServices } from '../../stable-only.ts';
import { actionName, readForward } from './action.ts';
import { actionOf } from './header-routes.ts';

/** The backends that name the stable Service, or an action of the user's own that forwards to it. */
export function stableOnlyBackends(routing: Routing, ref: Ref, ingress: Ingress, managed: readonly string[]): string[] {
  const isStable = (name = ''): boolean => stableServices(routing).includes(name);
  return backendPlaces(ingress, (backend) => {
    const action = actionOf(backend);
    if (action === undefined) return isStable(backend.service?.name);
    if (action === actionName(routing) || managed.includes(action)) return false;
    // Another's action that cannot be read is no fault of this Rollout's.
    const forward = attempt(
      () => {},
      () => readForward(routing, ref, ingress, action),
    );
    return forward?.TargetGroups.some(({ ServiceName, Weight }) => isStable(ServiceName) && Weight !== 0) === true;
  });
}
