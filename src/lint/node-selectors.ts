import type { PodTemplate } from '../api/objects.ts';
import type { CanaryStep } from '../api/rollout.ts';
import { quoted } from '../api/words.ts';
import { CANARY } from '../routers/checks.ts';
import { type Remark, remark } from './rules.ts';

/** A step that chooses only nodes on which the DaemonSet does not run, whatever nodes the cluster has. */
export function* checkNodeSelectors(steps: readonly CanaryStep[], template: PodTemplate): Generator<Remark> {
  const required = new Map(Object.entries(template.spec?.nodeSelector ?? {}));
  for (const [index, { nodeSelector = {} }] of steps.entries()) {
    for (const [key, value] of Object.entries(nodeSelector)) {
      const own = required.get(key) ?? value;
      if (own === value) continue;
      const cause = `is ${quoted(value)}, but the DaemonSet runs only on nodes where it is ${quoted(own)}, so the update would wait here for ever`;
      const path = [...CANARY, 'steps', index, 'nodeSelector', key];
      yield remark('unmatched-node-selector', path, `${cause}; choose among the DaemonSet's nodes`);
    }
  }
}
