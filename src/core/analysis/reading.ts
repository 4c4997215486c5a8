import type { Measurement, Metric } from '../../api/analysis.ts';
import { timestamp } from '../../api/time.ts';
import { judgeResult, stringsIn } from './conditions.ts';
import type { Observation } from './observation.ts';
import { MASK, redactor } from './redaction.ts';
import { compact, type Reading, SHORTEST_WAIT_MS } from './results.ts';
import { masked, TEXT_NOT_SHOWN, withheld } from './withholding.ts';

/** One call to a provider. */
export interface Call {
  /** With its arguments filled in. */
  metric: Metric;
  pending: Measurement | undefined;
  startedAt: number;
  endedAt: number;
  secrets: Iterable<string>;
}

interface Secrecy {
  hasSecret(text: string): boolean;
  /** The strings that the user wrote in the conditions, and that a result may therefore show. */
  spelt: ReadonlySet<string>;
}

const LONGEST_TEXT = 1024;
const LONGEST_NOTE = 4096;
/** To mask all of a large reply would hold the controller up for seconds. A secret that is cut here is still masked. */
const LONGEST_MASKED = 16_384;

/**
 * Judges an observation, and makes it fit to be stored: it has no secret, and a bounded size. If the call has used a secret,
 * it has no text from a reply either. Masking is for what is left, such as the user's own query and address.
 */
export function readingOf(observed: Observation, call: Call): Omit<Reading, 'metric' | 'turn'> {
  const redact = redactor(call.secrets);
  const secrecy = hasUsedSecret(call.secrets) ? secrecyOf(call.metric, (text) => redact(text) !== text) : undefined;
  const observation = secrecy ? withheld(observed, call.metric, secrecy.spelt) : observed;
  const storable = (text: string, longest: number): string =>
    shortened(redact(shortened(text, LONGEST_MASKED)), longest);
  const notes = (given: Record<string, string> | undefined): Record<string, string> | undefined =>
    given &&
    Object.fromEntries(Object.entries(given).map(([key, text]) => [redact(key), storable(text, LONGEST_NOTE)]));
  const { message, value, ...rest } = measurementOf(observation, call, secrecy);
  const metadata = notes(observation.metadata);
  return {
    measurement: compact({
      ...rest,
      message: message && storable(message, LONGEST_TEXT),
      value: value && storable(value, LONGEST_TEXT),
      startedAt: call.pending?.startedAt ?? timestamp(call.startedAt),
      metadata: metadata ? { ...call.pending?.metadata, ...metadata } : call.pending?.metadata,
    }),
    state: observation.figures ? { ...notes(observation.state), ...observation.figures } : notes(observation.state),
    final: observation.type === 'verdict' && observation.final,
  };
}

/** An empty value gives nothing away. */
export function hasUsedSecret(secrets: Iterable<string>): boolean {
  return [...secrets].some((secret) => secret.trim() !== '');
}

function secrecyOf({ successCondition, failureCondition }: Metric, hasSecret: Secrecy['hasSecret']): Secrecy {
  const conditions = [successCondition, failureCondition].flatMap((source) =>
    source && !hasSecret(source) ? source : [],
  );
  return { hasSecret, spelt: new Set(conditions.flatMap(stringsIn)) };
}

function measurementOf(observation: Observation, { metric, endedAt }: Call, secrecy: Secrecy | undefined): Measurement {
  const finishedAt = timestamp(endedAt);
  switch (observation.type) {
    case 'result': {
      const { result, value } = observation;
      const judging = secrecy && { hasSecret: secrecy.hasSecret, masked: () => masked(result, secrecy.spelt) };
      const { phase, message } = judgeResult(result, metric, endedAt, judging);
      const needsExplaining = secrecy && phase !== 'Successful' && value.includes(MASK);
      return { phase, message: message ?? (needsExplaining ? TEXT_NOT_SHOWN : undefined), value, finishedAt };
    }
    case 'verdict':
      return { phase: observation.phase, message: observation.message, value: observation.value, finishedAt };
    case 'pending': {
      const resumeAt = timestamp(Math.max(observation.resumeAt, endedAt + SHORTEST_WAIT_MS));
      return { phase: observation.unstarted ? 'Pending' : 'Running', message: observation.message, resumeAt };
    }
  }
}

/** The trip through UTF-8 replaces half a character, as the API server would. */
function shortened(text: string, longest: number): string {
  return Buffer.from(text.length > longest ? `${text.slice(0, longest - 1)}…` : text).toString();
}
