// Scripts that were written for kubectl and its plugins put flags before the verb, and write `--watch=false` or `-n=shop`.
import type { Command, Option } from 'commander';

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
  const { command, names, rest } = locate(program, args);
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
    const inner = located.command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (inner) {
      located.command = inner;
      located.names.push(...left.splice(0, 1));
    } else if (word.startsWith('-')) {
      located.rest.push(...left.splice(0, takesValue(optionBelow(located.command, word)) ? 2 : 1));
    } else {
      // Commander should complain of the unknown command, and not of a flag before it.
      return { ...located, rest: [...left, ...located.rest] };
    }
  }
  return { ...located, rest: [...located.rest, ...left] };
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
