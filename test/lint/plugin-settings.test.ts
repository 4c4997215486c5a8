import { expect, test } from 'vitest';
import { like, lintObjects, routed } from './fixtures.ts';

const GATEWAY = 'argoproj-labs/gatewayAPI';
const CONSUL = 'hashicorp/consul';
const SUBSETS = { stableSubsetName: 'old', canarySubsetName: 'new' };
const OPENSHIFT = 'argoproj-labs/openshift';

test.for<[string, object, RegExp[]]>([
  [
    GATEWAY,
    { httpRoute: 'web', useHeaderRoutes: true },
    [/^unknown-setting trafficRouting\.plugins\.argoproj-labs\/gatewayAPI\.useHeaderRoutes: .*has no effect; /],
  ],
  [
    GATEWAY,
    { httpRoutes: [{ name: 'web', useHeaderRoute: true }] },
    [/^unknown-setting .*httpRoutes\[0\]\.useHeaderRoute: .*did you mean "useHeaderRoutes"/],
  ],
  [GATEWAY, { httpRouteSelector: { matchLabels: { a: 'b' }, app: 'web' } }, [/^unknown-setting .*Selector\.app: /]],
  [GATEWAY, { HTTPRoutes: [{ Name: 'web' }], namespace: null }, []],
  [
    GATEWAY,
    { httpRuote: 'web' },
    [/^invalid-spec .*: names no route/, /^unknown-setting .*httpRuote: .*did you mean "httpRoute"/],
  ],
  [
    GATEWAY,
    { httpRouteSelector: { matchLabel: { a: 'b' } } },
    [/^invalid-spec .*would then find every route/, /^unknown-setting .*did you mean "matchLabels"/],
  ],
  ['argoproj-labs/contour', { httpProxies: ['web'], namespace: 'a' }, [/^unknown-setting .*contour\.namespace: /]],
  [CONSUL, { ...SUBSETS, serviceName: 'web', suffix: 'a' }, [/^unknown-setting .*consul\.suffix: /]],
  [
    CONSUL,
    { ...SUBSETS, service: 'web' },
    [/^invalid-spec .*serviceName: is missing/, /^unknown-setting .*\.service: /],
  ],
  [CONSUL, { ...SUBSETS, serviceName: 'stable' }, [/^invalid-spec .*serviceName: .*the pods of one revision only/]],
  [OPENSHIFT, { Routes: ['web'], weight: 5 }, [/^unknown-setting .*openshift\.weight: /]],
])('the settings of %s, %j', async ([plugin, settings, findings]) => {
  expect(await lintObjects(routed({}, {}, { plugins: { [plugin]: settings } }))).toEqual(like(findings));
});

test("a name that is too long for Consul's filters is an error, with or without the routes", async () => {
  const rollout = routed({}, {}, { plugins: { [CONSUL]: { ...SUBSETS, serviceName: 'web' } } });
  expect(await lintObjects({ ...rollout, metadata: { name: 'a'.repeat(47) } })).toEqual(
    like([/^unusable-object metadata\.name: .*up to 46 characters/]),
  );
});
