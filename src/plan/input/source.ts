/** A place in a file. Lines and columns count from 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

/** `rollout.yaml:12:7` */
export function describePlace({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}

/** Input that cannot be read at all. The message names the place, the cause and the fix. */
export class InputError extends Error {
  constructor(where: Place | string, message: string) {
    super(`${typeof where === 'string' ? where : describePlace(where)}: ${message}`);
    this.name = 'InputError';
  }
}

export const LIMITS = {
  fileMiB: 8,
  /** Keys, values, marks and runs of space. A typical line has seven. */
  tokens: 1_000_000,
  depth: 100,
  /** How many values a file's aliases may stand for, in all. */
  aliasedValues: 100_000,
} as const;
