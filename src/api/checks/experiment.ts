import { durationMs } from '../duration.ts';
import { type ExperimentSpec, type ExperimentTemplate, experimentSchema } from '../experiment.ts';
import { variablesIn, variablesOf } from '../experiment-variables.ts';
import { POD_HASH } from '../labels.ts';
import type { Problem } from '../problem.ts';
import { quoted } from '../words.ts';
import { checkLabel, SERVICE_NAME } from './names.ts';
import { checkPods } from './pods.ts';
import { type Problems, problem, under } from './problems.ts';
import { checkShape, nestsDeeperThan } from './shape.ts';
import { LIMITS } from './validation.ts';

export const DEFAULT_DEADLINE_SECONDS = 600;

/** Of templates, and of analyses. */
const MOST_ENTRIES = 100;

/** What is wrong with an Experiment's spec. Paths start at `spec`. Analysis templates are judged when their runs start. */
export function checkExperiment(spec: unknown): Problem[] {
  return [...under(['spec'], checkSpec(spec))].slice(0, LIMITS.problems);
}

/** Each stage relies on the ones before it. */
function checkSpec(value: unknown): Problems {
  if (nestsDeeperThan(LIMITS.depth, value)) {
    return [problem([], `is nested deeper than the limit of ${LIMITS.depth} levels; remove the extra levels`)];
  }
  const misshapen = checkShape(experimentSchema.shape.spec, value);
  if (misshapen.length > 0) return misshapen;
  const spec = value as ExperimentSpec;
  const excess = [...checkLengths(spec)];
  return excess.length > 0 ? excess : [...checkTimes(spec), ...checkTemplates(spec), ...checkAnalyses(spec)];
}

function* checkLengths(spec: ExperimentSpec): Problems {
  if (spec.templates.length === 0) yield problem(['templates'], 'is empty; add a template for each group of pods');
  for (const field of ['templates', 'analyses'] as const) {
    const { length } = spec[field] ?? [];
    if (length <= MOST_ENTRIES) continue;
    yield problem([field], `has ${length} entries, above the limit of ${MOST_ENTRIES}; use several Experiments`);
  }
}

function* checkTimes({ duration, progressDeadlineSeconds: deadline, scaleDownDelaySeconds }: ExperimentSpec): Problems {
  if (duration && durationMs(duration) === undefined) {
    yield problem(
      ['duration'],
      `is ${quoted(duration)}, not a length of time; use the units s, m and h, such as 90s or 1h30m`,
    );
  }
  if (deadline !== undefined && deadline <= 0) {
    yield problem(['progressDeadlineSeconds'], `is ${deadline}, which leaves pods no time to start; use 1 or more`);
  }
  yield* checkCount('scaleDownDelaySeconds', scaleDownDelaySeconds);
}

function* checkTemplates({ templates, progressDeadlineSeconds = DEFAULT_DEADLINE_SECONDS }: ExperimentSpec): Problems {
  yield* under(['templates'], checkNames(templates));
  const services = templates.map(({ service }) => service?.name);
  for (const [index, template] of templates.entries()) {
    const path = ['templates', index];
    yield* under(path, checkTemplate(template, progressDeadlineSeconds));
    const service = services[index];
    if (service) yield* under([...path, 'service', 'name'], checkService(service, services.indexOf(service) < index));
  }
}

function* checkTemplate(entry: ExperimentTemplate, deadline: number): Problems {
  const { replicas, minReadySeconds = 0, selector, template } = entry;
  yield* checkCount('replicas', replicas);
  yield* checkCount('minReadySeconds', minReadySeconds);
  if (deadline > 0 && minReadySeconds >= deadline) {
    yield problem(
      ['minReadySeconds'],
      `is ${minReadySeconds}, so no pod would be available in time; set it below progressDeadlineSeconds (${deadline})`,
    );
  }
  // A selector that was copied from a revision has that revision's hash, which the template's own replaces.
  const { [POD_HASH]: _, ...matchLabels } = selector.matchLabels ?? {};
  for (const { path, message } of checkPods({ selector: { ...selector, matchLabels }, template })) {
    yield problem(path, message.replace('spec.template.', 'template.'));
  }
}

function* checkService(name: string, isRepeated: boolean): Problems {
  if (isRepeated) yield problem([], `is ${quoted(name)}, as another template's is; give each its own Service`);
  if (SERVICE_NAME.test(name)) return;
  yield problem(
    [],
    `is ${quoted(name)}, not a name for a Service; use up to 63 lower-case letters, digits and "-", starting with a letter`,
  );
}

function* checkAnalyses(spec: ExperimentSpec): Problems {
  const { analyses = [], templates, analysisRunMetadata } = spec;
  yield* under(['analyses'], checkNames(analyses));
  const known = variablesOf(
    spec,
    templates.map(({ name }) => ({ name, hash: '', replicaSet: '' })),
    0,
  );
  for (const [index, { templateName, args = [] }] of analyses.entries()) {
    if (!templateName) yield problem(['analyses', index, 'templateName'], 'is empty; name an analysis template');
    for (const [position, { value = '' }] of args.entries()) {
      for (const name of variablesIn(value).filter((each) => !known.has(each))) {
        yield problem(['analyses', index, 'args', position, 'value'], `uses ${quoted(name)}, ${whyUnknown(name)}`);
      }
    }
  }
  for (const [key, value] of Object.entries(analysisRunMetadata?.labels ?? {})) {
    yield* under(['analysisRunMetadata', 'labels'], checkLabel(key, [value]));
  }
}

function whyUnknown(variable: string): string {
  if (variable === 'experiment.finishedAt') return 'but the Experiment has no duration; set one';
  if (variable.startsWith('experiment.'))
    return 'which does not exist; use experiment.availableAt or experiment.finishedAt';
  return "which does not exist; use templates.NAME.podTemplateHash or templates.NAME.replicaset.name, with a template's name";
}

function* checkNames(entries: readonly { name: string }[]): Problems {
  for (const [index, { name }] of entries.entries()) {
    if (!name) yield problem([index, 'name'], 'is empty; give it a name');
    else if (entries.findIndex((each) => each.name === name) < index) {
      yield problem([index, 'name'], `is ${quoted(name)}, as an earlier one's is; rename one`);
    }
  }
}

function* checkCount(field: string, count = 0): Problems {
  if (count < 0) yield problem([field], `is ${count}, below zero; use 0 or more`);
}
