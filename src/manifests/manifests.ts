import { LineCounter } from 'yaml';
import { ROLLOUT, ROLLOUT_POLICY } from '../api/kinds.ts';
import { isRecord } from '../api/merge-patch.ts';
import { HELM_SOURCE, helmFault, holdsChartValues } from './helm.ts';
import { flattenedManifest } from './pasted.ts';
import { withoutSecrets } from './secrets.ts';
import { type Fault, InputError, LIMITS, type Place, type Section, YamlFault } from './source.ts';
import { type Budget, parseSection, sectionsOf } from './syntax.ts';
import { Values } from './values.ts';

/** One object from a file. Nothing is known of it but that it has a `kind`. */
export interface Manifest {
  object: Record<string, unknown>;
  /** Where a field is written or, for one that is absent, the nearest field above it. */
  locate(path: readonly (string | number)[]): Place;
  /** Only for a Rollout that is in no file: the workload whose annotation, or whose policy, stands for it. */
  annotated?: Manifest;
  /** That policy. */
  policy?: Manifest;
  /** Its document has the comment that `helm template` puts before each. */
  hasHelmSource?: boolean;
}

/** What could be read, and why the rest could not. */
export interface Input {
  manifests: Manifest[];
  faults: Fault[];
}

type PlaceOf = (offset: number) => Place;

/** With these, the objects are still all that kubectl would apply. */
const LOSSLESS: readonly Fault['rule'][] = ['merge-order', 'lost-character', 'empty-input'];

/** The objects in a text of YAML documents or JSON, with lists unpacked. Throws InputError. */
export function parseManifests(file: string, saved: string): Manifest[] {
  return whole(parseInput(file, saved));
}

/** The objects, if none was lost. Throws InputError. */
export function whole({ manifests, faults }: Input): Manifest[] {
  const loss = faults.find(({ rule }) => !LOSSLESS.includes(rule));
  if (loss) throw new InputError(loss.where, loss.message);
  return manifests;
}

/** Reads every document that can be read. */
export function parseInput(file: string, saved: string): Input {
  // A lone CR ends a line in YAML, but not in this parser.
  const lines = saved.replaceAll(/\r(?!\n)/g, '\n');
  // Where files were joined with `---`, each may have kept its byte order mark, which kubectl passes over.
  const text = lines.replaceAll(/(\n---.*\r?\n)\ufeff/g, '$1');
  const placeOf = placesIn(file, text);
  const budget: Budget = { tokens: LIMITS.tokens };
  const manifests: Manifest[][] = [];
  const faults: YamlFault[] = [];
  for (const section of sectionsOf(text)) {
    const values = new Values();
    try {
      manifests.push(manifestsOf(section, values, budget, placeOf));
      for (const surprise of values.surprises) faults.push(withoutSecrets(surprise, section));
    } catch (error) {
      if (!(error instanceof YamlFault)) throw error;
      const fault = (error.rule !== 'input-limit' && error.rule !== 'duplicate-key' && helmFault(section)) || error;
      faults.push(withoutSecrets(fault, section));
      if (budget.tokens < 0) break;
    }
    budget.tokens -= values.aliased;
  }
  // One refusal says all that there is to say of a template.
  const template = faults.find(({ rule }) => rule === 'unrendered-template');
  return {
    manifests: manifests.flat(),
    faults: (template ? [template] : faults).map(({ rule, offset, message }) => ({
      rule,
      where: placeOf(offset),
      message,
    })),
  };
}

function manifestsOf(section: Section, values: Values, budget: Budget, placeOf: PlaceOf): Manifest[] {
  const objects = parseSection(section, budget).flatMap((node) => unpack(values.ofDocument(node), values));
  const flattened = objects.length === 0 && flattenedManifest(section);
  if (flattened) throw flattened;
  const template = section.text.includes('{{') && objects.some(holdsChartValues) && helmFault(section);
  if (template) throw template;
  const hasHelmSource = HELM_SOURCE.test(section.text);
  return objects.map((object) => {
    const start = values.offsetOf(object, ['kind']) ?? section.offset;
    return { object, hasHelmSource, locate: (path) => placeOf(values.offsetOf(object, path) ?? start) };
  });
}

function unpack(value: unknown, values: Values): Record<string, unknown>[] {
  if (Array.isArray(value)) return value.flatMap((item) => unpack(item, values));
  if (!isRecord(value)) return [];
  if (typeof value.kind === 'string') {
    return value.kind.endsWith('List') && Array.isArray(value.items) ? unpack(value.items, values) : [value];
  }
  const meant = [ROLLOUT, ROLLOUT_POLICY].find(({ apiVersion }) => apiVersion === value.apiVersion);
  if (!meant || !value.metadata) return [];
  const offset = values.offsetOf(value, ['apiVersion']) ?? 0;
  throw new YamlFault('unknown-kind', offset, `this object has no kind; add one, such as \`kind: ${meant.kind}\``);
}

function placesIn(file: string, text: string): PlaceOf {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) lines.addNewLine(end + 1);
  return (offset) => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
}
