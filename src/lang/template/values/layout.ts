// Writes a time by one of Go's layouts, which show how 15:04:05 on Monday 2 January 2006 at -0700 would look.
import { type Time, Zone } from '../../expr/values/time.ts';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

const PART = /January|Jan|Monday|Mon|MST|2006|[Z-]07(?::?00)?|[.,](?:0+|9+)(?!\d)|0[1-6]|15|_2(?!006)|[1-5]|PM|pm/g;

const padded = (number: number, width = 2): string => String(number).padStart(width, '0');

export function formatTime(time: Time, layout: string): string {
  const clock = time.wallClock();
  const offset = Math.round((clock.getTime() - time.ms) / 60_000);
  const [hours, minutes] = [padded(Math.floor(Math.abs(offset) / 60)), padded(Math.abs(offset) % 60)];
  const zone = (part: string): string =>
    `${offset < 0 ? '-' : '+'}${hours}${part.includes(':') ? ':' : ''}${part.endsWith('00') ? minutes : ''}`;
  const parts: Record<string, string> = { ...fieldsOf(clock), MST: time.zone === Zone.UTC ? 'UTC' : zone('-0700') };
  return layout.replace(PART, (part) => {
    if (/^[Z-]/.test(part)) return part.startsWith('Z') && offset === 0 ? 'Z' : zone(part);
    if (!/^[.,]/.test(part)) return parts[part] ?? part;
    const fraction = (part.charAt(0) + padded(clock.getUTCMilliseconds(), 3)).padEnd(10, '0').slice(0, part.length);
    return part.endsWith('9') ? fraction.replace(/[.,]?0*$/, '') : fraction;
  });
}

function fieldsOf(clock: Date): Record<string, string> {
  const [month = '', day = '', hour] = [MONTHS[clock.getUTCMonth()], DAYS[clock.getUTCDay()], clock.getUTCHours()];
  const numbers = [
    clock.getUTCMonth() + 1,
    clock.getUTCDate(),
    hour % 12 || 12,
    clock.getUTCMinutes(),
    clock.getUTCSeconds(),
  ];
  return {
    ...Object.fromEntries(numbers.map((number, i) => [i + 1, String(number)])),
    ...Object.fromEntries(numbers.map((number, i) => [padded(i + 1), padded(number)])),
    January: month,
    Jan: month.slice(0, 3),
    Monday: day,
    Mon: day.slice(0, 3),
    2006: padded(clock.getUTCFullYear(), 4),
    '06': padded(clock.getUTCFullYear() % 100),
    15: padded(hour),
    _2: String(clock.getUTCDate()).padStart(2),
    PM: hour < 12 ? 'AM' : 'PM',
    pm: hour < 12 ? 'am' : 'pm',
  };
}
