import { z } from 'zod';
import { OUTCOMES } from '../api/analysis.ts';
import { frozenCopy, problems, returned } from '../api/plugin-values.ts';
import { describeProblem } from '../api/problem.ts';
import { metricPluginsOf } from '../core/model/plugins.ts';
import type { Provider, Task } from '../providers/provider.ts';

const notes = z.record(z.string(), z.string()).optional();
const said = z.object({ metadata: notes, state: notes, message: z.string().optional() });
const common = said.extend({ safe: said.extend({ value: z.string().optional() }).optional() });
const observation = z.discriminatedUnion('type', [
  common.extend({ type: z.literal('result'), result: z.unknown(), value: z.string() }),
  common.extend({
    type: z.literal('verdict'),
    phase: z.enum(OUTCOMES),
    value: z.string().optional(),
    final: z.boolean().optional(),
  }),
  common.extend({ type: z.literal('pending'), resumeAt: z.number() }),
]);

/** The provider named `plugin`, which hands each metric to the plugin that it names. A run starts only if that is there. */
export function pluginProvider(plugins: ReadonlyMap<string, Provider> = new Map()): Provider {
  const pluginFor = ({ metric }: Task): Provider => plugins.get(metricPluginsOf(metric)[0] ?? '') as Provider;
  return {
    async measure(task, tools) {
      const plugin = pluginFor(task);
      const [problem] = returned('check', problems, plugin.check?.(frozenCopy(task.metric)) ?? []);
      if (problem) {
        // A check sees only the metric, and no reply.
        const message = describeProblem(problem);
        return { type: 'verdict', phase: 'Error', message, safe: { message }, final: true };
      }
      return returned('measure', observation, await plugin.measure(frozenCopy(task), tools));
    },
    cancel: async (task, tools) => pluginFor(task).cancel?.(frozenCopy(task), tools),
  };
}
