/** What a command needs of its process. */
export interface Terminal {
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  /** From this call on, an interrupt aborts the signal and leaves the command to end by itself. */
  onInterrupt(): AbortSignal;
}

export const processTerminal: Terminal = {
  stdout: process.stdout,
  stderr: process.stderr,
  onInterrupt() {
    const interrupt = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());
    return interrupt.signal;
  },
};
