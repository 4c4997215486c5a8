// The YAML within a ConfigMap's values, read as leniently as Go reads it into structs.
import { parse, type YAMLError } from 'yaml';
import { z } from 'zod';
import { isRecord } from '../../api/merge-patch.ts';

export const text = z.string();
export const optional = text.optional();
export const texts = z.array(text).default([]);
export const textMap = z.record(text, text);
export const flag = z.stringbool().optional();
export const whole = text.regex(/^\d{1,9}$/, 'must be a whole number').transform(Number);

/** Keys match in any case, so that `apiURL` and `apiUrl` both work. Unknown and empty ones are dropped. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const names = new Map(Object.keys(shape).map((name) => [name.toLowerCase(), name]));
  const respelt = (value: unknown): unknown => {
    if (!isRecord(value)) return value ?? {};
    const entries = Object.entries(value).filter(([, each]) => each !== null);
    return Object.fromEntries(entries.map(([key, each]) => [names.get(key.toLowerCase()) ?? key, each]));
  };
  return z.preprocess(respelt, z.object(shape));
}

/** Every scalar but null is text, so that an ID keeps its zeros. */
export function parseYaml(source: string): unknown {
  try {
    return parse(source, {
      schema: 'failsafe',
      customTags: ['null'],
      merge: true,
      logLevel: 'error',
      uniqueKeys: false,
    });
  } catch (error) {
    // Not its message, which quotes the text, and with it any credential that was written there.
    const { code = 'TOO_MANY_ALIASES', linePos } = error as Partial<YAMLError>;
    const place = linePos ? ` at line ${linePos[0].line}, column ${linePos[0].col}` : '';
    throw new Error(
      `it is not YAML${place} (${code.toLowerCase().replaceAll('_', ' ')}); check indentation and quotes`,
    );
  }
}

const EXPECTED: Record<string, string> = {
  string: 'text; put quotes around a value that starts with {{',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

export function shaped<T>(schema: z.ZodType<T>, value: unknown, prefix: string[] = []): T {
  const { data, error } = schema.safeParse(value, {
    error: (issue) => {
      if (issue.code === 'invalid_value') return 'must be true or false';
      if (issue.code !== 'invalid_type') return undefined;
      return issue.input === undefined ? 'is required' : `must be ${EXPECTED[issue.expected] ?? issue.expected}`;
    },
  });
  if (!error) return data;
  throw new Error(`${[...prefix, ...(error.issues[0]?.path ?? [])].join('.') || 'it'} ${error.issues[0]?.message}`);
}

/** The same tree, with each text changed. */
export function mapTexts(
  value: unknown,
  change: (text: string, path: string[]) => unknown,
  path: string[] = [],
): unknown {
  if (typeof value === 'string') return change(value, path);
  if (path.length > 20) throw new Error('it is nested too deeply');
  if (Array.isArray(value)) return value.map((item, i) => mapTexts(item, change, [...path, String(i)]));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change, [...path, key])]));
}

/** Runs the work, and begins the message of any error with the place. */
export function within<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Error(`${place}: ${(cause as Error).message}`, { cause });
  }
}
