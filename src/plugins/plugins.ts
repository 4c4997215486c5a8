import type { Absence, Installed } from '../core/model/plugins.ts';
import type { Provider } from '../providers/provider.ts';
import type { Router } from '../routers/router.ts';
import type { Step } from './step.ts';

/** A controller's plugins, by name. */
export interface Plugins {
  /** Each has been through `guardedRouter`. */
  routers?: readonly Router[];
  metrics?: ReadonlyMap<string, Provider>;
  steps?: ReadonlyMap<string, Step>;
  absent?: readonly Absence[];
}

/** What the pure core may know of them. */
export function installedOf({ routers = [], metrics, steps, absent = [] }: Plugins): Installed {
  return { routers, metrics: [...(metrics?.keys() ?? [])], steps: [...(steps?.keys() ?? [])], absent };
}
