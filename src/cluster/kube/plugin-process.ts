// Runs a program that a kubeconfig names. The client library's own runners have no time limit, and two block the event loop.
import { spawn } from 'node:child_process';

export interface Command {
  command: string;
  args?: readonly string[] | null | undefined;
  /** Added to this process's own. */
  env?: readonly { name: string; value: string }[] | null | undefined;
  /** The command is a line for the shell. */
  shell?: boolean;
}

export interface Patience {
  /** Aborts when the output is no longer wanted. */
  signal?: AbortSignal | undefined;
  limitMs?: number | undefined;
}

/** Less than a request's time limit, so that the request's error names the plugin. */
const LIMIT_MS = 25_000;
/** Enough to sign in with a browser. */
export const LIMIT_AT_TERMINAL_MS = 300_000;
const LONGEST_OUTPUT = 2 ** 20;
const LONGEST_COMPLAINT = 2000;

export function isAtTerminal(): boolean {
  return process.stdin.isTTY === true;
}

/** Gives what it prints. One that takes too long is killed, with all that it has started. */
export function outputOf({ command, args, env, shell }: Command, { signal, limitMs }: Patience): Promise<string> {
  signal?.throwIfAborted();
  // At a terminal a person may be signing in, and the plugin stays in the process group that can prompt and be interrupted.
  const isAttended = isAtTerminal();
  const detached = !isAttended && process.platform !== 'win32';
  const limit = limitMs ?? (isAttended ? LIMIT_AT_TERMINAL_MS : LIMIT_MS);
  const added = Object.fromEntries(env?.map(({ name, value }) => [name, value]) ?? []);
  const child = spawn(command, args ?? [], {
    env: { ...process.env, ...added },
    shell,
    detached,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  return new Promise((resolve, reject) => {
    let [output, complaint] = ['', ''];
    const kill = (): void => {
      try {
        if (detached && child.pid) process.kill(-child.pid, 'SIGKILL');
        else child.kill('SIGKILL');
      } catch {
        // It has ended by itself.
      }
    };
    const settle = (error?: Error): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abandon);
      process.off('exit', kill);
      if (error) reject(error);
      else resolve(output);
    };
    const end = (reason: string): void => {
      kill();
      // A process that has left the group may hold these open.
      child.stdout.destroy();
      child.stderr.destroy();
      settle(new Error(reason));
    };
    const abandon = (): void => end('the client is closed');
    const timer = setTimeout(() => end(`its plugin did not finish within ${limit / 1000} s, and was killed`), limit);
    if (!isAttended) signal?.addEventListener('abort', abandon);
    process.on('exit', kill);
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > LONGEST_OUTPUT) end('its plugin printed more than 1 MiB, and was killed');
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(-LONGEST_COMPLAINT);
    });
    child.on('error', settle);
    child.on('close', (code, killer) =>
      settle(code === 0 ? undefined : new Error(complaint.trim() || `its plugin ended with ${code ?? killer}`)),
    );
  });
}
