import { fileURLToPath } from 'node:url';
import type { KubeObject } from '../../../src/api/objects.ts';
import type { Clock } from '../../../src/cluster/clock.ts';
import type { Cluster } from '../../../src/cluster/port.ts';
import type { Change } from '../../checker/change.ts';
import type { ExitReason } from '../../rig/crashes.ts';
import type { Metrics } from './metrics.ts';
import type { Interference } from './scenario.ts';

/** One namespace of a cluster on which a controller runs. */
export interface Stage {
  cluster: Cluster;
  namespace: string;
  clock: Clock;
  /** How long a scenario's second lasts here, in seconds. */
  pace: number;
  /** How far off the time of a change may be. */
  toleranceMs: number;
  /** How long a change may take to reach the controller. */
  staleMs: number;
  /** Whether time is virtual. Only then is "no later than" checked, and a long rest affordable. */
  virtual: boolean;
  metrics: Metrics;

  changes(): Change[];
  /** Tells the stage of a write that the script made. */
  byUser(written: KubeObject): void;
  /** Deletes for the script. What the object owns goes with it, unless that is to be orphaned. */
  delete(object: KubeObject, dependents?: 'orphan'): Promise<void>;
  /** False when it has waited too long. */
  until(condition: () => boolean): Promise<boolean>;
  pass(seconds: number): Promise<void>;
  /** The Rollout is in place, so from now on pods are slow to start and requests flow. */
  begin(): void;
  /** What went wrong that no object shows. */
  mishaps(): string[];

  breakPods(image: string): void;
  failPods(image: string, count: number): void;
  /** One pod of a StatefulSet or DaemonSet fails its probes. */
  failPod(pod: KubeObject): void;
  crashPods(image: string, count: number, reason?: ExitReason): void;
  loopPods(image: string, afterSeconds: number, reason?: ExitReason): void;
  mendPods(image: string): void;
  interfere(interference: Interference): void;
  /** Ends the controller with no warning. On the real cluster that needs an `instanceId`, since the others share theirs. */
  killController(): Promise<void>;
  startController(): void;
  /** Deletes or applies the admission policies. On the real cluster that is for every namespace. */
  setPolicies(areInForce: boolean): Promise<unknown>;
}

export const POD_START_SECONDS = 60;
export const SETTLE_SECONDS = 5;

/** The step plugins that both clusters' controllers have. */
export const PLUGINS_FILE = fileURLToPath(new URL('plugins.yaml', import.meta.url));
