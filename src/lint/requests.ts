// Every place where an object asks for templates to be run together.

import { parseRollout } from '../api/checks/validation.ts';
import { experimentSchema } from '../api/experiment.ts';
import { ANALYSIS_TEMPLATE, CLUSTER_ANALYSIS_TEMPLATE, EXPERIMENT, ROLLOUT } from '../api/kinds.ts';
import { memoise } from '../api/memoise.ts';
import type { Problem } from '../api/problem.ts';
import { type Rollout, type RolloutSpec, rolloutSpecSchema } from '../api/rollout.ts';
import { checkTemplateShape, type TemplateSpec } from '../core/analysis/check.ts';
import { requestsOf as checksOf } from '../core/checks/roles.ts';
import { asApplied } from '../manifests/identity.ts';
import type { Manifest } from '../manifests/manifests.ts';

type Path = Problem['path'];

export interface Request {
  path: Path;
  templates?: TemplateSpec['templates'];
  args?: { name: string; value?: unknown }[];
  /** The template that makes the request, and is a part of the run. */
  own?: Manifest;
  /** Whether something waits for the run to pass. */
  isGate?: boolean | undefined;
  /** Whether it measures an experiment, which runs pods of its own. */
  isOfExperiment?: boolean;
}

/** None for an object whose fields have wrong types. */
export const requestsOf: (manifest: Manifest) => Request[] = memoise((manifest) => {
  const { kind, spec } = manifest.object;
  switch (kind) {
    case ROLLOUT.kind:
      return ofRollout(strategyOf(manifest));
    case EXPERIMENT.kind:
      return ofExperiment(experimentSchema.shape.spec.safeParse(spec).data?.analyses, ['spec']);
    case ANALYSIS_TEMPLATE.kind:
    case CLUSTER_ANALYSIS_TEMPLATE.kind:
      if (checkTemplateShape(spec).length > 0) return [];
      return [{ path: ['spec'], templates: (spec as TemplateSpec).templates, own: manifest }];
    default:
      return [];
  }
});

/** Validation remembers its verdict, so only an invalid Rollout is gone through twice. */
function strategyOf(manifest: Manifest): RolloutSpec['strategy'] {
  const parsed = parseRollout(asApplied(manifest, ''));
  if ('rollout' in parsed) return parsed.rollout.spec.strategy;
  return rolloutSpecSchema.shape.strategy.safeParse((manifest.object.spec as RolloutSpec | undefined)?.strategy).data;
}

function ofRollout(strategy: RolloutSpec['strategy']): Request[] {
  return checksOf({ spec: { strategy } } as Rollout).flatMap((check) =>
    check.role === 'Experiment'
      ? ofExperiment(check.experiment.analyses, check.path)
      : [{ ...check.analysis, path: check.path, isGate: check.role !== 'Background' }],
  );
}

function ofExperiment(
  analyses: { templateName: string; args?: Request['args']; requiredForCompletion?: boolean }[] = [],
  path: Path,
): Request[] {
  return analyses.map((each, index) => ({
    path: [...path, 'analyses', index],
    templates: [each],
    args: each.args,
    isGate: each.requiredForCompletion,
    isOfExperiment: true,
  }));
}
