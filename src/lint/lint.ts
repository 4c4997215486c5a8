import { describeOddSpace } from '../api/checks/odd-spaces.ts';
import { ANALYSIS_RUN, EXPERIMENT, ROLLOUT, ROLLOUT_POLICY } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import { describeProblem } from '../api/problem.ts';
import { quoted } from '../api/words.ts';
import { type Catalog, catalogOf } from '../manifests/catalog.ts';
import { groupOf } from '../manifests/identity.ts';
import { isRollout } from '../manifests/in-place.ts';
import type { Input, Manifest } from '../manifests/manifests.ts';
import { identityOf } from '../manifests/patches.ts';
import { isPlainDeployment } from '../manifests/policies.ts';
import type { Fault, Place } from '../manifests/source.ts';
import { lintExperiment, lintRun, lintTemplate } from './analysis.ts';
import { checkAnnotation, mentionsCanary } from './annotation.ts';
import { checkPassed, checkUsed, type Declarations, declarationsIn } from './arguments.ts';
import { checkBindings, checkStrategy } from './bindings.ts';
import { checkFields, explains, isAbsence } from './fields.ts';
import { checkGates } from './gates.ts';
import { respelling } from './guesses.ts';
import { lintPolicy } from './policy.ts';
import { lintRollout } from './rollout.ts';
import { type Finding, type Remark, RULES, type Rule, remark } from './rules.ts';
import { apiVersionOf, type Definitions, jsonSchema, KIND_NAMES } from './schema.ts';

export interface LintResult {
  /** By file, then by position. */
  findings: Finding[];
  /** How many objects there were of Serin's kinds, with `serin.dev/canary` in some form, or that a policy may give a strategy. */
  objects: number;
}

interface Context {
  definitions: Definitions;
  catalog: Catalog;
  declarations: Declarations;
  /** Filled as Rollouts are checked. */
  claims: Map<string, string>;
  patches: ReadonlySet<Manifest>;
  /** The objects that a patch may complete. */
  patched: Set<string>;
  /** The Rollout that each workload's annotation or policy stands for, unless a written one wins. */
  implied: Map<Manifest, Manifest>;
  /** The Deployments that have neither an annotation nor a written Rollout in place, where there is a policy. */
  plain: ReadonlySet<Manifest>;
  now: number;
}

let schema: ReturnType<typeof jsonSchema> | undefined;

/** Freezes are judged at `now`. */
export async function lint(
  { files, manifests, faults }: Input & { files: string[] },
  now = Date.now(),
): Promise<LintResult> {
  schema ??= jsonSchema();
  const catalog = catalogOf(manifests);
  const { patches } = catalog;
  const whole = manifests.filter((manifest) => !patches.has(manifest));
  const context: Context = {
    definitions: schema.definitions,
    catalog,
    declarations: declarationsIn(whole, catalog),
    claims: new Map(),
    patches,
    patched: new Set([...patches].filter(({ annotated }) => !annotated).map(identityOf)),
    implied: new Map(catalog.rollouts.flatMap((each) => (each.annotated ? [[each.annotated, each] as const] : []))),
    plain: new Set(catalog.policies.length > 0 ? plainAmong(whole, catalog) : []),
    now,
  };
  const ours = manifests.filter(
    (manifest) => kindMeant(manifest) !== undefined || mentionsCanary(manifest) || context.plain.has(manifest),
  );
  const found = ours.flatMap((manifest) => remarksOn(manifest, context).map((each) => placed(each, manifest)));
  return { findings: ordered([...faults.map(ofFault), ...found], files), objects: ours.length };
}

function plainAmong(manifests: readonly Manifest[], catalog: Catalog): Manifest[] {
  const released = new Set(catalog.rollouts.map((each) => !each.policy && catalog.workloadOf(each)?.manifest));
  return manifests.filter((each) => isPlainDeployment(each) && !released.has(each));
}

/** Other projects have kinds of these names, and Argo's other projects share the group. */
function kindMeant({ object: { apiVersion, kind } }: Manifest): string | undefined {
  const group = groupOf(apiVersion);
  const ours = [ROLLOUT, ROLLOUT_POLICY].map((each) => groupOf(each.apiVersion));
  if (ours.includes(group)) return respelling(String(kind), KIND_NAMES);
  const isSlip = group === '' || group === 'apps' || respelling(group, ours) !== undefined;
  return isSlip ? KIND_NAMES.find((name) => name === kind) : undefined;
}

