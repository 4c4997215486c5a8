// The command line, from commander's definitions.
import { isDeepStrictEqual } from 'node:util';
import type { Argument, Command, Option } from 'commander';
import { sentenceOf } from '../../src/api/words.ts';
import { printingOptions } from '../../src/cli/commands/verb.ts';
import { connectionOptions } from '../../src/cli/flags/connection.ts';
import { code, described, link, page, plain, table } from './markdown.ts';

/** Flags that many commands have are listed once. */
const SHARED: Record<string, Option[]> = { 'Output flags': printingOptions(), 'Connection flags': connectionOptions() };

export function commandsPage(program: Command): string {
  const commands = runnableBelow(program);
  return page('Commands', 'src/cli/commands', [
    'This is what `serin COMMAND --help` prints, with the flags that it leaves out. [The command line](../cli.md) has the rules.',
    table(
      ['Command', 'What it does'],
      commands.map((each) => [link(pathOf(each)), sentence(pathOf(each), each.summary() || each.description())]),
    ),
    ...commands.flatMap(section),
    ...Object.entries(SHARED).flatMap(([title, options]) => [`## ${title}`, flagTable(title, options)]),
  ]);
}

/** Without those that only group others, such as `get`. */
function runnableBelow(parent: Command): Command[] {
  const visible = parent.createHelp().visibleCommands(parent);
  return parent.commands
    .filter((each) => visible.includes(each))
    .flatMap((each) => [
      ...(each.commands.length === 0 || each.options.length > 0 ? [each] : []),
      ...runnableBelow(each),
    ]);
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}

function section(command: Command): string[] {
  const path = pathOf(command);
  const isAmong = (options: readonly Option[], { flags, description }: Option): boolean =>
    options.some((each) => each.flags === flags && each.description === description);
  // A shared flag that takes further values here, as `-o wide`, is listed again with them.
  const withChoicesOf = ({ argChoices }: Option): Option[] =>
    Object.values(SHARED)
      .flat()
      .filter((each) => isDeepStrictEqual(each.argChoices, argChoices));
  const own = command.options.filter((option) => !isAmong(withChoicesOf(option), option));
  // A command that hides all of them, as `lint` does, only puts up with them.
  const shown = command.options.filter(({ hidden }) => !hidden);
  const shared = Object.entries(SHARED).filter(([, options]) => shown.some((option) => isAmong(options, option)));
  const aliases = command.aliases().map(code).join(' or ');
  return [
    `## ${path}`,
    `\`\`\`\n${`${path} ${command.usage()}`.trim()}\n\`\`\``,
    sentence(path, command.description()) + (aliases && ` You can write ${aliases} for ${code(command.name())}.`),
    table(
      ['Argument', 'Default', 'Meaning'],
      command.registeredArguments.map((each) => row(path, each.name(), each)),
    ),
    flagTable(path, own),
    shared.length > 0
      ? `It also takes the ${shared.map(([title]) => link(title.toLowerCase())).join(' and the ')}.`
      : '',
  ];
}

function flagTable(owner: string, options: Option[]): string {
  const rows = options
    .toSorted((a, b) => Number(a.hidden) - Number(b.hidden))
    .map((option) => row(owner, option.flags, option, option.mandatory));
  return table(['Flag', 'Default', 'Meaning'], rows);
}

/** A default that is no plain value stands at the end of the help, as `; default: the context's`. */
function row(owner: string, term: string, source: Option | Argument, isRequired = false): string[] {
  const [text, inWords] = source.description.split(/(?:^|; )default: /);
  const value = source.defaultValueDescription ?? source.defaultValue;
  const choices = source.argChoices ? ` It takes ${source.argChoices.map(code).join(', ')}.` : '';
  const otherwise = value === undefined ? plain(inWords ?? '') : code(String(value));
  return [code(term), isRequired ? 'required' : otherwise, sentence(`${term} of ${owner}`, text) + choices];
}

/** Help is written in lower case, with no full stop. */
function sentence(what: string, help: string | undefined): string {
  return sentenceOf(described(what, help));
}
