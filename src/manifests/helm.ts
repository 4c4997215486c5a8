// Telling a Helm template from a manifest. Analysis arguments and secret injectors also use {{ }}, but only inside text.
import { type Section, YamlFault } from './source.ts';

/** An action where a key or a whole value should be, unless it is one of Argo Rollouts' own placeholders. */
const BARE_ACTION = /^[ \t]*(?:- +)?(?:[\w./-]+: +)?\{\{(?!\s*(?:args|templates)\.)/m;
const CHART_VALUE = /\{\{[^{}\n]*\.(?:Values|Release|Chart)\.|\{\{-? *(?:include|template) +\\?"/;
const ACTION = new RegExp(`${BARE_ACTION.source}|^[^#\\n]*?(?:${CHART_VALUE.source})`, 'm');

export const HELM_SOURCE = /^# Source: [^\s/]+\/(?:templates|charts)\//m;

const MESSAGE = 'this is an unrendered Helm template; render it first: helm template CHART | serin lint - (or plan -)';

/** The first Helm action in a section that is known to be unusable. */
export function helmFault({ text, offset }: Section): YamlFault | undefined {
  const action = ACTION.exec(text);
  if (!action) return undefined;
  return new YamlFault('unrendered-template', offset + action.index + action[0].lastIndexOf('{{'), MESSAGE);
}

/** A template whose actions are all within text is valid YAML. Other kinds, such as a ConfigMap, may hold one on purpose. */
export function holdsChartValues(object: Record<string, unknown>): boolean {
  return (
    /^(?:Rollout|Experiment|\w*Analysis\w+)$/.test(String(object.kind)) && CHART_VALUE.test(JSON.stringify(object))
  );
}
