// What a Rollout asks for. The checker reads it by itself, so that it shares no mistake with the controller.
import type { KubeObject, LabelSelector, PodTemplate } from '../../src/api/objects.ts';

export interface Analysis {
  templates: { templateName: string }[];
  startingStep?: number;
}

export interface Step {
  analysis?: Analysis;
  experiment?: object;
  plugin?: { name: string; config?: object };
  setWeight?: number;
  nodeSelector?: Record<string, string>;
  pause?: { duration?: number | string };
  setCanaryScale?: { replicas?: number; weight?: number; matchTrafficWeight?: boolean; minReplicas?: number };
  setHeaderRoute?: { name: string; match?: unknown[] };
  setMirrorRoute?: { name: string; match?: unknown[]; percentage?: number };
}

export interface VirtualServiceRef {
  name: string;
  routes?: string[];
}

export interface TrafficRouting {
  maxTrafficWeight?: number;
  settleSeconds?: number;
  managedRoutes?: { name: string }[];
  istio?: {
    virtualService?: VirtualServiceRef;
    virtualServices?: VirtualServiceRef[];
    destinationRule?: { name: string; stableSubsetName: string; canarySubsetName: string };
  };
  nginx?: {
    stableIngress?: string;
    stableIngresses?: string[];
    annotationPrefix?: string;
    additionalIngressAnnotations?: Record<string, string>;
  };
  alb?: {
    ingress?: string;
    ingresses?: string[];
    servicePort?: number;
    rootService?: string;
    annotationPrefix?: string;
  };
  traefik?: { weightedTraefikServiceName: string };
  smi?: { rootService?: string; trafficSplitName?: string };
  ambassador?: { mappings: string[] };
  apisix?: { route?: { name: string; rules?: string[] } };
  plugins?: Record<string, unknown>;
}

export type PodMetadata = NonNullable<PodTemplate['metadata']>;

interface EitherStrategy {
  maxUnavailable?: number | string;
  scaleDownDelaySeconds?: number;
  scaleDownDelayRevisionLimit?: number;
  abortScaleDownDelaySeconds?: number;
  antiAffinity?: object;
}

export interface Canary extends EitherStrategy {
  steps?: Step[];
  analysis?: Analysis;
  maxSurge?: number | string;
  stableService?: string;
  canaryService?: string;
  pingPong?: { pingService: string; pongService: string };
  trafficRouting?: TrafficRouting;
  dynamicStableScale?: boolean;
  minPodsPerReplicaSet?: number;
  replicaProgressThreshold?: { type: string; value: number };
  stableMetadata?: PodMetadata;
  canaryMetadata?: PodMetadata;
}

export interface BlueGreen extends EitherStrategy {
  activeService?: string;
  previewService?: string;
  previewReplicaCount?: number;
  autoPromotionEnabled?: boolean;
  autoPromotionSeconds?: number;
  prePromotionAnalysis?: Analysis;
  postPromotionAnalysis?: Analysis;
  activeMetadata?: PodMetadata;
  previewMetadata?: PodMetadata;
}

interface RunStatus {
  name: string;
  status: string;
}

export interface PluginEntry {
  index: number;
  operation: string;
  phase?: string;
  startedAt?: string;
  executions?: number;
  disabled?: boolean;
}

export interface Request {
  command: string;
  user: string;
  groups?: string[];
  candidate?: string;
  policies?: string[];
}

export interface RecordedCommand {
  command: string;
  user?: string;
}

interface PolicyRecord {
  bindings?: {
    name: string;
    problem?: string;
    freeze?: object;
    approval?: { awaited?: boolean };
    override?: { user?: string };
  }[];
  candidate?: string;
  firstDeploy?: boolean;
  routing?: string;
  unreadable?: string;
  unverified?: boolean;
}

