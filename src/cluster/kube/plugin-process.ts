// Runs a program that a kubeconfig names. The client library's own runners have no time limit, and two block the event loop.
import { spawn } from 'node:child_process';

export interface Command {
  command: string;
  args?: readonly string[] | null | undefined;
  /** Added to this process's own. */
  env?: readonly { name: string; value: string }[] | null | undefined;
  /** The command is a line for the shell. */
  shell?: boolean;
  /** It is given this process's standard input. */
  isInteractive?: boolean;
  /** Said if the program is not found. */
  installHint?: string | undefined;
}

export interface Patience {
  /** Aborts when the output is no longer wanted. */
  signal?: AbortSignal | undefined;
  limitMs?: number | undefined;
}

export interface RunOptions extends Patience {
  /** The program writes to this process's standard error. Otherwise what it writes there is dropped, since it may be a secret. */
  sharesTerminal?: boolean | undefined;
}

/** Less than a request's time limit, so that the request's error names the plugin. */
const LIMIT_MS = 25_000;
/** Enough to sign in with a browser. */
export const LIMIT_AT_TERMINAL_MS = 300_000;
const LONGEST_OUTPUT = 2 ** 20;
const UNSHOWN =
  '; its standard error may hold a secret and is not shown, so run kubectl with this kubeconfig to read it';

/** A person can follow a prompt on standard error even while standard input is a pipe. */
export function isAtTerminal(): boolean {
  return process.stdin.isTTY === true || isWatchedByPerson();
}

/** A pod can have a terminal too, which is then its log. */
export function isWatchedByPerson(): boolean {
  return process.stderr.isTTY === true && !process.env.KUBERNETES_SERVICE_HOST;
}

/** Gives what it prints. One that takes too long is killed, with all that it has started. */
export function outputOf(
  { command, args, env, shell, isInteractive, installHint }: Command,
  { signal, limitMs, sharesTerminal }: RunOptions,
): Promise<string> {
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
    stdio: [isInteractive ? 'inherit' : 'ignore', 'pipe', sharesTerminal ? 'inherit' : 'ignore'],
  });
  return new Promise((resolve, reject) => {
    let output = '';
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
      // A process that has left the group may hold this open.
      child.stdout?.destroy();
      settle(new Error(reason));
    };
    const abandon = (): void => end('the client is closed');
    const timer = setTimeout(() => end(`its plugin did not finish within ${limit / 1000} s, and was killed`), limit);
    if (!isAttended) signal?.addEventListener('abort', abandon);
    process.on('exit', kill);
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > LONGEST_OUTPUT) end('its plugin printed more than 1 MiB, and was killed');
    });
    child.on('error', (error: NodeJS.ErrnoException) => {
      const fix = installHint?.trim() || 'install it, or correct the command in the kubeconfig';
      settle(error.code === 'ENOENT' ? new Error(`its plugin ${command} is not found; ${fix}`) : error);
    });
    child.on('close', (code, killer) =>
      settle(
        code === 0 ? undefined : new Error(`its plugin ended with ${code ?? killer}${sharesTerminal ? '' : UNSHOWN}`),
      ),
    );
  });
}
