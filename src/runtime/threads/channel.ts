// What the main thread and a worker thread ask of each other. Every call has a number, by which both know it.

import type { MessagePort, Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { ApiError, type Cluster } from '../../cluster/port.ts';
import { messageOf } from '../log.ts';

export type Verb = Exclude<keyof Cluster, 'watch'>;

export interface WorkerSide {
  call(id: number, name: string, input: unknown): Promise<unknown>;
  abort(id: number): void;
}

export interface MainSide {
  request(id: number, verb: Verb, args: unknown[]): Promise<unknown>;
  takeTurn(id: number): Promise<void>;
  endTurn(id: number): void;
  takeRoom(id: number): Promise<void>;
}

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
    on: (listener) => void port.on('message', listener),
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
