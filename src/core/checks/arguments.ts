// The values that a Rollout gives to its analyses.
import { problem } from '../../api/checks/problems.ts';
import { isRecord } from '../../api/merge-patch.ts';
import type { Problem } from '../../api/problem.ts';
import type { Rollout, RolloutAnalysis } from '../../api/rollout.ts';
import { quoted } from '../../api/words.ts';

type Given = NonNullable<RolloutAnalysis['args']>[number];

/** A key between quotes and brackets, which may hold dots, or else a field's name or an index. */
const PART = /\[(['"])(.*?)\1\]|[^.[\]]+/g;

export interface Sources {
  rollout: Rollout;
  hashes: { Stable: string; Latest: string };
  /** The run is not about to start, so the status may yet gain what it lacks. */
  ahead?: boolean;
}

export interface Resolved {
  args: { name: string; value: string }[];
  problems: Problem[];
}

export function resolveArguments(given: readonly Given[] = [], sources: Sources): Resolved {
  const problems: Problem[] = [];
  const args = given.map((argument, index) => {
    const value = resolve(argument, sources);
    if (typeof value === 'string') return { name: argument.name, value };
    problems.push(problem(['args', index, ...value.path], value.message));
    return { name: argument.name, value: '' };
  });
  return { args, problems };
}

function resolve({ value = '', valueFrom = {} }: Given, sources: Sources): string | Problem {
  const { podTemplateHashValue: side, fieldRef } = valueFrom;
  if (side === 'Stable' || side === 'Latest') return sources.hashes[side];
  if (side !== undefined)
    return problem(['valueFrom', 'podTemplateHashValue'], `is ${quoted(side)}, not a revision; use Stable or Latest`);
  return fieldRef ? fieldOf(sources, fieldRef.fieldPath) : value;
}

function fieldOf({ rollout, ahead }: Sources, fieldPath: string): string | Problem {
  const parts = [...fieldPath.matchAll(PART)].map(([plain, , key]) => key ?? plain);
  const isOwnLabel = /^metadata\.(labels|annotations)\[(['"]).*\2\]$/.test(fieldPath);
  const value = parts.reduce<unknown>(
    (parent, part) => (parent instanceof Object && Object.hasOwn(parent, part) ? Reflect.get(parent, part) : undefined),
    rollout,
  );
  if (value !== undefined && value !== null && !isRecord(value) && !Array.isArray(value)) return String(value);
  // Kubernetes reads a label that is not there as empty.
  if (isOwnLabel || (ahead && parts[0] === 'status')) return '';
  const fix = /^status\.albs?\b/.test(fieldPath)
    ? 'a controller with --aws-verify-target-group fills that once a weight is confirmed'
    : "name a field such as metadata.labels['app']";
  return problem(
    ['valueFrom', 'fieldRef', 'fieldPath'],
    `is ${quoted(fieldPath)}, where the Rollout has no single value; ${fix}`,
  );
}
