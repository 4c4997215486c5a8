import { destination, pino } from 'pino';
import type { Log } from '../../controller/log.ts';
import { printable } from '../text.ts';
import type { ControllerFlags } from './flags.ts';

/** A write for each line would be a twentieth of the controller's CPU. */
const GATHER_MS = 200;
const GATHER_BYTES = 8192;

/** One line an entry, on standard output: JSON, or `key=value` pairs. */
export function logFor({ loglevel, logformat }: Pick<ControllerFlags, 'loglevel' | 'logformat'>): Log {
  const output = destination({ sync: true, minLength: GATHER_BYTES, periodicFlush: GATHER_MS });
  process.on('exit', () => output.flushSync());
  return pino(
    {
      level: loglevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    logformat === 'text' ? { write: (line) => output.write(asText(line)) } : output,
  );
}

function asText(line: string): string {
  const { time, level, msg, ...fields } = JSON.parse(line);
  const pairs = Object.entries({ time, level, msg, ...fields }).map(([key, value]) => `${key}=${quoted(value)}`);
  return `${printable(pairs.join(' '))}\n`;
}

function quoted(value: unknown): string {
  return /^[\w./:,-]+$/.test(String(value)) ? String(value) : JSON.stringify(String(value));
}
