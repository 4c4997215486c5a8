// Promise 10, for a pipeline that waits by kstatus: it is not told that a release is done before the promotion.
import type { Breach } from '../change.ts';
import { isUpdating } from '../manifest.ts';
import type { Write } from '../write.ts';

export function* kstatusFollowsUpdate({ version, after }: Write): Iterable<Breach> {
  const { status, rollout } = after;
  const isAsked = rollout.metadata.annotations?.['serin.dev/status-format'] === 'kstatus';
  if (!version.records || !isAsked || rollout.metadata.deletionTimestamp) return;
  if (status.observedGeneration === version.previous?.object?.status?.observedGeneration && !isInteger(status)) return;
  const holding = (status.conditions ?? [])
    .filter(({ type, status }) => ['Ready', 'Reconciling', 'Stalled'].includes(type) && status === 'True')
    .map(({ type }) => type);
  if (!isInteger(status) || holding.length !== 1) {
    const detail = `observedGeneration is ${JSON.stringify(status.observedGeneration)}, and [${holding}] are true`;
    yield { promise: 10, rule: 'kstatus-unreadable', detail };
  }
  if (holding.includes('Ready') && (isUpdating(status) || status.phase === 'Degraded'))
    yield {
      promise: 10,
      rule: 'ready-too-soon',
      detail: `it is Ready and ${status.phase} on ${status.currentPodHash}`,
    };
}

function isInteger({ observedGeneration }: { observedGeneration?: unknown }): boolean {
  return Number.isInteger(observedGeneration);
}
