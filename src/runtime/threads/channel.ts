// What the main thread and a worker thread ask of each other. Every call has a number, by which both know it.

import type { MessagePort, Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Kind } from '../../api/kinds.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { KubeObject } from '../../api/objects.ts';
import { ApiError, type Cluster, type WatchEvent, type WatchOptions } from '../../cluster/port.ts';
import { messageOf } from '../log.ts';
import type { Pulse } from './pulse.ts';

export type Verb = Exclude<keyof Cluster, 'watch'>;

/** A call, and the namespace that it is made for. */
export interface Origin {
  id: number;
  namespace: string;
}

export interface WorkerSide {
  call(origin: Origin, name: string, input: unknown): Promise<unknown>;
  abort(id: number): void;
  beat(): void;
  watched(watchId: number, event: WatchEvent<KubeObject>): void;
}

export interface MainSide {
  started(pulse: Pulse): void;
  request(origin: Origin, verb: Verb, args: unknown[]): Promise<unknown>;
  watch(origin: Origin, watchId: number, args: [Kind, Omit<WatchOptions, 'signal'>]): Promise<void>;
  endWatch(watchId: number): void;
  takeTurn(id: number): Promise<void>;
  endTurn(id: number): void;
  takeRoom(id: number): Promise<void>;
}

/** The main thread, as a worker thread sees it. */
export type Main = BirpcReturn<MainSide, WorkerSide>;

interface Failure {
  message: string;
  status?: number;
  retryAfterMs?: number | undefined;
}

export function channelTo<Remote extends object, Local extends object>(
  port: Worker | MessagePort,
  local: Local,
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(local, {
    post: (message) => port.postMessage(message),
    // A library that a plugin uses may post messages of its own.
    on: (listener) => void port.on('message', (message: unknown) => isRecord(message) && listener(message)),
    // A thread that has been given up for dead must have no more requests sent.
    off: () => void port.removeAllListeners('message'),
    // A result that cannot be copied then fails its call, and not the thread.
    onGeneralError: (_error, answering) => answering !== undefined,
    // The library keeps what a function threw in `e`. A copy of an error would lose its class.
    serialize: (message) => (message.e ? { ...message, e: failureOf(message.e) } : message),
    deserialize: (message) => (message.e ? { ...message, e: errorOf(message.e) } : message),
    // Each function has a time limit of its own.
    timeout: -1,
  });
}

function failureOf(error: unknown): Failure {
  const message = messageOf(error);
  return error instanceof ApiError ? { message, status: error.status, retryAfterMs: error.retryAfterMs } : { message };
}

function errorOf({ message, status, retryAfterMs }: Failure): Error {
  return status === undefined ? new Error(message) : new ApiError(status, message, retryAfterMs);
}
