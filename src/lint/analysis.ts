// Templates, runs and Experiments, each alone, and then as a Rollout or an Experiment puts them together.

import { checkExperiment } from '../api/checks/experiment.ts';
import { under } from '../api/checks/problems.ts';
import type { ExperimentSpec } from '../api/experiment.ts';
import { memoise } from '../api/memoise.ts';
import type { Problem } from '../api/problem.ts';
import type { Rollout } from '../api/rollout.ts';
import {
  checkMetrics,
  checkRun,
  checkSecretsInJobs,
  checkTemplateShape,
  type TemplateSpec,
} from '../core/analysis/check.ts';
import { runSpecOf, type Unstartable } from '../core/analysis/templates.ts';
import { templateFaults } from '../core/checks/faults.ts';
import { gatesMeasuringStable } from '../core/checks/measures-stable.ts';
import { referencesOf } from '../core/observe/references.ts';
import { asApplied, namespaceOf } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';
import { standIn, templateOf } from '../plan/workload.ts';
import type { Lookup } from '../routers/router.ts';
import type { ReferencedWorkload } from '../workloads/referenced.ts';
import { undeclaredIn } from './arguments.ts';
import { checkJudging } from './metrics.ts';
import { type Remark, refusal, remark } from './rules.ts';
import { lookUp, type Source, type Subject } from './subject.ts';

const SERVER_SET = { uid: 'uid', generation: 1, resourceVersion: '1', creationTimestamp: '2000-01-01T00:00:00Z' };

export const faultsOf = memoise(({ object: { spec } }: Manifest): Problem[] => {
  const faults = checkMetrics(spec);
  return faults.length > 0 ? faults : [...under(['spec'], checkSecretsInJobs(spec as TemplateSpec))];
});

/** `declared` are the arguments that a run of it has, if that is known. */
export function* lintTemplate(manifest: Manifest, declared: string[] | undefined): Generator<Remark> {
  const { spec } = manifest.object;
  yield* faultsOf(manifest).map(refusal);
  if (checkTemplateShape(spec).length === 0) yield* checkJudging(spec as TemplateSpec);
  if (!declared) return;
  for (const each of undeclaredIn(spec as TemplateSpec, declared)) yield { ...each, rule: 'undeclared-argument' };
}

/** A run stands alone, so its arguments are the controller's to judge. */
export function* lintRun({ object: { spec } }: Manifest): Generator<Remark> {
  yield* checkRun(spec).map(refusal);
  if (checkTemplateShape(spec).length === 0) yield* checkJudging(spec as TemplateSpec);
}

export function lintExperiment(source: Source): Remark[] {
  const { manifest } = source;
  const problems = checkExperiment(manifest.object.spec);
  if (problems.length > 0) return problems.map(refusal);
  return ((manifest.object.spec as ExperimentSpec).analyses ?? []).flatMap(({ args, ...template }, index) => {
    const result = runSpecOf({ templates: [template], args }, namespaceOf(manifest), soundTemplates(source));
    return 'spec' in result ? [] : [...under(['spec', 'analyses', index], certain(result))].map(refusal);
  });
}

/** The Rollout must be valid. */
export function checkAnalysesAndExperiments(subject: Subject): Remark[] {
  const templates = soundTemplates(subject);
  const misled = gatesMeasuringStable(subject.rollout, templates);
  return [
    ...templateFaults(asRunning(subject.rollout), templates).flatMap(certain).map(refusal),
    ...misled.map(({ path, message }) => remark('measures-stable', path, message)),
  ];
}

/** With what it has by the time of an update, since an argument may name any field. */
function asRunning(rollout: Rollout): Rollout {
  const ref = rollout.spec.template?.spec ? undefined : referencesOf(rollout).workload;
  const workload = ref && (standIn(ref, rollout, []) as ReferencedWorkload['object']);
  const spec = {
    ...rollout.spec,
    replicas: rollout.spec.replicas ?? 1,
    selector: rollout.spec.selector ?? workload?.spec?.selector,
    template: workload ? templateOf(workload) : rollout.spec.template,
  };
  return { ...rollout, metadata: { ...rollout.metadata, ...SERVER_SET }, spec };
}

/** A template with faults of its own has them reported once, in its own file. */
function soundTemplates(source: Source): Lookup {
  return (ref) => {
    const manifest = lookUp(source, ref);
    return manifest && faultsOf(manifest).length === 0 ? asApplied(manifest, ref.namespace) : undefined;
  };
}

/** An undeclared argument is left to `checkUsed`, which points at the template's field. */
function certain({ problems, missing }: Unstartable): Unstartable['problems'] {
  return missing ? [] : problems.filter(({ message }) => !message.includes('which is not declared'));
}
