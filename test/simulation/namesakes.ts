// Other namespaces that hold a Rollout, Services, routes and templates with the same names as the main one's.
import { type Ref, ROLLOUT } from '../../src/api/kinds.ts';
import type { Rollout } from '../checker/manifest.ts';
import type { NamesakeAction, Setup } from './case.ts';
import { imageOf, objectsOf, rolloutOf, templateOf } from './manifests.ts';
import { analysisBy } from './random-checks.ts';
import { type Manifest, NAME, NAMESPACE } from './router-objects.ts';
import type { World } from './world.ts';

export function namesakesIn({ namesakes = 0 }: Setup): string[] {
  return Array.from({ length: namesakes }, (_, index) => `namesake-${index + 1}`);
}

/** Its images are the main Rollout's too, so even the ReplicaSets' names are the same. The Rollout comes last. */
export function namesakeObjects(main: Setup, namespace: string): Manifest[] {
  const { services, blueGreen, canaryFirst, preview, sameServices, checks, confirms, notifications } = main;
  const analysis = checks ? [{ analysis: analysisBy('once') }] : [];
  const setup: Setup = {
    replicas: 2,
    steps: [{ setWeight: 40 }, ...analysis, { pause: {} }],
    tuning: {},
    // The one load balancer that confirms weights is the main Rollout's.
    routers: main.routers.filter((name) => !confirms || name !== 'alb'),
    blueGreen: blueGreen && { autoPromotionEnabled: false },
    checks: checks && {},
    ...{ services, canaryFirst, preview, sameServices, notifications },
  };
  return [...objectsOf(setup), { kind: ROLLOUT, object: rolloutOf(setup) }].map(({ kind, object }) => ({
    kind,
    // A route's plugin config and a subscription name the namespace too.
    object: JSON.parse(JSON.stringify(object).replaceAll(`"${NAMESPACE}"`, `"${namespace}"`)),
  }));
}

export function actOnNamesake({ cluster: { store }, setup }: World, { type, nth }: NamesakeAction): void {
  const namespaces = namesakesIn(setup);
  const namespace = namespaces[nth % namespaces.length];
  if (!namespace) return;
  const ref: Ref = { kind: ROLLOUT, namespace, name: NAME };
  if (type === 'abort-namesake') store.patch(ref, { status: { abort: true } }, 'status');
  else if (type === 'promote-namesake') store.patch(ref, { status: { promoteFull: true } }, 'status');
  else {
    const number = Number(imageOf(store.get<Rollout>(ref)?.spec.template).slice(1));
    store.patch(ref, { spec: { template: templateOf(`v${number + 1}`) } });
  }
}