function remarksOn(manifest: Manifest, context: Context): Remark[] {
  const remarks: Remark[] = [];
  try {
    if (kindMeant(manifest)) for (const each of check(manifest, context)) remarks.push(each);
    if (mentionsCanary(manifest)) for (const each of checkAnnotated(manifest, context)) remarks.push(each);
    for (const each of checkBound(manifest, context)) remarks.push(each);
  } catch (error) {
    const message = `could not be checked to the end (${String(error)}); please report this fault of Serin's`;
    remarks.push(remark('lint-failure', ['kind'], message));
  }
  return remarks;
}

function* check(manifest: Manifest, context: Context): Generator<Remark> {
  const { definitions, patches } = context;
  const { object } = manifest;
  const kind = kindMeant(manifest);
  if (object.kind !== kind) {
    const oddSpace = describeOddSpace(String(object.kind));
    const fix = oddSpace ? `it has ${oddSpace}` : `did you mean ${kind}?`;
    return yield remark('unknown-kind', ['kind'], `is ${quoted(String(object.kind))}, not a kind; ${fix}`);
  }
  const apiVersion = apiVersionOf(String(kind));
  if (object.apiVersion !== apiVersion) {
    // A kustomization's own list of resources may mention a kind, and is no object.
    if (object.apiVersion === undefined && !object.metadata) return;
    yield remark('unknown-kind', ['apiVersion'], `is missing or unknown; use ${apiVersion}`);
  }
  const fields = checkFields(object, definitions);
  yield* fields;
  if (patches.has(manifest)) return;
  for (const each of checkMeaning(manifest, context)) {
    const isRefusal = each.rule.startsWith('invalid-') || each.rule === 'unsupported-feature';
    const isRepeat = isRefusal && !each.manifest && fields.some((field) => explains(field, each));
    if (!isRepeat && !mayBePatchedIn(each, manifest, context)) yield each;
  }
}

function* checkAnnotated(manifest: Manifest, context: Context): Generator<Remark> {
  const { catalog, claims, implied, patches } = context;
  const rollout = implied.get(manifest);
  yield* checkAnnotation({ manifest, catalog }, rollout !== undefined);
  if (!rollout || rollout.policy || patches.has(manifest)) return;
  // The steps that stand in for a malformed annotation ask for 0%, of which nothing is said.
  for (const each of lintRollout({ manifest: rollout, catalog }, claims))
    if (!mayBePatchedIn(each, manifest, context)) yield each;
}

function* checkBound(manifest: Manifest, { catalog, implied, patches, plain, now }: Context): Generator<Remark> {
  if (catalog.policies.length === 0 || patches.has(manifest)) return;
  const rollout = isRollout(manifest) ? manifest : implied.get(manifest);
  if (plain.has(manifest)) yield* checkStrategy({ manifest, catalog }, rollout);
  if (rollout) yield* checkBindings({ manifest: rollout, catalog }, now);
}

function mayBePatchedIn(found: Remark, checked: Manifest, { patched }: Context): boolean {
  return found.rule.startsWith('invalid-') && isAbsence(found) && patched.has(identityOf(found.manifest ?? checked));
}

function* checkMeaning(manifest: Manifest, { catalog, declarations, claims, now }: Context): Generator<Remark> {
  const { kind, metadata } = manifest.object;
  if (!isRecord(metadata) || !(metadata.name || metadata.generateName)) {
    yield remark('invalid-spec', ['metadata', 'name'], `is missing; name the ${kind}`);
  }
  if (kind === ROLLOUT_POLICY.kind) return yield* lintPolicy(manifest, now);
  const source = { manifest, catalog };
  if (kind === ROLLOUT.kind) yield* lintRollout(source, claims);
  else if (kind === ANALYSIS_RUN.kind) yield* lintRun(manifest);
  else if (kind === EXPERIMENT.kind) yield* lintExperiment(source);
  else yield* lintTemplate(manifest, declarations(manifest));
  yield* checkUsed(source);
  yield* checkPassed(source);
  yield* checkGates(source);
}

function placed(found: Remark, checked: Manifest): Finding {
  return finding((found.manifest ?? checked).locate(found.path), found.rule, describeProblem(found));
}

function ofFault({ rule, where, message }: Fault): Finding {
  return finding(typeof where === 'string' ? { file: where, line: 1, column: 1 } : where, rule, message);
}

function finding({ file, line, column }: Place, rule: Rule, message: string): Finding {
  return { file, line, column, severity: RULES[rule][0], rule, message };
}

/** An anchor that several objects use would otherwise be reported for each. */
function ordered(findings: Finding[], files: string[]): Finding[] {
  const ranks = new Map(files.map((file, rank) => [file, rank]));
  const rankOf = ({ file }: Finding): number => ranks.get(file) ?? 0;
  const distinct = new Map(findings.map((each) => [JSON.stringify(each), each]));
  return [...distinct.values()].sort((a, b) => rankOf(a) - rankOf(b) || a.line - b.line || a.column - b.column);
}
