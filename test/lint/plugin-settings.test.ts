import { expect, test } from 'vitest';
import { like, lintObjects, routed } from './fixtures.ts';

const GATEWAY = 'argoproj-labs/gatewayAPI';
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
  [OPENSHIFT, { Routes: ['web'], weight: 5 }, [/^unknown-setting .*openshift\.weight: /]],
])('the settings of %s, %j', async ([plugin, settings, findings]) => {
  expect(await lintObjects(routed({}, {}, { plugins: { [plugin]: settings } }))).toEqual(like(findings));
});
