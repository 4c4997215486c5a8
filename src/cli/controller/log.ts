import { pino } from 'pino';
import type { Log } from '../../runtime/log.ts';
import { printable } from '../terminal/text.ts';
import type { ControllerFlags } from './flags.ts';

/** A write for each line would be a twentieth of the controller's CPU. */
const GATHER_MS = 100;

/** One line an entry, on standard output: JSON, or `key=value` pairs. */
export function logFor({ loglevel, logformat }: Pick<ControllerFlags, 'loglevel' | 'logformat'>): Log {
  const write = gathering();
  return pino(
    {
      level: loglevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: logformat === 'text' ? (line) => write(asText(line)) : write },
  );
}

/** pino's own buffer would hold up the controller while a reader is slow, and its exit once a reader has gone. */
function gathering(): (line: string) => void {
  let gathered = '';
  const flush = (): void => {
    if (gathered) process.stdout.write(gathered);
    gathered = '';
  };
  process.on('exit', flush);
  return (line) => {
    if (!gathered) setTimeout(flush, GATHER_MS);
    gathered += line;
  };
}

function asText(line: string): string {
  const { time, level, msg, ...fields } = JSON.parse(line);
  const pairs = Object.entries({ time, level, msg, ...fields }).map(([key, value]) => `${key}=${quoted(value)}`);
  return `${printable(pairs.join(' '))}\n`;
}

function quoted(value: unknown): string {
  return /^[\w./:,-]+$/.test(String(value)) ? String(value) : JSON.stringify(String(value));
}
