// The triggers and templates that every configuration has, unless it has keys of the same names.
import { stringify } from 'yaml';

const ROLLOUT = '{{.rollout.metadata.namespace}}/{{.rollout.metadata.name}}';
const IMAGES = '{{range $i, $c := .rollout.spec.template.spec.containers}}{{if $i}}, {{end}}{{$c.image}}{{end}}';
const CAUSE = '.rollout.status.serin.cause';
/** The templates that begin with the cause, if the status has one. */
const WITH_CAUSE = ['rollout-aborted', 'rollout-paused'];

/** What a template says after its event's message, which has no full stop. */
const ADVICE: Record<string, string> = {
  'approval-required':
    '{{if .event}}.{{end}} To approve it, run `serin approve {{.rollout.metadata.name}} -n {{.rollout.metadata.namespace}}`.',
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

function templateOf(news: string, color: string, hasCause: boolean, advice = ''): object {
  const headline = `Rollout ${ROLLOUT} ${news}`;
  const usual = `${headline}.{{with .event}} {{.message}}{{end}}${advice}`;
  const summary = hasCause ? `{{with ${CAUSE}}}{{abbrev 200 .}}. {{end}}${headline}` : headline;
  const facts = [
    { title: 'Phase', value: '{{.rollout.status.phase}}', short: true },
    { title: 'Images', value: IMAGES, short: true },
  ];
  const attachments = JSON.stringify([{ color, fields: facts }]);
  return {
    message: hasCause ? `{{if ${CAUSE}}}{{${CAUSE}}}. ${headline}.{{else}}${usual}{{end}}` : usual,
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
    [`template.${template}`, stringify(templateOf(news, color, WITH_CAUSE.includes(template), ADVICE[template]))],
  ]),
);
