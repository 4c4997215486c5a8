import { print, toNumber } from './values.ts';

/** A part of the format as it stands, or an argument as its verb wrote it. */
export interface Piece {
  text: string;
  verb?: string;
}

// Widths have at most three digits, so that a short format cannot ask for much.
const VERB = /%([-+ 0#]{0,5})(\d{0,3})(?:\.(\d{0,2}))?([a-zA-Z%])|[^%]+|%/g;

/** Go's Sprintf. It does not tell whole numbers from others, so `%d` and `%f` take both. */
export function sprintf(format: string, args: readonly unknown[]): Piece[] {
  let next = 0;
  return [...format.matchAll(VERB)].map(([text, flags = '', width, precision, verb]) => {
    if (verb === undefined || verb === '%') return { text: verb ?? text };
    if (next >= args.length) return { text: `%!${verb}(MISSING)` };
    const written = write(verb, args[next++], precision === undefined ? undefined : Number(precision));
    const signed = flags.includes('+') && 'dfeg'.includes(verb) && !written.startsWith('-') ? `+${written}` : written;
    return { text: pad(signed, flags, Number(width)), verb };
  });
}

function write(verb: string, value: unknown, precision: number | undefined): string {
  switch (verb) {
    case 'd':
      return String(Math.trunc(toNumber(value)));
    case 'f':
      return toNumber(value).toFixed(precision ?? 6);
    case 'e':
      return toNumber(value)
        .toExponential(precision ?? 6)
        .replace(/(?<=e[+-])\d$/, '0$&');
    case 'x':
      return typeof value === 'number' ? Math.trunc(value).toString(16) : Buffer.from(print(value)).toString('hex');
    case 'X':
      return write('x', value, precision).toUpperCase();
    case 'q':
      return JSON.stringify(print(value));
    default:
      return typeof value === 'string' && precision !== undefined
        ? [...value].slice(0, precision).join('')
        : print(value);
  }
}

function pad(text: string, flags: string, width: number): string {
  if (flags.includes('-')) return text.padEnd(width);
  if (!flags.includes('0')) return text.padStart(width);
  const sign = /^[+-]/.exec(text)?.[0] ?? '';
  return sign + text.slice(sign.length).padStart(width - sign.length, '0');
}
