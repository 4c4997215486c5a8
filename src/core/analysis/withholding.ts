// What is left of an observation once its measurement has used a secret. An echo may be escaped twice, split, reversed
// or hashed, so nothing here looks for the secret. Text is kept only if it is known not to be the server's.
import type { Metric } from '../../api/analysis.ts';
import { Time } from '../../lang/expr/values/time.ts';
import type { Observation } from './observation.ts';
import { MASK } from './redaction.ts';
import { NOT_SHOWN } from './safe-error.ts';

export const MESSAGE_NOT_SHOWN = `the provider's message is ${NOT_SHOWN}`;
export const TEXT_NOT_SHOWN = `text that the conditions do not spell out is ${NOT_SHOWN}`;
const CANNOT_RESUME =
  "the measurement cannot go on: the server's ID for it has an unusual form, and is not stored, as it could repeat the metric's secret; check the address";

/** With about as many digits as a number can hold, so that a longer run of them counts as text. */
const NUMBER = /^(?:-?\d{1,21}(?:\.\d{1,24})?(?:e[+-]?\d{1,3})?|NaN|[+-]Inf|)$/;
const CONSTANTS = ['true', 'false', 'null', '<nil>'];

/** `spelt` are the strings that the metric's conditions spell out. A result stays whole, as it is judged and not stored. */
export function withheld(observation: Observation, { provider }: Metric, spelt: ReadonlySet<string>): Observation {
  const safe = { ...(provider.plugin && neededToResume(observation)), ...observation.safe };
  const notes = { metadata: safe.metadata, state: safe.state, figures: observation.figures };
  if (observation.type === 'result') {
    return { type: 'result', result: observation.result, value: shownValue(observation, spelt), ...notes };
  }
  const message = safe.message ?? (observation.message && MESSAGE_NOT_SHOWN);
  if (observation.type === 'verdict') {
    const { phase, value, final } = observation;
    const shown = safe.value ?? (value && (isNumeric(value) ? value : MASK));
    return { type: 'verdict', phase, value: shown, final, message, ...notes };
  }
  // Without its metadata, the provider would begin the measurement anew each time that it is asked.
  if (observation.metadata && !safe.metadata) return { type: 'verdict', phase: 'Error', message: CANNOT_RESUME };
  return { type: 'pending', resumeAt: observation.resumeAt, unstarted: observation.unstarted, message, ...notes };
}

/** The result's shape, numbers and booleans, with a mask for each string and each key that is not spelt out. */
export function masked(result: unknown, spelt: ReadonlySet<string>): unknown {
  if (typeof result === 'string') return spelt.has(result) || NUMBER.test(result) ? result : MASK;
  if (Array.isArray(result)) return result.map((item) => masked(item, spelt));
  if (typeof result !== 'object' || result === null || result instanceof Time) return result;
  let hidden = 0;
  const nameOf = (key: string): string => (spelt.has(key) ? key : `${MASK}${++hidden > 1 ? hidden : ''}`);
  return Object.fromEntries(Object.entries(result).map(([key, value]) => [nameOf(key), masked(value, spelt)]));
}

/** Serin cannot tell what a plugin's IDs look like, and the plugin could not go on without them. */
function neededToResume({ type, metadata, state }: Observation): Observation['safe'] {
  return { state, metadata: type === 'pending' ? metadata : undefined };
}

function shownValue({ result, value }: Observation & { type: 'result' }, spelt: ReadonlySet<string>): string {
  if (typeof result === 'string' && value === result) return masked(result, spelt) as string;
  return isNumeric(value) ? value : (JSON.stringify(masked(result, spelt)) ?? 'null');
}

/** Whether it is a number or lists of them, in any provider's notation. */
function isNumeric(value: string): boolean {
  return value.split(/[ ,[\]]+/).every((word) => NUMBER.test(word) || CONSTANTS.includes(word));
}