export interface Status {
  observedGeneration?: string;
  phase?: string;
  message?: string;
  stableRS?: string;
  currentPodHash?: string;
  currentStepIndex?: number;
  currentStepHash?: string;
  collisionCount?: number;
  pauseConditions?: { reason: string }[];
  abort?: boolean;
  abortedAt?: string;
  promoteFull?: boolean;
  conditions?: { type: string; status: string; reason?: string; message?: string }[];
  controllerPause?: boolean;
  canary?: {
    stablePingPong?: string;
    currentExperiment?: string;
    stepPluginStatuses?: PluginEntry[];
    currentStepAnalysisRunStatus?: RunStatus;
    currentBackgroundAnalysisRunStatus?: RunStatus;
  };
  blueGreen?: {
    scaleUpPreviewCheckPoint?: boolean;
    activeSelector?: string;
    previewSelector?: string;
    prePromotionAnalysisRunStatus?: RunStatus;
    postPromotionAnalysisRunStatus?: RunStatus;
  };
  serin?: {
    stepPlugins?: { attempt: number; podHash: string };
    strategy?: string;
    notifications?: object;
    guard?: { crashes?: number; promoted?: boolean };
    cause?: string;
    config?: { settling?: boolean };
    replicas?: number;
    policy?: PolicyRecord;
    requests?: Request[];
    commands?: RecordedCommand[];
  };
  restartedAt?: string;
  workloadObservedGeneration?: string;
  duration?: {
    rolloutStartedAt?: string;
    finishedAt?: string;
    completionStatus?: string;
    manualPauseStartedAt?: string;
  };
}

export interface Strategy {
  canary?: Canary;
  blueGreen?: BlueGreen;
}

export interface Guard {
  /** kubectl sends a bare `Off` as false. */
  action?: 'Abort' | 'Pause' | 'Off' | false;
  restarts?: number;
  upSeconds?: number;
}

export interface Config {
  configMaps?: string;
  secrets?: string;
  overrides?: { kind: string; name: string; mode: string }[];
  settleSeconds?: number;
}

export interface Rollout extends KubeObject {
  spec: {
    replicas?: number;
    paused?: boolean;
    selector?: LabelSelector;
    minReadySeconds?: number;
    revisionHistoryLimit?: number;
    progressDeadlineSeconds?: number;
    progressDeadlineAbort?: boolean;
    template?: PodTemplate;
    workloadRef?: { apiVersion?: string; kind: string; name: string; scaleDown?: string; mode?: string };
    rollbackWindow?: { revisions?: number };
    restartAt?: string;
    analysis?: object;
    guard?: Guard;
    config?: Config;
    strategy?: Strategy;
  };
  status?: Status;
}

export interface Limits {
  /** N. */
  replicas: number;
  /** Whether shares come from routes and selectors, as they do in blue-green too, and not from pod counts. */
  routed: boolean;
  dynamic: boolean;
  capped: boolean;
  maxSurge: number;
  maxUnavailable: number;
  /** What weights sum to. */
  total: number;
  deadlineMs: number;
}

const parsed = new WeakMap<object, Strategy>();

/** The one that the status records, which stays in force while the spec's cannot be run or a route is being left. */
export function strategyInForce({ spec, status }: Rollout): Strategy | undefined {
  const memory = status?.serin;
  if (memory?.strategy === undefined) return spec.strategy;
  if (!parsed.has(memory)) parsed.set(memory, JSON.parse(memory.strategy) as Strategy);
  return parsed.get(memory);
}

export function blueGreenOf(rollout: Rollout): BlueGreen | undefined {
  return strategyInForce(rollout)?.blueGreen;
}

/** Blue-green reads as a canary whose stable backend, the active Service, has all the traffic, and whose only step is its pause. */
export function canaryOf(rollout: Rollout): Canary {
  const blueGreen = blueGreenOf(rollout);
  if (!blueGreen) return strategyInForce(rollout)?.canary ?? {};
  const { autoPromotionEnabled = true, autoPromotionSeconds = 0 } = blueGreen;
  const timed = autoPromotionSeconds > 0 ? [{ pause: { duration: autoPromotionSeconds } }] : [];
  return {
    ...blueGreen,
    steps: autoPromotionEnabled ? timed : [{ pause: {} }],
    maxUnavailable: blueGreen.maxUnavailable ?? 0,
    stableService: blueGreen.activeService,
    canaryService: blueGreen.previewService,
    stableMetadata: blueGreen.activeMetadata,
    canaryMetadata: blueGreen.previewMetadata,
  };
}

/** Blue-green has no step index, and a checkpoint says that its pause is behind it. */
export function stepIndexOf(rollout: Rollout): number {
  const { currentStepIndex = 0, blueGreen } = rollout.status ?? {};
  return blueGreenOf(rollout) ? Number(blueGreen?.scaleUpPreviewCheckPoint === true) : currentStepIndex;
}

export function servicesOf(rollout: Rollout): string[] {
  const { stableService, canaryService, pingPong } = canaryOf(rollout);
  return [stableService, canaryService, pingPong?.pingService, pingPong?.pongService].flatMap((name) => name ?? []);
}

export function isRestarting({ spec, status }: Rollout): boolean {
  return spec.restartAt !== undefined && !(Date.parse(status?.restartedAt ?? '') >= Date.parse(spec.restartAt));
}

