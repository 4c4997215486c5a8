import type { CanaryStrategy, TrafficRouting } from '../rollout.ts';
import { quoted } from '../words.ts';
import { checkDnsLabel } from './names.ts';
import { type Problems, problem, under } from './problems.ts';
import { checkExperimentStep, checkStep } from './steps.ts';

const MAX_SETTLE_SECONDS = 86_400;
const SCALE_SELECTORS = ['Auto', 'Stable', 'All'];
// Argo Rollouts' API says Pods, and its manual Pod.
const THRESHOLD_TYPES = ['Percent', 'Pods', 'Pod'];
const ROUTERS_BY_SERVICE = ['alb', 'ambassador', 'apisix', 'appMesh', 'nginx', 'smi', 'traefik'] as const;
const PLUGINS_BY_SERVICE = ['argoproj-labs/gatewayAPI', 'argoproj-labs/openshift', 'argoproj-labs/contour'];

export function* checkCanary(canary: CanaryStrategy): Problems {
  const { trafficRouting, scaleSelector, steps = [] } = canary;
  yield* checkSurge(canary);
  yield* checkServices(canary);
  yield* under(['pingPong'], checkPingPong(canary));
  yield* trafficRouting ? checkRouted(canary, trafficRouting) : checkBasic(canary);
  yield* under(['replicaProgressThreshold'], checkThreshold(canary));
  if (scaleSelector !== undefined && !SCALE_SELECTORS.includes(scaleSelector)) {
    yield problem(['scaleSelector'], `is ${quoted(scaleSelector)}, not a known choice; use Auto, Stable or All`);
  }
  let weight = 0;
  for (const [index, step] of steps.entries()) {
    yield* under(['steps', index], checkStep(step, trafficRouting));
    if (step.experiment)
      yield* under(['steps', index, 'experiment'], checkExperimentStep(step.experiment, trafficRouting, weight));
    weight = step.setWeight ?? weight;
  }
}

function* checkSurge(canary: CanaryStrategy): Problems {
  const fields = ['maxSurge', 'maxUnavailable'] as const;
  for (const field of fields) yield* under([field], checkPodCount(canary[field]));
  if (fields.every((field) => /^0+%?$/.test(String(canary[field])))) {
    yield problem(['maxSurge'], 'is 0 and so is maxUnavailable, so no pod could be replaced; raise one of them');
  }
}

export function* checkPodCount(value: number | string | undefined): Problems {
  if (value === undefined || /^\d{1,10}%?$/.test(String(value))) return;
  yield problem([], `is ${quoted(value)}, not a number of pods; use 0 or more, or a whole percentage such as 25%`);
}

/** An empty name counts as none. */
function* checkServices(canary: CanaryStrategy): Problems {
  for (const field of ['stableService', 'canaryService'] as const) {
    const name = canary[field];
    if (name) yield* under([field], checkDnsLabel(name));
    else if (needsServices(canary)) {
      yield problem([field], 'is missing, but trafficRouting splits traffic between two Services; name one here');
    }
  }
  if (canary.canaryService && canary.canaryService === canary.stableService) {
    yield problem(
      ['canaryService'],
      `is ${quoted(canary.canaryService)}, as stableService is; use two different Services`,
    );
  }
}

function needsServices({ trafficRouting: routing, pingPong }: CanaryStrategy): boolean {
  if (!routing || pingPong) return false;
  return (
    ROUTERS_BY_SERVICE.some((router) => routing[router]) ||
    (routing.istio !== undefined && !routing.istio.destinationRule) ||
    // Whether any other plugin needs them is its own affair.
    PLUGINS_BY_SERVICE.some((plugin) => routing.plugins?.[plugin] !== undefined)
  );
}

function* checkPingPong({ pingPong, trafficRouting: routing }: CanaryStrategy): Problems {
  if (!pingPong) return;
  yield* under(['pingService'], checkDnsLabel(pingPong.pingService));
  yield* under(['pongService'], checkDnsLabel(pingPong.pongService));
  if (pingPong.pingService && pingPong.pingService === pingPong.pongService) {
    yield problem(['pongService'], `is ${quoted(pingPong.pongService)}, as pingService is; use two different Services`);
  }
  if (routing && !routing.alb && !routing.istio && Object.keys(routing.plugins ?? {}).length === 0) {
    yield problem([], 'works only with ALB, Istio and Gateway API; use canaryService and stableService in its place');
  }
}

function* checkBasic({ scaleDownDelaySeconds, dynamicStableScale }: CanaryStrategy): Problems {
  const message = 'works only with a router; remove it, or add trafficRouting';
  if (scaleDownDelaySeconds !== undefined) yield problem(['scaleDownDelaySeconds'], message);
  if (dynamicStableScale) yield problem(['dynamicStableScale'], message);
}

function* checkRouted(canary: CanaryStrategy, { maxTrafficWeight, settleSeconds = 0 }: TrafficRouting): Problems {
  if (canary.dynamicStableScale && canary.scaleDownDelaySeconds !== undefined) {
    yield problem(
      ['scaleDownDelaySeconds'],
      'cannot keep the stable pods that dynamicStableScale removes during the update; remove one of the two',
    );
  }
  if (maxTrafficWeight !== undefined && maxTrafficWeight < 1) {
    yield problem(['trafficRouting', 'maxTrafficWeight'], `is ${maxTrafficWeight}, so no weight fits; use 1 or more`);
  }
  if (settleSeconds < 0 || settleSeconds > MAX_SETTLE_SECONDS) {
    yield problem(
      ['trafficRouting', 'settleSeconds'],
      `is ${settleSeconds}, out of range; use 0 to ${MAX_SETTLE_SECONDS}`,
    );
  }
}

function* checkThreshold({ replicaProgressThreshold }: CanaryStrategy): Problems {
  if (!replicaProgressThreshold) return;
  const { type, value } = replicaProgressThreshold;
  if (!THRESHOLD_TYPES.includes(type))
    yield problem(['type'], `is ${quoted(type)}, not a known unit; use Percent or Pods`);
  if (type === 'Percent' && value > 100) yield problem(['value'], `is ${value}%, which is never reached; use 0 to 100`);
}
