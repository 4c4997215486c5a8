import { expect, test } from 'vitest';
import { gateway } from '../plan/fixtures.ts';
import { like, lintObjects, object, routed } from './fixtures.ts';

const to = (...names) => ({ backendRefs: names.map((name) => ({ name, port: 80 })) });
const route = (...rules) => object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'web', { rules });
const dynamic = routed({ dynamicStableScale: true }, {}, gateway);
const mixed = route(to('stable', 'canary'), to('stable'));

test.for<[string, object[], RegExp[]]>([
  [
    'is named under dynamicStableScale',
    [dynamic, mixed],
    [/^stable-only-rule dynamicStableScale: .*spec\.rules\[1\] of HTTPRoute "web"/],
  ],
  ['is harmless where the stable keeps its pods', [routed({}, {}, gateway), mixed], []],
  ['is not one that leads to another Service', [dynamic, route(to('stable', 'canary'), to('static'))], []],
  ['is not assumed of a route that is not in the files', [dynamic], []],
])('a rule that leads only to the stable %s', async ([, objects, findings]) => {
  expect(await lintObjects(...objects)).toEqual(like(findings));
});
