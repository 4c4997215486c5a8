// The settings of Argo Rollouts' Gateway API plugin, which the Rollout's schema leaves opaque.
import { z } from 'zod';
import type { Kind } from '../../../api/kinds.ts';
import { memoise } from '../../../api/memoise.ts';
import type { LabelSelector } from '../../../api/objects.ts';
import { labelSelector } from '../../../api/schema/fields.ts';
import { pluginSettings } from '../../plugin-settings.ts';
import type { Routing } from '../../router.ts';

const GROUP = 'gateway.networking.k8s.io';

/**
 * By the name of the singular setting. TLSRoute has `v1` from Gateway API 1.5, and TCPRoute from 1.6. Where `v1alpha2` is
 * served beside it, that comes first: it allows more, and a write is validated in the version that it is sent to.
 */
export const ROUTE_KINDS = {
  httpRoute: { apiVersion: `${GROUP}/v1`, kind: 'HTTPRoute', plural: 'httproutes' },
  grpcRoute: { apiVersion: `${GROUP}/v1`, kind: 'GRPCRoute', plural: 'grpcroutes' },
  tcpRoute: { apiVersion: `${GROUP}/v1alpha2`, kind: 'TCPRoute', plural: 'tcproutes', otherVersions: ['v1'] },
  tlsRoute: {
    apiVersion: `${GROUP}/v1alpha2`,
    kind: 'TLSRoute',
    plural: 'tlsroutes',
    otherVersions: ['v1', 'v1alpha3'],
  },
} satisfies Record<string, Kind>;

export const ROUTE_FIELDS = Object.keys(ROUTE_KINDS) as (keyof typeof ROUTE_KINDS)[];

const routeEntry = z.object({ name: z.string(), useHeaderRoutes: z.boolean().optional() });

const routeList = z.array(routeEntry);

const pluginSchema = z
  .object({
    namespace: z.string(),
    httpRoute: z.string(),
    grpcRoute: z.string(),
    tcpRoute: z.string(),
    tlsRoute: z.string(),
    httpRoutes: routeList,
    grpcRoutes: routeList,
    tcpRoutes: routeList,
    tlsRoutes: routeList,
    httpRouteSelector: labelSelector,
    grpcRouteSelector: labelSelector,
    tcpRouteSelector: labelSelector,
    tlsRouteSelector: labelSelector,
    disableInProgressLabel: z.boolean(),
    inProgressLabelKey: z.string(),
    inProgressLabelValue: z.string(),
    // Where early releases of the plugin kept track of header routes. Serin does that on the route itself.
    configMap: z.string(),
  })
  .partial();

export type PluginConfig = z.infer<typeof pluginSchema>;

export interface Settings {
  /** Absent for the Rollout's own. */
  namespace: string | undefined;
  /** `managed` is whether the route carries header routes and mirrors. */
  named: { kind: Kind; name: string; managed: boolean }[];
  selected: { kind: Kind; selector: LabelSelector }[];
  /** Marks a route while an update is changing it. */
  label: { key: string; value: string } | undefined;
}

export const PLUGIN = pluginSettings('argoproj-labs/gatewayAPI', pluginSchema);

const interpreted = memoise(interpret);

export function settingsOf(routing: Routing): Settings {
  return interpreted(PLUGIN.of(routing));
}

export function hasMatches(kind: Kind): boolean {
  return kind === ROUTE_KINDS.httpRoute || kind === ROUTE_KINDS.grpcRoute;
}

function interpret(config: PluginConfig): Settings {
  const label = {
    key: config.inProgressLabelKey || 'rollouts.argoproj.io/gatewayapi-canary',
    value: config.inProgressLabelValue || 'in-progress',
  };
  return {
    namespace: config.namespace || undefined,
    named: ROUTE_FIELDS.flatMap((field) => namedRoutes(config, field)),
    selected: ROUTE_FIELDS.flatMap((field) => {
      const selector = config[`${field}Selector`];
      return selector ? [{ kind: ROUTE_KINDS[field], selector }] : [];
    }),
    label: config.disableInProgressLabel ? undefined : label,
  };
}

function namedRoutes(config: PluginConfig, field: keyof typeof ROUTE_KINDS): Settings['named'] {
  const kind = ROUTE_KINDS[field];
  const single = config[field];
  const entries = [...(config[`${field}s`] ?? []), ...(single ? [{ name: single, useHeaderRoutes: true }] : [])];
  return [...new Set(entries.map(({ name }) => name))].map((name) => ({
    kind,
    name,
    managed: hasMatches(kind) && entries.some((entry) => entry.name === name && entry.useHeaderRoutes),
  }));
}
