// `serin/plugin/testing`: the suites that the built-in routers and providers pass, for a plugin behind its guards.
import type { KubeObject } from '../../api/objects.ts';
import { systemClock } from '../../cluster/clock.ts';
import type { Provider } from '../../providers/provider.ts';
import { guardedRouter } from '../../routers/plugins.ts';
import type { Router } from '../../routers/router.ts';
import { pluginProvider } from '../metric.ts';
import type { Case } from './case.ts';
import { ProviderBench } from './provider-bench.ts';
import { providerCases } from './provider-cases.ts';
import { HEADER, MIRROR, routingOf } from './router-bench.ts';
import { routerCases } from './router-cases.ts';
import type { Answer } from './server.ts';

export interface RouterSubject {
  router: Router;
  /** What a Rollout has under the plugin's name. It is `web` in `shop`, with the Services `stable` and `canary`. */
  settings: unknown;
  /** Default: the router's samples. */
  objects?: readonly KubeObject[];
  /** What it can do beside weights, where `arms` means weighted experiments. It must refuse the rest. */
  features?: readonly ('header' | 'mirror' | 'arms' | 'create')[];
}

/**
 * Cases for any test runner. They require an error about an object to name it as `KIND "NAME"`, and to give the fix after a
 * semicolon.
 */
export function routerSuite({ router, settings, objects, features = [] }: RouterSubject): Case[] {
  const setup = { trafficRouting: { plugins: { [router.configPath[1] ?? '']: settings } } };
  return routerCases({
    router: guardedRouter(router),
    setup,
    objects: objects ?? router.samples(routingOf(setup)).map(({ object }) => object),
    routes: [HEADER, MIRROR].filter(({ type }) => features.includes(type)),
    arms: features.includes('arms'),
    needsNothing: features.includes('create'),
  });
}

export interface ProviderSubject {
  provider: Provider;
  /** The plugin's name, and what a metric has under it to ask the server at this address. */
  name: string;
  settings(address: string): unknown;
  /** For `tools.secret`, by `run/NAME` or `controller/NAME`. */
  secrets?: Record<string, Record<string, string>>;
  /** What it sends to authenticate itself, if anything. */
  credential?: string;
  /** A reply that comes to the result 0.25, one with no data, and an error that gives these words as its reason. */
  good: Answer;
  empty: Answer;
  failure(words: string): Answer;
}

/** Cases for a provider that asks an HTTP server. They stand in for that server, on loopback. */
export function providerSuite(subject: ProviderSubject): Case[] {
  const { name, secrets, credential, good, empty } = subject;
  const provider = pluginProvider(new Map([[name, subject.provider]]));
  const stored = Object.values(secrets ?? {}).flatMap(Object.values);
  return providerCases({
    credential,
    good,
    empty,
    failure: (words) => subject.failure(words),
    async ask(address, signal) {
      const bench = new ProviderBench(systemClock);
      const settings = { plugin: { [name]: subject.settings(address) } };
      const outcome = await bench.measure(provider, settings, { secrets, signal });
      return { outcome, concealed: [...bench.concealed, ...stored] };
    },
  });
}
