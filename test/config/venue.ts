// What a story about spec.config needs of the cluster that it is played on.
import type { Clock } from '../../src/cluster/clock.ts';
import type { Cluster } from '../../src/cluster/port.ts';

export interface Request {
  verb: string;
  /** The plural of its kind. */
  resource: string;
  /** Empty for every namespace. */
  namespace: string;
  name?: string | undefined;
  labelSelector?: string | undefined;
  /** Whether it is a watch that has yet to end. */
  isOpen: boolean;
}

/** Gives the message with which a write of a Secret's copy is refused. It is given the copy's `data`. */
export type Refusal = (data: Record<string, string>) => string;

/** One namespace of a cluster whose controller may take snapshots of both kinds. */
export interface Venue {
  cluster: Cluster;
  clock: Clock;
  namespace: string;
  /** Aborts when the test ends. */
  signal: AbortSignal;
  /** Runs the assertions until they pass, and rejects with their failure when it has waited too long. */
  eventually<T>(assertions: () => T | Promise<T>): Promise<T>;
  /** The controller's, for this namespace or for all. */
  requests(): Request[];
  /** The controller's, at the level debug. */
  logs(): string;
  metrics(): Promise<string>;
  /** Has admission refuse the controller this verb on copies of Secrets, until the function that it gives is called. */
  refuse(verb: 'create' | 'delete', refusal: Refusal): Promise<() => void>;
}
