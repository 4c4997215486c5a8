import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { waitFor } from './wait.ts';

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface Child {
  process: ChildProcess;
  exited: Promise<Exit>;
  /** All that it has written to stdout and stderr. */
  logs(): string;
  /** Sends the signal, SIGTERM by default, and waits for the exit. */
  stop(signal?: NodeJS.Signals): Promise<Exit>;
  /** Waits for `check`, and fails at once, with the logs, if the process ends first. */
  until(what: string, check: () => unknown): Promise<void>;
}

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A temporary folder and some processes, none of which outlives this process. */
export class Sandbox {
  readonly folder = mkdtempSync(join(tmpdir(), 'serin-rig-'));
  readonly #janitor = spawn(process.execPath, [join(ROOT, 'test/rig/janitor.mjs'), this.folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  readonly #swept = once(this.#janitor, 'exit');
  readonly #children: Child[] = [];

  path(name: string): string {
    return join(this.folder, name);
  }

  /** Returns the file's path. */
  write(name: string, content: string | object): string {
    writeFileSync(this.path(name), typeof content === 'string' ? content : JSON.stringify(content));
    return this.path(name);
  }

  /** Runs in the repository's root, in a process group of its own. */
  spawn(name: string, [command, ...args]: string[], { ipc = false, env = process.env } = {}): Child {
    const file = this.path(`${name}-${this.#children.length}.log`);
    const log = openSync(file, 'a');
    const stdio = ['ignore' as const, log, log, ...(ipc ? ['ipc' as const] : [])];
    const started = spawn(command as string, args, { cwd: ROOT, detached: true, env, stdio });
    closeSync(log);
    this.#tell('+', started);
    started.once('exit', () => this.#tell('-', started));
    const child = asChild(name, started, file);
    this.#children.push(child);
    return child;
  }

  async close(): Promise<void> {
    this.#janitor.stdin.end();
    await Promise.allSettled([this.#swept, ...this.#children.map((child) => child.exited)]);
  }

  #tell(change: '+' | '-', { pid }: ChildProcess): void {
    if (pid && this.#janitor.stdin.writable) this.#janitor.stdin.write(`${change}${pid}\n`);
  }
}

function asChild(name: string, process: ChildProcess, logFile: string): Child {
  const exited = once(process, 'exit').then(([code, signal]) => ({ code, signal }));
  const ended = () => process.exitCode !== null || process.signalCode !== null;
  const logs = () => readFileSync(logFile, 'utf8');
  const tail = () => `\nThe log of ${name} ends:\n${logs().slice(-3000)}`;
  return {
    process,
    exited,
    logs,
    stop(signal = 'SIGTERM') {
      process.kill(signal);
      return exited;
    },
    async until(what, check) {
      await waitFor(
        () => what + tail(),
        () => ended() || check(),
        { timeoutMs: 120_000 },
      );
      if (ended()) throw new Error(`${name} ended before ${what}${tail()}`);
    },
  };
}

/** Below the range that outgoing connections draw from, so that none takes the port while its server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
}
