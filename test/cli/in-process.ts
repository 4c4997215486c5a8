// Runs the command line without a process of its own, which would cost a second or two each time.
import { run } from '../../src/cli/program.ts';
import type { Terminal } from '../../src/cli/terminal/terminal.ts';

/** With a size, its output is a terminal that has colours. */
export function fakeTerminal(size?: { columns: number; rows: number }) {
  const output = { stdout: '', stderr: '' };
  const interrupt = new AbortController();
  const stream = (name: keyof typeof output) => ({
    write(text: string) {
      output[name] += text;
    },
    ...(size && { ...size, isTTY: true, hasColors: () => true }),
  });
  const terminal = { stdout: stream('stdout'), stderr: stream('stderr'), onInterrupt: () => interrupt.signal };
  return { terminal: terminal as unknown as Terminal, output, interrupt: () => interrupt.abort() };
}

/** The result can be awaited, and meanwhile has the output so far. */
export function serin(args: string[], size?: Parameters<typeof fakeTerminal>[0]) {
  const { terminal, output, interrupt } = fakeTerminal(size);
  const ended = run(args, terminal).then((code) => ({ ...output, code }));
  return Object.assign(ended, { output, interrupt });
}
