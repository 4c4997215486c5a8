// Go's times and durations, to the millisecond.
import { durationMs } from '../../../api/duration.ts';

export class Duration {
  readonly ms: number;

  constructor(ms: number) {
    this.ms = ms;
  }

  /** Go's syntax: signed, and with a unit unless it is zero. */
  static parse(text: string): Duration | undefined {
    if (!/^[+-]?(0$|[\d.].*\D$)/.test(text)) return undefined;
    const ms = durationMs(text.replace(/^-/, ''));
    return ms === undefined ? undefined : new Duration(text.startsWith('-') ? -ms : ms);
  }

  toString(): string {
    const ms = Math.abs(this.ms);
    const hours = ms >= 3_600_000 ? `${Math.floor(ms / 3_600_000)}h` : '';
    const minutes = ms >= 60_000 ? `${Math.floor(ms / 60_000) % 60}m` : '';
    const rest = ms > 0 && ms < 1000 ? `${ms}ms` : `${(ms % 60_000) / 1000}s`;
    return `${this.ms < 0 ? '-' : ''}${hours}${minutes}${rest}`;
  }

  toJSON(): number {
    return this.ms * 1e6;
  }
}

/** What loading or consulting a zone costs, in steps. */
export const ZONE_STEPS = 2000;

export class Zone {
  static readonly UTC = new Zone('UTC');
  readonly name: string;
  readonly #format: Intl.DateTimeFormat | undefined;

  private constructor(name: string, format?: Intl.DateTimeFormat) {
    this.name = name;
    this.#format = format;
  }

  static named(name: string): Zone | undefined {
    if (name === 'UTC') return Zone.UTC;
    try {
      return new Zone(name, new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' }));
    } catch {
      return undefined;
    }
  }

  /** How far its clocks are ahead of UTC at that instant. */
  offsetMs(at: number): number {
    return offsetMs(this.#format?.format(at).split('GMT')[1] ?? '');
  }

  toString(): string {
    return this.name;
  }
}

function offsetMs(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)/.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

export class Time {
  readonly ms: number;
  readonly zone: Zone;

  constructor(ms: number, zone = Zone.UTC) {
    this.ms = ms;
    this.zone = zone;
  }

  /** A Date whose UTC fields show the zone's wall clock. */
  wallClock(): Date {
    return new Date(this.ms + this.zone.offsetMs(this.ms));
  }

  toString(): string {
    return new Date(this.ms).toISOString().replace('.000', '');
  }

  toJSON(): string {
    return this.toString();
  }
}

/** Well inside what a Date can hold, in any zone. */
export const MAX_TIME_MS = 8e15;

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

/** The parts of Go's reference time, each with the field that it stands for and the text that it matches. */
const LAYOUT_PARTS: Record<string, [field: string, pattern: RegExp]> = {
  '2006': ['year', /^\d{4}/],
  'Z07:00': ['offset', /^(Z|[+-]\d\d:\d\d)/],
  '-07:00': ['offset', /^[+-]\d\d:\d\d/],
  '-0700': ['offset', /^[+-]\d{4}/],
  Monday: ['weekday', /^[A-Z][a-z]{2,5}day/],
  Mon: ['weekday', /^[A-Z][a-z]{2}/],
  Jan: ['month', /^[A-Z][a-z]{2}/],
  MST: ['offset', /^(UTC|GMT)/],
  '01': ['month', /^\d\d/],
  '02': ['day', /^\d\d/],
  '06': ['shortYear', /^\d\d/],
  '15': ['hour', /^\d\d?/],
  '04': ['minute', /^\d\d/],
  '05': ['second', /^\d\d(\.\d{1,9})?/],
};

const LAYOUT_PART = new RegExp(`${Object.keys(LAYOUT_PARTS).join('|')}|.`, 'gs');

export const USUAL_LAYOUTS = [
  '2006-01-02',
  '15:04:05',
  '2006-01-02 15:04:05',
  '2006-01-02T15:04:05Z07:00',
  '02 Jan 06 15:04 MST',
  'Monday, 02-Jan-06 15:04:05 MST',
  'Mon, 02 Jan 2006 15:04:05 MST',
];

/** Reads a time by a Go layout. `zone` applies unless the text has an offset. */
export function parseByLayout(text: string, layout: string, zone: Zone): Time | undefined {
  const fields = readFields(text, layout);
  const wall = fields && wallClockMs(fields);
  if (wall === undefined) return undefined;
  if (fields?.offset) return new Time(wall - offsetMs(fields.offset), zone);
  return new Time(wall - zone.offsetMs(wall - zone.offsetMs(wall)), zone);
}

function readFields(text: string, layout: string): Record<string, string> | undefined {
  const fields: Record<string, string> = {};
  let rest = text;
  for (const [part] of layout.replace(/05\.(0+|9+)/, '05').matchAll(LAYOUT_PART)) {
    const [field, pattern] = LAYOUT_PARTS[part] ?? [];
    const read = pattern ? pattern.exec(rest)?.[0] : part;
    if (read === undefined || !rest.startsWith(read)) return undefined;
    if (field) fields[field] = read;
    rest = rest.slice(read.length);
  }
  return rest === '' ? fields : undefined;
}

function wallClockMs(fields: Record<string, string>): number | undefined {
  const { shortYear, month = '01', day = '01', hour = '0', minute = '00', second = '00' } = fields;
  const year = fields.year ?? (shortYear ? `${shortYear >= '69' ? 19 : 20}${shortYear}` : '0000');
  const monthNumber = String(MONTHS.indexOf(month) + 1 || month).padStart(2, '0');
  const iso = `${year}-${monthNumber}-${day}T${hour.padStart(2, '0')}:${minute}:${second}Z`;
  const date = new Date(iso);
  // Date rolls 30 February over into March.
  return date.toJSON()?.slice(0, 19) === iso.slice(0, 19) ? date.getTime() : undefined;
}
