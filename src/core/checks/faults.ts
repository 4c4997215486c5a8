import type { Rollout } from '../../api/rollout.ts';
import { type Lookup, UnusableObject } from '../../routers/router.ts';
import { CheckBudget } from '../analysis/check-budget.ts';
import type { Unstartable } from '../analysis/templates.ts';
import type { Installed } from '../model/plugins.ts';
import { requestsOf } from './roles.ts';
import { specOf } from './specs.ts';

/**
 * Why each of the Rollout's checks could not start, found before the update has moved any traffic toward it. A caller
 * that cannot know which plugins are installed leaves that out, and they are not judged.
 */
export function templateFaults(rollout: Rollout, get: Lookup, installed?: Installed): Unstartable[] {
  const { template = {} } = rollout.spec;
  const pods = { stable: template, canary: template };
  const [hashes, budget] = [{ Stable: 'stable', Latest: 'latest' }, new CheckBudget()];
  const materials = { rollout, get, pods, hashes, ahead: true, installed, budget };
  return requestsOf(rollout).flatMap((request) => {
    // The request that spent the budget has said so.
    if (budget.isSpent) return [];
    try {
      const result = specOf(request, materials);
      return 'spec' in result ? [] : [result];
    } catch (error) {
      if (!(error instanceof UnusableObject)) throw error;
      return [{ problems: [{ path: request.path, message: error.message }] }];
    }
  });
}
