// Has Kayenta compare a canary with its baseline. All that is known of an execution is in the pending measurement.

import { safeHash } from '../../../api/hash.ts';
import { parseTime } from '../../../api/time.ts';
import type { Observation } from '../../../core/analysis/observation.ts';
import { NOT_SHOWN, oneOf, SafeError } from '../../../core/analysis/safe-error.ts';
import type { Provider, Task, Tools } from '../../provider.ts';
import { type Network, source } from '../../source.ts';
import { type Execution, Kayenta } from './api.ts';
import { checkKayenta, type KayentaSettings, scopesFor } from './scopes.ts';

const POLL_MS = 15_000;
/** An execution only reads stored metrics and scores them. One that takes this long has been lost. */
const PATIENCE_MS = 3_600_000;
/** The form of the IDs that Kayenta gives its executions. */
const ULID = /^[0-7][\dA-HJKMNP-TV-Z]{25}$/;
/** The statuses in which an execution ends. */
const ENDS = ['succeeded', 'terminal', 'canceled', 'stopped', 'skipped', 'failed_continue'];

export function kayentaProvider(http: Network): Provider {
  return source('kayenta', checkKayenta, async (settings, task, tools): Promise<Observation> => {
    const kayenta = new Kayenta(http, settings, tools);
    const id = task.pending?.metadata?.canaryExecutionId;
    if (!id) {
      const canaryExecutionId = await begin(kayenta, settings, task, tools);
      const metadata = { canaryExecutionId };
      // After a request with a secret, only an ID of Kayenta's own form is stored, since other text could repeat the secret.
      const safe = ULID.test(canaryExecutionId) ? { metadata } : {};
      return { type: 'pending', resumeAt: tools.clock.now() + POLL_MS, metadata, safe };
    }
    const execution = await kayenta.execution(id);
    if (execution.complete) return verdictOn(execution, settings.threshold);
    const now = tools.clock.now();
    const waitedMs = now - (parseTime(task.pending?.startedAt) ?? now);
    if (waitedMs >= PATIENCE_MS)
      throw new SafeError(`Kayenta has not finished in an hour; look at its execution ${id}`);
    return { type: 'pending', resumeAt: now + POLL_MS };
  });
}

/** A controller may have started this very execution, and been killed before it stored the ID. */
async function begin(kayenta: Kayenta, settings: KayentaSettings, task: Task, { clock }: Tools): Promise<string> {
  const tag = `serin-${task.run.metadata.uid}-${safeHash(task.metric.name)}-${task.serial}`;
  // If Kayenta cannot tell, a second execution costs it some work and changes nothing.
  const earlier = await kayenta.find(tag).catch(() => undefined);
  return earlier ?? kayenta.start(tag, scopesFor(settings, task, clock.now()));
}

function verdictOn({ result, status, exception }: Execution, threshold: KayentaSettings['threshold']): Observation {
  if (!result?.judgeResult) {
    const { errors, error } = exception?.details ?? {};
    const reason = errors?.join('; ') || error;
    const end = oneOf(ENDS, status);
    throw new SafeError(
      `Kayenta's execution ended ${end ? `as ${end} ` : ''}with no score${reason ? `; its reason is ${NOT_SHOWN}` : ''}`,
      `Kayenta's execution ended as ${status} with no score${reason ? `: ${reason}` : ''}`,
    );
  }
  const { score, classificationReason } = result.judgeResult.score;
  const phase = score >= threshold.pass ? 'Successful' : score >= threshold.marginal ? 'Inconclusive' : 'Failed';
  const message = classificationReason ? { message: classificationReason } : {};
  return { type: 'verdict', phase, value: String(Math.trunc(score)), ...message };
}
