// Scripts that were written for kubectl and its plugins put flags before the verb, and write `--watch=false` or `-n=shop`.
import type { Command, Option } from 'commander';
import { kindFor, kindsOf, subcommandCalled, subcommandImplied, withKind } from './names.ts';

const TRUE = /^(true|t|1)$/i;
const FALSE = /^(false|f|0)$/i;

export interface Located {
  /** The innermost command that the arguments name. */
  command: Command;
  names: string[];
  /** Every other argument, in order. */
  rest: string[];
}

/** The same arguments in the form that commander reads. */
export function normalise(program: Command, args: readonly string[]): string[] {
  const { command, names, rest: given } = locate(program, args);
  const rest = withKindJoined(command, given);
  const result = [...names];
  for (let i = 0; i < rest.length; i++) {
    const argument = rest[i] as string;
    if (argument === '--') return [...result, ...rest.slice(i)];
    result.push(...respelt(command, argument));
    if (takesValue(optionOf(command, argument))) result.push(...rest.slice(++i, i + 1));
  }
  return result;
}

export function locate(program: Command, args: readonly string[]): Located {
  const located: Located = { command: program, names: [], rest: [] };
  const left = [...args];
  while (left.length > 0 && left[0] !== '--' && located.command.commands.length > 0) {
    const word = left[0] as string;
    if (word.startsWith('-')) {
      located.rest.push(...left.splice(0, takesValue(optionBelow(located.command, word)) ? 2 : 1));
      continue;
    }
    const called = subcommandCalled(located.command, word);
    const inner = called ?? subcommandImplied(located.command, word);
    // Commander should complain of the unknown command, and not of a flag before it.
    if (!inner) return { ...located, rest: [...left, ...located.rest] };
    if (called) left.shift();
    located.command = inner;
    located.names.push(inner.name());
  }
  return { ...located, rest: [...located.rest, ...left] };
}

/** The positions of the words that are neither a flag nor a flag's value. */
export function operandsAt(command: Command, words: readonly string[]): number[] {
  const found: number[] = [];
  for (let i = 0; i < words.length; i++) {
    const word = words[i] as string;
    if (word === '--') return [...found, ...[...words.keys()].slice(i + 1)];
    if (takesValue(optionOf(command, word))) i++;
    else if (!/^-./.test(word)) found.push(i);
  }
  return found;
}

/**
 * Turns `KIND NAME` into `KIND/NAME` where a command takes one name. A lone `rollout` stays a name, also before the
 * `CONTAINER=IMAGE` of `set image`. Where it takes several, only the cluster can tell: see `Session.names`.
 */
function withKindJoined(command: Command, words: string[]): string[] {
  const position = command.registeredArguments.findIndex((each) => !each.variadic && kindsOf(each).length > 0);
  const [kindAt, nameAt] = position < 0 ? [] : operandsAt(command, words).slice(position);
  if (kindAt === undefined || nameAt === undefined) return words;
  const kind = kindFor(command.registeredArguments[position], words[kindAt]);
  const name = words[nameAt] as string;
  return kind && !name.includes('=') ? words.with(nameAt, withKind(kind, name)).toSpliced(kindAt, 1) : words;
}

export function optionOf(command: Command, flag: string | undefined): Option | undefined {
  return flag ? command.options.find(({ short, long }) => flag === short || flag === long) : undefined;
}

function optionBelow(command: Command, flag: string): Option | undefined {
  return optionOf(command, flag) ?? command.commands.map((inner) => optionBelow(inner, flag)).find(Boolean);
}

export function takesValue(option: Option | undefined): boolean {
  return option?.required === true;
}

function respelt(command: Command, argument: string): string[] {
  const [, flag = '', value = ''] = /^(-\w|--[\w-]+)=(.*)$/s.exec(argument) ?? [];
  const option = optionOf(command, flag);
  if (!option || option.optional) return [argument];
  if (takesValue(option)) return [flag, value];
  if (TRUE.test(value)) return [flag];
  if (!FALSE.test(value)) return [argument];
  const negation = option.long?.replace('--', '--no-');
  return negation && optionOf(command, negation) ? [negation] : [];
}
