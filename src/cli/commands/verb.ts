// What the definitions of the verbs share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { withConnection } from '../flags/connection.ts';
import type { Terminal } from '../terminal/terminal.ts';
import type { Session } from '../verbs/session.ts';

export const ROLLOUT_ALIASES = ['ro', 'rollouts'];
export const EXPERIMENT_ALIASES = ['exp', 'experiments'];

/** Takes the command's arguments, and then its options. */
type Verb = (session: Session, ...given: never[]) => Promise<void>;

/** Finishes a command that talks to a cluster: its last flags, and the code that it loads when it runs. */
export function onCluster(command: Command, terminal: Terminal, load: () => Promise<Verb>): void {
  for (const argument of command.registeredArguments)
    if (argument.name() === 'rollout')
      argument.description ||= "a Rollout's name, or deployment/NAME, statefulset/NAME or daemonset/NAME";
  command.addOption(
    new Option('-o, --output <format>', 'how to print the result').choices(['text', 'json', 'yaml']).default('text'),
  );
  if (!command.options.some(({ long }) => long === '--no-color'))
    command.addOption(new Option('--no-color').hideHelp());
  withConnection(command).action(async (...given) => {
    const [{ inSession }, verb] = await Promise.all([import('../verbs/session.ts'), load()]);
    await inSession(terminal, command.opts(), (session) => verb(session, ...(given.slice(0, -1) as never[])));
  });
}

export function placeOption(): Option {
  return new Option('--place <place>', 'change nothing if it has moved on from this `place` of `serin status -o json`');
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
