// A Job's secret arguments. Many can read a Job who may not read Secrets, so it refers to them and the kubelet fills them in.
import type { Metric } from '../../api/analysis.ts';
import { type Problems, problem } from '../../api/checks/problems.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { Problem } from '../../api/problem.ts';
import { quoted } from '../../api/words.ts';
import { type Argument, filled, literalValues, namesIn, type Values } from './arguments.ts';

type Path = Problem['path'];
type Reference = NonNullable<NonNullable<Argument['valueFrom']>['secretKeyRef']>;

interface Container {
  command?: unknown;
  args?: unknown;
  env?: unknown;
}

interface Variable {
  argument: string;
  name: string;
  valueFrom: { secretKeyRef: Reference };
  /** What stands for it in a text, until the dollar signs around it have been escaped. */
  mark: string;
}

const CONTAINER = /^spec\/template\/spec\/(?:containers|initContainers)\/#$/;
/** The fields of a container in which Kubernetes expands a variable that comes from a Secret. */
const EXPANDED = /^(?:command\/#|args\/#|env\/#\/value)$/;
const CONTAINER_DEPTH = 5;

/** The places in a metric's Job that use a secret argument, and cannot refer to a Secret. Paths start at the metric. */
export function* checkJobSecrets({ provider: { job } }: Metric, args: readonly Argument[] = []): Problems {
  const secrets = referencesIn(args);
  if (!job || secrets.size === 0) return;
  for (const [path, text] of textsIn(job, [])) {
    const name = namesIn(text).find((used) => secrets.has(used));
    if (name === undefined || isExpanded(path)) continue;
    const cause = `uses the secret argument ${quoted(name)}, whose value anyone who can read the Job would see`;
    const fix = "use it only in a container's command, args or env value, or give the argument a plain value";
    yield problem(['provider', 'job', ...path], `${cause}; ${fix}`);
  }
}

/** The metric with its plain arguments filled in, and with references in place of the secret ones in its Job. */
export function withSecretReferences(metric: Metric, args: readonly Argument[] = []): Metric {
  const [values, secrets] = [literalValues(args), referencesIn(args)];
  const visit = (subject: unknown, path: Path): unknown => {
    if (Array.isArray(subject)) return subject.map((item, index) => visit(item, [...path, index]));
    if (!isRecord(subject)) return filled(subject, values);
    if (CONTAINER.test(patternOf(path))) return referring(subject, values, secrets);
    const entries = Object.entries(subject);
    return Object.fromEntries(entries.map(([key, value]) => [filled(key, values), visit(value, [...path, key])]));
  };
  const { provider, ...settings } = metric;
  return { ...filled(settings, values), provider: { job: visit(provider.job, []) as typeof provider.job } };
}

function referring(container: Container, values: Values, secrets: Map<string, Reference>): Container {
  const variables = variablesFor(container, values, secrets);
  if (variables.length === 0) return filled(container, values);
  const marks = variables.map(({ argument, mark }) => [argument, mark] as const);
  const marked = filled(container, new Map([...values, ...marks]));
  const referred = new Set<Variable>();
  const text = (value: unknown): unknown => {
    const used = typeof value === 'string' ? variables.filter(({ mark }) => value.includes(mark)) : [];
    for (const variable of used) referred.add(variable);
    return used.length > 0 ? withReferences(value as string, used) : value;
  };
  const entry = (written: unknown): unknown => {
    if (!isRecord(written) || written.value === undefined) return written;
    const { value, ...rest } = written;
    const whole = variables.find(({ mark }) => mark === value);
    return whole ? { ...rest, valueFrom: whole.valueFrom } : { ...rest, value: text(value) };
  };
  for (const field of ['command', 'args'] as const) {
    if (Array.isArray(marked[field])) marked[field] = marked[field].map(text);
  }
  const env = [marked.env ?? []].flat().map(entry);
  // They come first, since a value in env can refer only to the variables before it.
  const added = [...referred].map(({ name, valueFrom }) => ({ name, valueFrom }));
  return { ...marked, env: [...added, ...env] };
}

/** No name occurs anywhere in the container, so none replaces a variable or gives meaning to a `$(NAME)` that had none. */
function variablesFor(container: Container, values: Values, secrets: Map<string, Reference>): Variable[] {
  const used = new Set(namesIn(container));
  const written = JSON.stringify(filled(container, values));
  const variables: Variable[] = [];
  for (const [argument, { name: secret, key }] of secrets) {
    if (!used.has(argument)) continue;
    const stem = `SERIN_ARG_${argument.toUpperCase().replace(/\W/g, '_')}`;
    const isTaken = (name: string): boolean => written.includes(name) || variables.some((other) => other.name === name);
    let name = stem;
    for (let suffix = 2; isTaken(name); suffix++) name = `${stem}_${suffix}`;
    variables.push({ argument, name, valueFrom: { secretKeyRef: { name: secret, key } }, mark: `<${name}>` });
  }
  return variables;
}

/**
 * Kubernetes reads `$$` as one dollar sign, and leaves all from `$(` to the next `)` as it is unless that names a
 * variable. So a dollar sign just before a reference is doubled, as is each in a shell's `$(command)` around one.
 */
function withReferences(text: string, variables: Variable[]): string {
  const lastClose = text.lastIndexOf(')');
  let escaped = '';
  let at = 0;
  for (let dollar = text.indexOf('$'); dollar >= 0; dollar = text.indexOf('$', at)) {
    const next = text[dollar + 1];
    const isClosed = next === '(' && dollar < lastClose;
    const end = isClosed ? text.indexOf(')', dollar) + 1 : dollar + (next === '$' ? 2 : 1);
    const piece = text.slice(dollar, end);
    const isInTheWay = isClosed
      ? variables.some(({ mark }) => piece.includes(mark))
      : next === '(' || variables.some(({ mark }) => text.startsWith(mark, dollar + 1));
    escaped += text.slice(at, dollar) + (isInTheWay ? piece.split('$').join('$$') : piece);
    at = end;
  }
  return variables.reduce((rest, { mark, name }) => rest.split(mark).join(`$(${name})`), escaped + text.slice(at));
}

function referencesIn(args: readonly Argument[]): Map<string, Reference> {
  return new Map(
    args.flatMap(({ name, valueFrom }) => (valueFrom?.secretKeyRef ? [[name, valueFrom.secretKeyRef]] : [])),
  );
}

/** Every string and every key, with its path. */
function* textsIn(subject: unknown, path: Path): Generator<[Path, string]> {
  if (typeof subject === 'string') yield [path, subject];
  else if (Array.isArray(subject))
    for (const [index, item] of subject.entries()) yield* textsIn(item, [...path, index]);
  else if (isRecord(subject)) {
    for (const [key, value] of Object.entries(subject)) {
      yield [[...path, key], key];
      yield* textsIn(value, [...path, key]);
    }
  }
}

function isExpanded(path: Path): boolean {
  return (
    CONTAINER.test(patternOf(path.slice(0, CONTAINER_DEPTH))) && EXPANDED.test(patternOf(path.slice(CONTAINER_DEPTH)))
  );
}

/** With `#` for each position in a list. */
function patternOf(path: Path): string {
  return path.map((step) => (typeof step === 'number' ? '#' : step.replace(/\W/g, '_'))).join('/');
}
