// What a RolloutPolicy says. It is read here apart from the controller, and only in the forms that the tests write.
import { memoise } from '../../../src/api/memoise.ts';
import type { KubeObject, LabelSelector } from '../../../src/api/objects.ts';
import { pauseMs, type Step } from '../manifest.ts';

export const POLICY_KIND = 'RolloutPolicy';

export interface Freeze {
  reason: string;
  from?: string;
  until?: string;
  schedule?: string;
  duration?: string;
  timeZone?: string;
}

export interface Policy extends KubeObject {
  spec: {
    selector?: LabelSelector;
    namespaceSelector?: LabelSelector;
    freezes?: Freeze[];
    approval?: { groups: string[]; count?: number; aboveWeight?: number };
    override?: { groups: string[] };
    strategy?: { canary: { steps?: Step[] } };
  };
}

const MINUTE_MS = 60_000;
const DAILY = /^([\d,]+) (\d+) \* \* \*$/;

export function nameOf({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}

export function isMalformed({ matchExpressions = [] }: LabelSelector = {}): boolean {
  return matchExpressions.some(({ operator, values = [] }) => operator === 'In' && values.length === 0);
}

export function isInvalidPolicy({ spec: { selector, freezes = [], approval, strategy } }: Policy): boolean {
  return (
    isMalformed(selector) ||
    freezes.some(({ schedule }) => schedule !== undefined && !DAILY.test(schedule)) ||
    approval?.count === 0 ||
    (strategy?.canary.steps ?? []).some(({ setWeight = 0 }) => setWeight < 0)
  );
}

export function isFrozenAt({ spec: { freezes = [] } }: Policy, time: number): boolean {
  return freezes.some((freeze) =>
    freeze.schedule
      ? isScheduledAt(freeze, time)
      : !(time < Date.parse(freeze.from ?? '')) && !(time >= Date.parse(freeze.until ?? '')),
  );
}

/** It tries each minute at which a freeze that is still in force could have begun. */
function isScheduledAt(freeze: Freeze, time: number): boolean {
  const [, minutes = '', hour] = DAILY.exec(freeze.schedule ?? '') ?? [];
  for (let start = time - (time % MINUTE_MS); start + pauseMs(freeze) > time; start -= MINUTE_MS) {
    const [shownHour, shownMinute] = clockOf(freeze).format(start).split(':').map(Number);
    if (
      shownHour === Number(hour) &&
      minutes
        .split(',')
        .map(Number)
        .includes(shownMinute as number)
    )
      return true;
  }
  return false;
}

const clockOf = memoise(
  ({ timeZone = 'UTC' }: Freeze) => new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' }),
);
