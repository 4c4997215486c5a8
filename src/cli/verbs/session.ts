// One run of a verb: its cluster, where it prints, and how its failures are worded.

import type { Argument } from 'commander';
import { stringify } from 'yaml';
import { type Kind, type Ref, ROLLOUT } from '../../api/kinds.ts';
import { systemClock } from '../../cluster/clock.ts';
import { type Connection, connect } from '../../cluster/kube/connect.ts';
import { NoAnswer } from '../../cluster/kube/transport.ts';
import { hasStatus } from '../../cluster/port.ts';
import { follow } from '../../operate/follow.ts';
import { type Reader, unlessForbidden } from '../../operate/read.ts';
import { Refusal } from '../../operate/state/refusal.ts';
import { rolloutNamed } from '../../operate/target.ts';
import type { ConnectionFlags } from '../flags/connection.ts';
import { kindFor, plainName, withKind } from '../flags/names.ts';
import { paintFor } from '../terminal/style.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { printable } from '../terminal/text.ts';
import type { Look } from './look.ts';

export interface Flags extends ConnectionFlags {
  output?: 'text' | 'wide' | 'json' | 'yaml';
  color?: boolean;
  watch?: boolean;
}

interface Watching {
  /** Default, and for 0: no limit. */
  timeoutMs?: number | undefined;
  /** Default: a line on standard error. */
  warn?: ((text: string) => void) | undefined;
}

// Both encoders let through some characters that terminals act on. Within double quotes, their escapes mean the same.
const YAML = {
  version: '1.1',
  aliasDuplicateObjects: false,
  lineWidth: 0,
  defaultKeyType: 'PLAIN',
  defaultStringType: 'QUOTE_DOUBLE',
} as const;

export async function inSession(terminal: Terminal, flags: Flags, verb: (s: Session) => Promise<void>): Promise<void> {
  const cluster = await connect(flags);
  try {
    mustBeNamespace(cluster.namespace);
    await verb(new Session(terminal, flags, cluster));
  } catch (error) {
    const fix = fixFor(error);
    throw fix ? new Error(`${(error as Error).message.replace(/\.$/, '')}. ${fix}`) : error;
  } finally {
    await cluster.close();
  }
}

export function mustBeNamespace(name: string): string {
  if (/^[a-z0-9-]+$/.test(name)) return name;
  throw new Error(`${JSON.stringify(name)} cannot be a namespace; use a-z, 0-9 and hyphens.`);
}

function fixFor(error: unknown): string | undefined {
  if (error instanceof NoAnswer) return 'Check that the cluster is up, and that the kubeconfig and context are right.';
  if (hasStatus(error, 401)) return 'Sign in to the cluster again, or choose another --context.';
  if (hasStatus(error, 403)) return 'Ask an administrator for that permission, or choose another --context.';
  if (error instanceof Refusal && error.reason === 'missing') return 'Check the name, --namespace and --context.';
  return undefined;
}

export class Session {
  readonly terminal: Terminal;
  readonly flags: Flags;
  readonly cluster: Connection;
  #interrupt: AbortSignal | undefined;

  constructor(terminal: Terminal, flags: Flags, cluster: Connection) {
    this.terminal = terminal;
    this.flags = flags;
    this.cluster = cluster;
  }

  get isText(): boolean {
    return this.flags.output === 'text' || this.flags.output === 'wide';
  }

  get interrupted(): boolean {
    return this.#interrupt?.aborted === true;
  }

  get look(): Look {
    const { stdout } = this.terminal;
    return {
      now: systemClock.now(),
      paint: this.flags.color === false ? (_style, text) => text : paintFor(stdout),
      width: (stdout.isTTY && stdout.columns) || Number.POSITIVE_INFINITY,
    };
  }

  ref(kind: Kind, name: string): Ref {
    return { kind, namespace: this.cluster.namespace, name };
  }

  /**
   * The names in an argument that takes several. `abort rollout web` usually names one Rollout, but it names two in a
   * namespace that has a Rollout called `rollout`.
   */
  async names(argument: Argument, words: string[]): Promise<string[]> {
    const [first = '', ...rest] = words;
    const kind = rest.length > 0 ? kindFor(argument, first) : undefined;
    if (!kind) return words.map((word) => plainName(argument, word));
    if (!(await this.cluster.get(this.ref(ROLLOUT, first)).catch(unlessForbidden)))
      return rest.map((word) => plainName(argument, withKind(kind, word)));
    this.note(`note: a Rollout is named "${first}", so that is taken as a name. To give a kind, write ${first}/NAME.`);
    return words.map((word) => plainName(argument, word));
  }

  /** Takes a Rollout's name, or a workload's `KIND/NAME`. */
  rollout(argument: string): Promise<Ref> {
    return rolloutNamed(this.cluster, systemClock, this.cluster.namespace, argument);
  }

  /** Prints `data` with `-o json` or `-o yaml`, and otherwise the text. */
  print(data: unknown, text: (look: Look) => string[]): void {
    const lines = this.isText ? text(this.look) : this.#encode(data);
    this.terminal.stdout.write(lines.map((line) => `${line}\n`).join(''));
  }

  note(text: string): void {
    this.terminal.stderr.write(`${printable(text)}\n`);
  }

  /** One result or, when watching, each until an interrupt or the end of the time. A lost connection is told of once. */
  async *results<T>(read: (reader: Reader) => Promise<T>, { timeoutMs, warn }: Watching = {}): AsyncGenerator<T> {
    if (!this.flags.watch) return yield await read(this.cluster);
    const stop = new AbortController();
    this.#interrupt = this.terminal.onInterrupt();
    this.#interrupt.addEventListener('abort', () => stop.abort());
    const cancel = timeoutMs ? systemClock.after(timeoutMs, () => stop.abort()) : undefined;
    let connected = true;
    const onTrouble = (error: unknown): void => {
      const warning = `warning: lost the cluster, and still trying. ${(error as Error).message}`;
      if (connected) warn ? warn(warning) : this.note(warning);
      connected = false;
    };
    try {
      for await (const result of follow(
        { cluster: this.cluster, clock: systemClock, signal: stop.signal, onTrouble },
        read,
      )) {
        connected = true;
        yield result;
      }
    } finally {
      cancel?.();
    }
  }

  /** While watching, each result is one line of JSON or one YAML document. */
  #encode(data: unknown): string[] {
    const { output, watch } = this.flags;
    const text = output === 'json' ? JSON.stringify(data, null, watch ? 0 : 2) : `---\n${stringify(data, YAML)}`;
    return text.trimEnd().split('\n').map(printable);
  }
}
