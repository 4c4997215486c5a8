import { pino } from 'pino';
import type { Log } from '../../runtime/log.ts';
import { printable } from '../terminal/text.ts';
import type { ControllerFlags } from './flags.ts';
import { bufferedStdout } from './log-buffer.ts';

/** One line an entry, on standard output: JSON, or `key=value` pairs. */
export function logFor({ loglevel, logformat }: Pick<ControllerFlags, 'loglevel' | 'logformat'>): Log {
  // A gap in the log is reported at every level.
  const write = bufferedStdout((lines) =>
    log.child({}, { level: 'warn' }).warn({ lines }, 'dropped log lines, since standard output was read too slowly'),
  );
  const log = pino(
    {
      level: loglevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: logformat === 'text' ? (line) => write(asText(line)) : write },
  );
  return log;
}

function asText(line: string): string {
  const { time, level, msg, ...fields } = JSON.parse(line);
  const pairs = Object.entries({ time, level, msg, ...fields }).map(([key, value]) => `${key}=${quoted(value)}`);
  return `${printable(pairs.join(' '))}\n`;
}

function quoted(value: unknown): string {
  return /^[\w./:,-]+$/.test(String(value)) ? String(value) : JSON.stringify(String(value));
}
