import { configKey, describeConfig, snapshottedKinds } from '../config.ts';
import type { RolloutSpec } from '../rollout.ts';
import { quoted } from '../words.ts';
import { isObjectName } from './names.ts';
import { type Problems, problem } from './problems.ts';

const LONGEST_SETTLE_SECONDS = 3600;

export function* checkConfig({ config, workloadRef }: RolloutSpec): Problems {
  const { overrides = [], settleSeconds = 0 } = config ?? {};
  if (workloadRef?.mode && snapshottedKinds(config).length > 0)
    yield problem(
      [],
      "cannot take snapshots in place, where a revision's template must equal the workload's and so cannot name a copy; " +
        'remove it, or remove workloadRef.mode',
    );
  if (settleSeconds < 0 || settleSeconds > LONGEST_SETTLE_SECONDS)
    yield problem(['settleSeconds'], `is ${settleSeconds}; use 0 to ${LONGEST_SETTLE_SECONDS}`);
  const seen = new Set<string>();
  for (const [index, override] of overrides.entries()) {
    if (!isObjectName(override.name))
      yield problem(
        ['overrides', index, 'name'],
        `is ${quoted(override.name)}, which no object can have; give one whole name, as the pod template has it`,
      );
    if (seen.has(configKey(override)))
      yield problem(['overrides', index], `names ${describeConfig(override)} a second time; keep one entry`);
    seen.add(configKey(override));
  }
}
