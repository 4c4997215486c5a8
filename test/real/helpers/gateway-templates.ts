// The shipped templates for Gateway API, and the step by which the shipped Rollout uses them.
import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';

function objectsIn(name: string): any[] {
  return parseAllDocuments(readFileSync(`examples/analysis/${name}.yaml`, 'utf8')).map((each) => each.toJS());
}

export const GATEWAY_STEP = objectsIn('gateway-api-rollout')[0].spec.strategy.canary.steps[1].analysis;

/** Only the address and the times can be changed, so that the tests judge by the shipped selectors and bounds. */
export function gatewayTemplates(defaults: { prometheus: string; interval?: string; lag?: string }): any[] {
  const templates = objectsIn('gateway-api');
  for (const argument of templates.flatMap(({ spec }) => spec.args ?? [])) {
    if (argument.name in defaults) argument.value = defaults[argument.name];
  }
  return templates;
}