export function limitsOf(rollout: Rollout): Limits {
  const canary = canaryOf(rollout);
  const replicas = rollout.spec.replicas ?? 1;
  const routed = canary.trafficRouting !== undefined || blueGreenOf(rollout) !== undefined;
  const dynamic = routed && canary.dynamicStableScale === true;
  const maxSurge = podsOf(canary.maxSurge ?? '25%', replicas, Math.ceil);
  const maxUnavailable = podsOf(canary.maxUnavailable ?? '25%', replicas, Math.floor);
  return {
    replicas,
    routed,
    dynamic,
    capped: !routed || (dynamic && canary.maxSurge !== undefined),
    maxSurge,
    maxUnavailable: maxSurge === 0 && maxUnavailable === 0 ? 1 : maxUnavailable,
    total: canary.trafficRouting?.maxTrafficWeight ?? 100,
    deadlineMs: (rollout.spec.progressDeadlineSeconds ?? 600) * 1000,
  };
}

function podsOf(limit: number | string, replicas: number, round: (pods: number) => number): number {
  if (typeof limit === 'number' || !limit.endsWith('%')) return Number(limit);
  return round((Number.parseInt(limit, 10) * replicas) / 100);
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Infinite for a pause that only a person ends. */
export function pauseMs({ duration }: NonNullable<Step['pause']>): number {
  if (duration === undefined) return Number.POSITIVE_INFINITY;
  if (Number.isFinite(Number(duration))) return Number(duration) * 1000;
  const parts = [...String(duration).matchAll(/([\d.]+)(ms|s|m|h)/g)];
  return parts.reduce((sum, [, count, unit]) => sum + Number(count) * (UNIT_MS[unit ?? ''] ?? 0), 0);
}

export function isUpdating(status: Status): boolean {
  return status.stableRS !== undefined && status.stableRS !== status.currentPodHash;
}

/** A kind that cannot be listed holds an update just as an invalid spec does. */
function faultOf(status: Status | undefined): { message?: string } | undefined {
  return status?.conditions?.find(
    ({ type, status }) => ['InvalidSpec', 'ListFailed'].includes(type) && status === 'True',
  );
}

export function isInvalid(status: Status | undefined): boolean {
  return faultOf(status) !== undefined;
}

export function isPausedAtStep(status: Status | undefined): boolean {
  return (
    status?.pauseConditions?.some(({ reason }) => reason === 'CanaryPauseStep' || reason === 'BlueGreenPause') ?? false
  );
}

/** A missing template only holds the update. Under any other fault no new revision is started either. */
export function isRefused(status: Status | undefined): boolean {
  const faults = faultOf(status)?.message?.split('. ') ?? [''];
  return isInvalid(status) && faults.some((fault) => !fault.includes('AnalysisTemplate'));
}

/** The defaults stay in force while `spec.guard` is invalid. */
export function guardOf({ spec }: Pick<Rollout, 'spec'>): {
  action: 'Abort' | 'Pause' | 'Off';
  restarts: number;
  upMs: number;
} {
  const { action = 'Abort', restarts = 3, upSeconds = 60 } = spec.guard ?? {};
  const isValid = ['Abort', 'Pause', 'Off', false].includes(action) && restarts >= 1 && upSeconds >= 0;
  if (!isValid) return guardOf({ spec: {} });
  return { action: action || 'Off', restarts, upMs: upSeconds * 1000 };
}

export function isPausedByGuard(status: Status | undefined): boolean {
  return status?.pauseConditions?.some(({ reason }) => reason === 'CrashGuard') ?? false;
}

/** Whether the status says so. `promises/policies.ts` judges whether it is right to. */
export function isHeldByPolicy(status: Status | undefined): boolean {
  const { bindings = [], candidate, unreadable } = status?.serin?.policy ?? {};
  const holds = bindings.some(
    (each) => !each.override?.user && (each.freeze ?? each.problem ?? each.approval?.awaited),
  );
  return candidate !== undefined && !status?.abort && (holds || unreadable !== undefined);
}

export function isPausedByCheck(status: Status | undefined): boolean {
  return status?.pauseConditions?.some(({ reason }) => reason.startsWith('Inconclusive')) ?? false;
}

/** The controller has yet to take the ReplicaSets up, so such a status says nothing of the update. */
export function awaitsAdoption({ message = '' }: Status = {}): boolean {
  return /^(waiting to adopt|waiting for (Kubernetes to create|the API server to show|Deployment "|the Rollout that)|PoliciesMissing)/.test(
    message,
  );
}
