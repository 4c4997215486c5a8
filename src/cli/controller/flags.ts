import type { StatusFormat } from '../../api/status-format.ts';
import { VIRTUAL_SERVICE } from '../../routers/built-in/istio/settings.ts';
import { TRAEFIK_SERVICE } from '../../routers/built-in/traefik.ts';
import type { Timing } from '../../runtime/leader/term.ts';
import type { ConnectionFlags } from '../flags/connection.ts';

export interface RouterVersions {
  istioApiVersion: string;
  traefikApiGroup: string;
  traefikApiVersion: string;
}

export interface ControllerFlags extends Omit<ConnectionFlags, 'namespace'>, RouterVersions {
  namespaced?: boolean;
  namespace?: string[];
  instanceId?: string;
  controllers?: 'analysis';
  selfServiceNotificationEnabled?: boolean;
  qps: number;
  burst: number;
  leaderElect: boolean;
  shards: number;
  leaderElectionNamespace?: string;
  /** These three are in milliseconds. */
  leaderElectionLeaseDuration: number;
  leaderElectionRenewDeadline: number;
  leaderElectionRetryPeriod: number;
  settleSeconds: number;
  statusFormat: StatusFormat;
  awsVerifyTargetGroup?: boolean;
  albTagKeyResourceId: string;
  plugins?: string;
  denyAddress?: string[];
  allowAddress?: string[];
  loglevel: string;
  logformat: 'json' | 'text';
  metricsPort?: number;
  metricsport?: number;
  healthzPort?: number;
  listenAddress?: string;
  /** The flags that were given and have no effect. */
  ignored: string[];
  version: string;
}

/** Undefined if there is no election. */
export function timingOf(flags: ControllerFlags): Timing | undefined {
  if (!flags.leaderElect && flags.shards > 1)
    throw new Error('--shards divides the Rollouts through Leases; remove it, or remove --leader-elect=false.');
  if (!flags.leaderElect) return undefined;
  const { leaderElectionLeaseDuration: leaseDurationMs, leaderElectionRenewDeadline: renewDeadlineMs } = flags;
  const { leaderElectionRetryPeriod: retryPeriodMs } = flags;
  if (0 < retryPeriodMs && retryPeriodMs < renewDeadlineMs && renewDeadlineMs < leaseDurationMs)
    return { leaseDurationMs, renewDeadlineMs, retryPeriodMs };
  throw new Error(
    `--leader-election-retry-period (${retryPeriodMs / 1000}s), -renew-deadline (${renewDeadlineMs / 1000}s) and ` +
      `-lease-duration (${leaseDurationMs / 1000}s) must each be longer than the last, as 2s, 10s and 15s are.`,
  );
}

/** What the cluster calls the API versions that the routers ask for. */
export function servedVersions(flags: RouterVersions): Record<string, string> {
  return {
    [VIRTUAL_SERVICE.apiVersion]: `networking.istio.io/${flags.istioApiVersion}`,
    [TRAEFIK_SERVICE.apiVersion]: `${flags.traefikApiGroup}/${flags.traefikApiVersion}`,
  };
}
