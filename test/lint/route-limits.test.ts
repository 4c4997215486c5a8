import { expect, test } from 'vitest';
import { gateway } from '../plan/fixtures.ts';
import { action, backends, ingress } from '../routers/variants.ts';
import { like, lintObjects, object, routed } from './fixtures.ts';

const withHeader = (router: object, ...values: string[]) => {
  const match = values.map((exact) => ({ headerName: 'X-Beta', headerValue: { exact } }));
  return routed(
    { steps: [{ setHeaderRoute: { name: 'beta', match } }] },
    {},
    { ...router, managedRoutes: [{ name: 'beta' }] },
  );
};

test('a header route that needs six values in a listener rule is an error', async () => {
  const rollout = withHeader({ alb: { ingress: 'web', servicePort: 80 } }, 'a', 'b', 'c');
  expect(await lintObjects(rollout, ingress('web', [action('/api', 'stable')]))).toContainEqual(
    like([/^unusable-object .*Ingress "web" would need 6 condition values/])[0],
  );
});

test('a header route that needs 18 rules in an HTTPRoute is an error', async () => {
  const rules = Array.from({ length: 9 }, (_, i) => ({
    matches: [{ path: { value: `/${i}` } }],
    backendRefs: backends(),
  }));
  const route = object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'web', { rules });
  expect(await lintObjects(withHeader(gateway, 'a'), route)).toContainEqual(
    like([/^unusable-object .*HTTPRoute "web" would need 18 rules, but takes 16/])[0],
  );
});
