import type { z } from 'zod';
import type { Problem } from '../problem.ts';
import { problem } from './problems.ts';

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

/** Wrong types and missing fields. Messages never repeat a string, which might be a secret. */
export function checkShape(schema: z.ZodType, value: unknown): Problem[] {
  const issues = schema.safeParse(value, { reportInput: true }).error?.issues ?? [];
  return issues.map((issue) => problem(issue.path as Problem['path'], explain(issue)));
}

export function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(levels - 1, child));
}

function explain(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return wrongType(issue.input, TYPE_NAMES[issue.expected] ?? issue.expected);
    case 'invalid_union':
      return wrongType(issue.input, 'a whole number or a string');
    case 'too_big':
      return `is ${issue.input}, too large to store; use at most ${issue.maximum}`;
    case 'too_small':
      return `is ${issue.input}, too small to store; use at least ${issue.minimum}`;
    default:
      return issue.message;
  }
}

function wrongType(found: unknown, expected: string): string {
  if (found === undefined) return `is missing; set it to ${expected}`;
  if (found === null) return `has no value; set it to ${expected}, or remove it`;
  return `is ${describe(found)}, not ${expected}; ${fix(found, expected)}`;
}

function describe(value: unknown): string {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return TYPE_NAMES[Array.isArray(value) ? 'array' : typeof value] ?? typeof value;
}

function fix(found: unknown, expected: string): string {
  if (expected === 'a string' && typeof found !== 'object') return 'put it in quotes';
  if (expected === 'a list') return 'start each entry with "- "';
  if (expected === 'a map') return 'write its fields as "name: value"';
  return typeof found === 'string' ? `write ${expected} without quotes` : `write ${expected}`;
}
