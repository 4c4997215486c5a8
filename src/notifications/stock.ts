// The triggers and templates that every configuration has, unless it has keys of the same names.
import { stringify } from 'yaml';
import type { State } from '../status/standing.ts';

const ROLLOUT = '{{.rollout.metadata.namespace}}/{{.rollout.metadata.name}}';
const IMAGES = '{{range $i, $c := .rollout.spec.template.spec.containers}}{{if $i}}, {{end}}{{$c.image}}{{end}}';

/**
 * The templates that tell the Rollout's standing, each with the states that are its news. In any other the Rollout has moved on
 * since the event, and the event's own message is told.
 */
const STATES: Record<string, State[]> = {
  'rollout-aborted': ['aborted'],
  'rollout-paused': ['paused', 'held', 'inconclusive', 'crashing', 'frozen', 'approval-required', 'policy-unusable'],
  'rollout-frozen': ['frozen'],
  'approval-required': ['approval-required'],
};

/** What a template says last. */
const ADVICE: Record<string, string> = {
  'approval-required':
    ' To approve it, run `serin approve {{.rollout.metadata.name}} -n {{.rollout.metadata.namespace}}`.',
};

const [GOOD, NEUTRAL, WAITING, BAD] = ['#2da44e', '#0969da', '#bf8700', '#cf222e'];

/** The trigger's name, the template's, what happened, and its colour. */
const NEWS = [
  ['on-rollout-updated', 'rollout-updated', 'has a new revision', NEUTRAL],
  ['on-rollout-step-completed', 'rollout-step-completed', 'passed a step', NEUTRAL],
  ['on-rollout-paused', 'rollout-paused', 'is paused', WAITING],
  ['on-rollout-completed', 'rollout-completed', 'finished its update', GOOD],
  ['on-rollout-aborted', 'rollout-aborted', 'aborted its update', BAD],
  ['on-rollout-frozen', 'rollout-frozen', 'is held by a freeze', WAITING],
  ['on-approval-required', 'approval-required', 'waits for an approval', WAITING],
  ['on-command-recorded', 'command-recorded', 'was given a command', NEUTRAL],
  ['on-scaling-replica-set', 'scaling-replicaset', 'is resizing a ReplicaSet', NEUTRAL],
  ['on-analysis-run-running', 'analysis-run-running', 'began an analysis', NEUTRAL],
  ['on-analysis-run-failed', 'analysis-run-failed', 'failed an analysis', BAD],
  ['on-analysis-run-error', 'analysis-run-error', 'could not finish an analysis', BAD],
] as const;

function templateOf(news: string, color: string, states: State[] | undefined, advice = ''): object {
  const headline = `Rollout ${ROLLOUT} ${news}`;
  const either = (standing: string, otherwise: string): string =>
    states
      ? `{{if eq .standing.state "${states.join('" "')}"}}Rollout ${ROLLOUT}: {{${standing}}}{{else}}${otherwise}{{end}}`
      : otherwise;
  const message = either('.standing.sentence', `${headline}.{{with .event}} {{.message}}${advice && '.'}{{end}}`);
  const summary = either('abbrev 200 .standing.sentence', headline);
  const facts = [
    { title: 'Phase', value: '{{.rollout.status.phase}}', short: true },
    { title: 'Images', value: IMAGES, short: true },
  ];
  const attachments = JSON.stringify([{ color, fields: facts }]);
  return {
    message: message + advice,
    email: { subject: summary },
    slack: { attachments },
    mattermost: { attachments },
    pagerdutyv2: { summary, source: ROLLOUT, severity: color === BAD ? 'error' : 'info' },
    alertmanager: { labels: { namespace: '{{.rollout.metadata.namespace}}', rollout: '{{.rollout.metadata.name}}' } },
  };
}

/** As a ConfigMap's data. */
export const STOCK: Record<string, string> = Object.fromEntries(
  NEWS.flatMap(([trigger, template, news, color]) => [
    [`trigger.${trigger}`, stringify([{ send: [template] }])],
    [`template.${template}`, stringify(templateOf(news, color, STATES[template], ADVICE[template]))],
  ]),
);
