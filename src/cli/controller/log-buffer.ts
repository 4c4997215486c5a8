// pino's own buffer would hold up the controller while a reader is slow, and its exit once a reader has gone.

/** A write for each line would be a twentieth of the controller's CPU. */
const GATHER_MS = 100;

/** In characters, which makes some 20,000 typical lines. */
const MOST_WAITING = 4 * 2 ** 20;

/**
 * Gives a function that writes a line to standard output and never waits. Once too much is waiting for the reader, lines are
 * dropped until the reader has caught up. `reportDropped` is then called with their number, so that what it logs marks the gap.
 */
export function bufferedStdout(reportDropped: (lines: number) => void): (line: string) => void {
  let gathered = '';
  /** What is gathered, and what the stream has been given but has not written. */
  let waiting = 0;
  let dropped = 0;

  const flush = (): void => {
    const { length } = gathered;
    if (length > 0) process.stdout.write(gathered, () => onWritten(length));
    gathered = '';
  };
  const onWritten = (length: number): void => {
    waiting -= length;
    if (waiting > 0 || dropped === 0) return;
    const lines = dropped;
    dropped = 0;
    reportDropped(lines);
  };

  process.on('exit', flush);
  return (line) => {
    if (dropped > 0 || waiting >= MOST_WAITING) {
      dropped++;
      return;
    }
    if (!gathered) setTimeout(flush, GATHER_MS);
    gathered += line;
    waiting += line.length;
  };
}
