// How to mend a value of the wrong type. A string might be a secret, so only one that is a duration is ever repeated.
import { durationMs } from '../duration.ts';
import type { Problem } from '../problem.ts';
import { describeOddSpace } from './odd-spaces.ts';

type Path = Problem['path'];

const ANALYSIS = '{templates: [{templateName: NAME}]}';

/** The maps that people most often write as a single value, by their field's name. */
const MAPS = new Map([
  ['strategy', '{canary: {}}'],
  ['canary', '{steps: [{setWeight: 20}, {pause: {}}]}'],
  ['blueGreen', '{activeService: NAME}'],
  ['trafficRouting', '{nginx: {stableIngress: NAME}}'],
  ['setCanaryScale', '{replicas: 2}'],
  ['analysis', ANALYSIS],
  ['prePromotionAnalysis', ANALYSIS],
  ['postPromotionAnalysis', ANALYSIS],
  ['workloadRef', '{apiVersion: apps/v1, kind: Deployment, name: NAME}'],
  ['guard', '{action: Pause}'],
  ['provider', '{prometheus: {address: URL, query: QUERY}}'],
]);

/** The same for the entries of a list, by the list's name. */
const ENTRIES = new Map([
  ['steps', '`- setWeight: 20` or `- pause: {}`'],
  ['managedRoutes', '`- name: NAME`'],
  ['args', '`- {name: NAME, value: VALUE}`'],
  ['env', '`- {name: NAME, value: VALUE}`'],
]);

/** `expected` is a type in words, such as "a list". */
export function adviceOnType(found: unknown, expected: string, path: Path): string {
  const oddSpace = typeof found === 'string' && describeOddSpace(found);
  if (oddSpace) return `it has ${oddSpace}`;
  if (expected === 'a string' && typeof found !== 'object') return 'put it in quotes';
  if (expected === 'a list') return 'start each entry with "- "';
  if (expected === 'a map') return adviceOnMap(found, path);
  if (typeof found !== 'string') return `write ${expected}`;
  if (expected !== 'true or false') return adviceOnNumber(found.trim(), String(path.at(-1)));
  return /^(?:true|false)$/i.test(found) ? 'write true or false without quotes' : 'write true or false';
}

function adviceOnMap(found: unknown, path: Path): string {
  const field = String(path.at(-1));
  if (field === 'pause') {
    const isDuration = (typeof found === 'string' || typeof found === 'number') && durationMs(found) !== undefined;
    if (isDuration) return `write \`pause: {duration: ${found}}\``;
    return 'write `pause: {}` to wait for a person, or `pause: {duration: 5m}`';
  }
  if (Array.isArray(found)) return 'write its fields as "name: value", with no "- " before them';
  if (typeof found === 'string' && /^[a-z][\w.-]*:\w/i.test(found)) return 'put a space after the colon';
  const entry = typeof path.at(-1) === 'number' && ENTRIES.get(String(path.at(-2)));
  if (entry) return `write it like ${entry}`;
  // A Job and a comparison have fields of the same names, which mean something else.
  const map = !path.slice(0, -1).includes('provider') && MAPS.get(field);
  return map ? `write it like \`${field}: ${map}\`` : 'write its fields as "name: value"';
}

function adviceOnNumber(text: string, field: string): string {
  if (/^[-+]?\d+(?:\.\d+)?$/.test(text)) return 'write a number without quotes';
  if (/^[\d.]+ ?%$/.test(text)) return 'write the number without the % sign';
  const ms = field.endsWith('Seconds') ? durationMs(text) : undefined;
  if (ms !== undefined) return `write the number of seconds alone: ${Math.ceil(ms / 1000)}`;
  if (/^[$<{%@_]|^[A-Z][A-Z\d_]+$/.test(text)) return 'it looks like a placeholder, so fill in its number first';
  return 'write a number in digits, with no unit';
}
