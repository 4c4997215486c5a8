import type { z } from 'zod';
import type { Problem } from '../problem.ts';
import { problem } from './problems.ts';
import { adviceOnType } from './type-advice.ts';

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

/**
 * Wrong types and missing fields. Messages never repeat a string, which might be a secret. `at` is where the value is, which
 * bears only on the advice.
 */
export function checkShape(schema: z.ZodType, value: unknown, at: Problem['path'] = []): Problem[] {
  const issues = schema.safeParse(value, { reportInput: true }).error?.issues ?? [];
  return issues.map((issue) => problem(issue.path as Problem['path'], explain(issue, at)));
}

export function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(levels - 1, child));
}

function explain(issue: z.core.$ZodIssue, at: Problem['path']): string {
  const path = [...at, ...(issue.path as Problem['path'])];
  switch (issue.code) {
    case 'invalid_type':
      return wrongType(issue.input, TYPE_NAMES[issue.expected] ?? issue.expected, path);
    case 'invalid_union':
      return wrongType(issue.input, 'a whole number or a string', path);
    case 'too_big':
      return `is ${issue.input}, too large to store; use at most ${issue.maximum}`;
    case 'too_small':
      return `is ${issue.input}, too small to store; use at least ${issue.minimum}`;
    default:
      return issue.message;
  }
}

function wrongType(found: unknown, expected: string, path: Problem['path']): string {
  if (found === undefined) return `is missing; set it to ${expected}`;
  if (found === null) return `has no value; set it to ${expected}, or remove it`;
  return `is ${describe(found)}, not ${expected}; ${adviceOnType(found, expected, path)}`;
}

function describe(value: unknown): string {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return TYPE_NAMES[Array.isArray(value) ? 'array' : typeof value] ?? typeof value;
}
