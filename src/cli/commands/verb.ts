// What the definitions of the verbs share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { withConnection } from '../flags/connection.ts';
import { kindsOf, plainName } from '../flags/names.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { Session } from '../verbs/session.ts';

export const ROLLOUT_ALIASES = ['ro', 'rollouts'];
export const EXPERIMENT_ALIASES = ['exp', 'experiments'];

/** The usage of a command whose subcommand `rollout` may be left out. */
export const KIND_OPTIONAL = '[rollout|experiment] NAME [options]';

/** Takes the command's arguments, and then its options. */
type Verb = (session: Session, ...given: never[]) => Promise<void>;

const WORKLOADS = 'deployment/NAME, statefulset/NAME or daemonset/NAME';

/** By the name of the argument. */
const NAMING: Record<string, string> = {
  rollout: `NAME, rollout/NAME, ${WORKLOADS}; a space may stand for the slash`,
  workload: `${WORKLOADS}; a space may stand for the slash, and a bare NAME is a Deployment's`,
  experiment: 'NAME or experiment/NAME',
  analysisrun: 'NAME or analysisrun/NAME',
};

/** Finishes a command that talks to a cluster: its last flags, and the code that it loads when it runs. */
export function onCluster(command: Command, terminal: Terminal, load: () => Promise<Verb>): void {
  for (const argument of command.registeredArguments) argument.description ||= NAMING[argument.name()] ?? '';
  for (const option of printingOptions())
    if (!command.options.some(({ long }) => long === option.long)) command.addOption(option);
  withConnection(command).action(async (...given) => {
    const [{ inSession }, verb] = await Promise.all([import('../verbs/session.ts'), load()]);
    await inSession(terminal, command.opts(), async (session) => {
      const [argument] = command.registeredArguments;
      if (argument && kindsOf(argument).length > 0)
        given[0] = argument.variadic ? await session.names(argument, given[0]) : plainName(argument, given[0]);
      await verb(session, ...(given.slice(0, -1) as never[]));
    });
  });
}

export function printingOptions(): Option[] {
  return [outputOption(), colourOption().hideHelp()];
}

export function outputOption(...more: string[]): Option {
  return new Option('-o, --output <format>', 'how to print the result')
    .choices(['text', ...more, 'json', 'yaml'])
    .default('text');
}

export function colourOption(): Option {
  return new Option('--no-color', 'print no colours; NO_COLOR does the same');
}

export function placeOption(): Option {
  return new Option(
    '--place <place>',
    'fail if the Rollout has moved on since `serin status -o json` gave this `place`',
  );
}

export function parseWhole(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Use a whole number from 0.');
}

type Pairs = Map<string, string>;

/** For `NAME=VALUE`, which may be repeated. */
export function collectPairs(example: string, shortest = 0): (text: string, earlier?: Pairs) => Pairs {
  return (text, earlier) => {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (!name || value.length < shortest) throw new InvalidArgumentError(`Use the form ${example}.`);
    return new Map(earlier).set(name, value);
  };
}
