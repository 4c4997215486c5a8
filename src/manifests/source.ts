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

/** Something wrong with a file or with one of its documents. The message gives the cause and then the fix. */
export interface Fault {
  rule:
    | 'unreadable-file'
    | 'invalid-yaml'
    | 'duplicate-key'
    | 'unrendered-template'
    | 'input-limit'
    | 'unknown-kind'
    | 'empty-input'
    | 'lost-character'
    | 'merge-order';
  /** A file's name, when the fault is with all of it. */
  where: Place | string;
  message: string;
}

/** A document's text, and where that starts in its file. */
export interface Section {
  text: string;
  offset: number;
}

/** A fault at an offset into a file's text. */
export class YamlFault extends Error {
  readonly rule: Fault['rule'];
  readonly offset: number;

  constructor(rule: Fault['rule'], offset: number, message: string) {
    super(message);
    this.rule = rule;
    this.offset = offset;
  }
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
  /**
   * Keys, values, marks and runs of space in a file, and the values that its aliases stand for. A typical line has seven. Once a
   * document has been read, its marks and spaces no longer count.
   */
  tokens: 1_000_000,
  depth: 100,
  /** How many values a document's aliases may stand for, in all. */
  aliasedValues: 100_000,
} as const;

export const TOO_DEEP = `is nested deeper than the limit of ${LIMITS.depth} levels; check the brackets and indentation`;
