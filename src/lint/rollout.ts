import { LIMITS, parseRollout } from '../api/checks/validation.ts';
import { isInPlace, replacesPods } from '../api/in-place/rollout.ts';
import { ROLLOUT } from '../api/kinds.ts';
import type { Problem } from '../api/problem.ts';
import { type Rollout, rolloutSpecSchema } from '../api/rollout.ts';
import { checkRollout, routerWarnings } from '../core/observe/validity.ts';
import { asApplied, namespaceOf } from '../manifests/identity.ts';
import { checkAnalysesAndExperiments } from './analysis.ts';
import { checkAutoscalers, rangeOf } from './autoscalers.ts';
import { checkCapacity, IN_ANNOTATION, IN_ROLLOUT } from './capacity.ts';
import { checkConfig } from './config.ts';
import { checkHashLabels } from './hash-label.ts';
import { checkStatusFormat } from './helm.ts';
import { checkRivals, withWorkloadInPlace } from './in-place.ts';
import { checkClaims, checkRoutes, checkServices, withItsWorkload } from './neighbours.ts';
import { checkEffects, namesNoRouter } from './no-effect.ts';
import { checkPlugins, isCertain } from './plugins.ts';
import { type Remark, refusal, remark } from './rules.ts';
import type { Source, Subject } from './subject.ts';

/** The fields from which pod counts come. */
const ARITHMETIC = ['replicas', 'maxSurge', 'maxUnavailable', 'maxTrafficWeight', 'setWeight', 'setCanaryScale'];

export function* lintRollout(source: Source, claims: Map<string, string>): Generator<Remark> {
  const object = { ...asApplied(source.manifest, namespaceOf(source.manifest)), apiVersion: ROLLOUT.apiVersion };
  const checked = checkRollout(object);
  const refusals = 'problems' in checked ? checked.problems.filter(isCertain).map(refusal) : [];
  yield* refusals;
  // What Serin refuses still gets the warnings that can be worked out, not least for those who run it with Argo Rollouts.
  const parsed = parseRollout(object);
  if ('problems' in parsed)
    return yield* warnDespite(parsed.problems, { ...source, rollout: object as Rollout, written: object as Rollout });

  const alone = { ...source, rollout: parsed.rollout, written: parsed.rollout };
  const inPlace = isInPlace(object);
  const { rollout, remarks } = inPlace ? withWorkloadInPlace(alone) : withItsWorkload(alone);
  const subject = { ...alone, rollout };
  yield* remarks;
  if (inPlace) yield* [...checkRivals(subject, claims), ...checkHashLabels(subject)];
  yield* checkServices(subject);
  yield* checkClaims(subject, claims);
  yield* checkAnalysesAndExperiments(subject);
  if (refusals.every(({ rule }) => rule === 'unsupported-feature')) yield* checkRoutes(subject);
  yield* warn(subject);
}

function* warnDespite(problems: Problem[], subject: Subject): Generator<Remark> {
  if (problems.length >= LIMITS.problems || !rolloutSpecSchema.safeParse(subject.rollout.spec).success) return;
  // The other warnings would give advice on the very router or surge that is refused. The workload's own faults stand.
  if (replacesPods(subject.written)) return yield* withWorkloadInPlace(subject).remarks;
  const spoilsArithmetic = ({ path }: Problem): boolean =>
    path.at(-1) === 'steps' || path.some((field) => ARITHMETIC.includes(String(field)));
  if (!problems.some(spoilsArithmetic)) yield* warn(subject);
}

function* warn(subject: Subject): Generator<Remark> {
  const { spec } = subject.rollout;
  yield* checkStatusFormat(subject);
  yield* checkEffects(subject);
  yield* checkConfig(subject);
  yield* checkPlugins(spec);
  yield* routerWarnings(subject.rollout).map(({ path, message }) => remark('unknown-setting', path, message));
  yield* checkAutoscalers(subject);
  const range = rangeOf(subject);
  const notation = subject.manifest.annotated ? IN_ANNOTATION : IN_ROLLOUT;
  const routing = replacesPods(subject.written) ? undefined : notation.routing;
  const canary = spec.strategy?.canary;
  // The advice on pod counts would be about a router that is not there.
  if (canary && range && !namesNoRouter(canary)) yield* checkCapacity(canary, range, { ...notation, routing });
}
