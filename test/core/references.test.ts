import { expect, test } from 'vitest';
import { describeRef } from '../../src/api/kinds.ts';
import { referencesOf, templatesIn } from '../../src/core/observe/references.ts';
import { UnusableObject } from '../../src/routers/router.ts';
import { analysis, rollout, routed } from '../plan/fixtures.ts';

const inShop = (canary, spec = {}): any => rollout(canary, spec, { namespace: 'shop' });
const names = (refs) => refs.map(({ kind, namespace, name }) => `${kind.kind} ${namespace}/${name}`);

test('a Rollout refers to its workload, Services, routes and templates', () => {
  const steps = [
    { analysis: analysis('a') },
    { experiment: { analyses: [{ templateName: 'b', clusterScope: true }] } },
  ];
  const web = inShop(routed({ steps, analysis: analysis('c') }), { workloadRef: { kind: 'Deployment', name: 'old' } });
  const { workload, services, routers, stepTemplates, backgroundTemplates } = referencesOf(web);
  expect(names([workload])).toEqual(['Deployment shop/old']);
  expect(services).toMatchObject([
    { backend: 'stable', ref: { name: 'stable', namespace: 'shop' } },
    { backend: 'canary', ref: { name: 'canary', namespace: 'shop' } },
  ]);
  expect(names(routers.flatMap(({ objects }) => objects))).toEqual(['HTTPRoute shop/web']);
  expect(names(stepTemplates)).toEqual(['AnalysisTemplate shop/a', 'ClusterAnalysisTemplate /b']);
  expect(names(backgroundTemplates)).toEqual(['AnalysisTemplate shop/c']);
});

test('a plugin is asked once for each Rollout object, and its failure hides no other router', () => {
  const web = inShop(routed({}, { smi: {}, plugins: { 'acme/mesh': {} } }));
  let asked = 0;
  const reads = () => {
    asked++;
    const [{ ref }] = referencesOf(web).services;
    throw new UnusableObject(ref, describeRef(ref));
  };
  const plugins: any = [{ configPath: ['plugins', 'acme/mesh'], reads }];
  for (let pass = 0; pass < 2; pass++) {
    expect(referencesOf(web, plugins).routers.map(({ objects }) => objects.length > 0)).toEqual([true, false]);
  }
  expect(asked).toBe(1);
});

test('a template that is not valid still gives the templates that it names', () => {
  const template: any = { spec: { templates: [null, { templateName: 1 }, { templateName: 'inner' }] } };
  expect(names(templatesIn(template, 'shop'))).toEqual(['AnalysisTemplate shop/inner']);
});
