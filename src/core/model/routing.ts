import { type Ref, SERVICE } from '../../api/kinds.ts';
import type { Rollout } from '../../api/rollout.ts';
import type { BackendName, Routing } from '../../routers/router.ts';
import { BACKENDS } from '../../routers/weights.ts';
import { totalWeight } from './steps.ts';
import { underEachStrategy } from './strategy.ts';

export type StableSide = 'ping' | 'pong';

export function servicesOf(rollout: Rollout, stableSide: StableSide): Routing['services'] {
  const blueGreen = rollout.spec.strategy?.blueGreen;
  if (blueGreen) return { stable: blueGreen.activeService, canary: blueGreen.previewService || undefined };
  const { pingPong, stableService, canaryService } = rollout.spec.strategy?.canary ?? {};
  if (!pingPong) return { stable: stableService || undefined, canary: canaryService || undefined };
  const { pingService, pongService } = pingPong;
  return stableSide === 'ping'
    ? { stable: pingService, canary: pongService }
    : { stable: pongService, canary: pingService };
}

/** With `pingPong`, a `stableService` and `canaryService` follow the backends too, for callers that do not use the router. */
export function managedServices(rollout: Rollout, stableSide: StableSide): { backend: BackendName; name: string }[] {
  const routed = servicesOf(rollout, stableSide);
  const { stableService, canaryService } = rollout.spec.strategy?.canary ?? {};
  const named = [routed, { stable: stableService, canary: canaryService }].flatMap((services) =>
    BACKENDS.flatMap((backend) => (services[backend] ? [{ backend, name: services[backend] }] : [])),
  );
  return named.filter(({ name }, index) => named.findIndex((other) => other.name === name) === index);
}

/** In its spec, or in the strategy that is still in force. The Rollout need not be valid. */
export function namesService(rollout: Rollout, name: string): boolean {
  return underEachStrategy(rollout).some((each) =>
    managedServices(each, 'ping').some((service) => service.name === name),
  );
}

export function recordedSide({ status }: Rollout): StableSide {
  return status?.canary?.stablePingPong === 'pong' ? 'pong' : 'ping';
}

export function serviceRef(rollout: Rollout, name: string): Ref {
  return { kind: SERVICE, namespace: rollout.metadata.namespace ?? '', name };
}

/** Undefined for a basic canary. */
export function routingOf(rollout: Rollout, stableSide: StableSide, verifyWeights: boolean): Routing | undefined {
  const canary = rollout.spec.strategy?.canary;
  if (!canary?.trafficRouting) return undefined;
  const { pingPong, stableService, canaryService } = canary;
  return {
    rollout,
    config: canary.trafficRouting,
    services: servicesOf(rollout, stableSide),
    pingPong: pingPong !== undefined,
    fixedServices:
      pingPong && stableService && canaryService ? { stable: stableService, canary: canaryService } : undefined,
    total: totalWeight(canary),
    verifyWeights,
  };
}

export function otherBackend(backend: BackendName): BackendName {
  return backend === 'stable' ? 'canary' : 'stable';
}
