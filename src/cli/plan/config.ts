// The changes to configuration that an update carries, whatever the format. Users' text has passed through `printable`.
import { describeConfig } from '../../api/config.ts';
import { lineChanges } from '../../operate/config/lines.ts';
import type { ConfigChange, Forecast } from '../../plan/report.ts';
import { hasValues, type KeyChange } from '../../workloads/config/difference.ts';
import { counted, duration, printable } from '../terminal/text.ts';

/** One ConfigMap or Secret. */
export interface Difference {
  title: string;
  lines: Line[];
}

export interface Line {
  kind: 'key' | 'added' | 'removed' | 'omission';
  text: string;
}

/** For all the objects of one Rollout, so that a plan still fits in a comment on a pull request. */
const MOST_LINES = 150;
/** However many lines the objects before it have taken, each gets these. */
const LEAST_LINES = 5;

export function differencesOf({ config }: Forecast): Difference[] {
  let room = MOST_LINES;
  return (config?.changes ?? []).map((change) => {
    const lines = linesOf(change.keys ?? [], Math.max(room, LEAST_LINES));
    room -= lines.length;
    return { title: printable(titleOf(change)), lines };
  });
}

function titleOf(object: ConfigChange): string {
  const { formerName, change, keys } = object;
  const subject = describeConfig(object);
  if (change === 'unknown') return `${subject} cannot be compared, since one of its two contents is not at hand.`;
  const changed = formerName === undefined ? 'changes' : `takes the place of ${JSON.stringify(formerName)}`;
  const words = `${subject} ${{ added: 'is new to the pods', removed: 'is no longer used', changed }[change]}`;
  if (!keys) return `${words}. Its keys are not at hand.`;
  if (keys.length > 0) return `${words}:`;
  return change === 'changed' ? `${words}, with the same content.` : `${words}.`;
}

/** Which keys changed matters more than how, so each keeps a line for itself before any value gets one. */
function linesOf(keys: KeyChange[], room: number): Line[] {
  const shown = keys.slice(0, room);
  let left = room - shown.length;
  const lines = shown.flatMap((key): Line[] => {
    const values = valuesOf(key, left);
    left = Math.max(0, left - values.length);
    return [{ kind: 'key', text: printable(`${key.key}: ${key.change}`) }, ...values];
  });
  const omitted = keys.length - shown.length;
  return omitted > 0 ? [...lines, omission(counted(omitted, 'more key'))] : lines;
}

function valuesOf(key: KeyChange, room: number): Line[] {
  const { before, after } = key;
  if (!hasValues(key) || room === 0) return [];
  const { lines, truncated } = lineChanges(before, after);
  const isFile = [before, after].some((value) => value?.trimEnd().includes('\n'));
  const width = Math.max(0, ...lines.map(({ number }) => String(number).length));
  const shown = lines.slice(0, room).map(({ change: kind, number, text }): Line => {
    const place = isFile ? `${String(number).padStart(width)}  ` : '';
    // A tab is only indentation, which its escape would make hard to read.
    return { kind, text: `${kind === 'added' ? '+' : '-'} ${place}${printable(text.replaceAll('\t', '  '))}` };
  });
  return truncated || shown.length < lines.length ? [...shown, omission('more lines')] : shown;
}

function omission(what: string): Line {
  return { kind: 'omission', text: `… and ${what}, which -o json has` };
}

export function assumptionsOnConfig({ config, live }: Forecast): string[] {
  if (!config) return [];
  const { settleSeconds, changes } = config;
  const wait = `The times include the ${duration(settleSeconds)} of spec.config.settleSeconds before the update starts.`;
  const same = `No snapshotted object differs from ${live ? "the stable's" : 'that in the files of --from'}.`;
  return [...(settleSeconds > 0 ? [wait] : []), ...(changes?.length === 0 ? [same] : [])];
}
