import type { Command } from 'commander';
import { ANALYSIS_RUN, EXPERIMENT, type Kind, ROLLOUT } from '../../api/kinds.ts';
import { locate, normalise, optionOf, takesValue } from '../flags/arguments.ts';

type Candidate = [word: string, description?: string];

const NAMESPACE: Kind = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces' };
/** By the name of the argument. */
const KINDS: Record<string, Kind> = { rollout: ROLLOUT, experiment: EXPERIMENT, analysisrun: ANALYSIS_RUN };
const PATIENCE_MS = 3000;

/** What the last word could be, one to a line. */
export async function complete(program: Command, words: string[]): Promise<string> {
  const current = words.at(-1)?.trim() ?? '';
  // Bash makes three words of `--namespace=shop`.
  const before = words.slice(0, -1).filter((word) => word !== '=');
  const { command, rest } = locate(program, normalise(program, before));
  const candidates = await candidatesFor(command, rest, current);
  return candidates
    .filter(([word]) => word.startsWith(current))
    .map((candidate) => `${candidate.join('\t')}\n`)
    .join('');
}

async function candidatesFor(command: Command, given: string[], current: string): Promise<Candidate[]> {
  const help = command.createHelp();
  const option = optionOf(command, given.at(-1));
  if (option && takesValue(option)) {
    if (option.long === '--namespace') return namesOf(NAMESPACE, command, given.slice(0, -1));
    return option.argChoices?.map((choice) => [choice]) ?? [];
  }
  if (current.startsWith('-')) return help.visibleOptions(command).map((each) => [each.long ?? '', each.description]);
  if (command.commands.length > 0)
    return help.visibleCommands(command).map((each) => [each.name(), help.subcommandDescription(each)]);

  const operands = given.filter((word, i) => !word.startsWith('-') && !takesValue(optionOf(command, given[i - 1])));
  const { registeredArguments } = command;
  const argument = registeredArguments[operands.length] ?? registeredArguments.find(({ variadic }) => variadic);
  const kind = KINDS[argument?.name() ?? ''];
  if (!kind) return argument?.argChoices?.map((choice) => [choice]) ?? [];
  return (await namesOf(kind, command, given)).filter(([name]) => !operands.includes(name));
}

/** From the cluster that the flags so far name. A prompt is no place for an error. */
async function namesOf(kind: Kind, command: Command, given: string[]): Promise<Candidate[]> {
  try {
    command.parseOptions(given);
    const { connect } = await import('../../cluster/kube/connect.ts');
    const cluster = await connect({ ...command.opts(), requestTimeout: PATIENCE_MS });
    const scope = kind === NAMESPACE ? {} : { namespace: cluster.namespace };
    const { items } = await cluster.list(kind, scope).finally(() => cluster.close());
    return items.map(({ metadata }): Candidate => [metadata.name]).filter(([name]) => /^[\w.-]+$/.test(name));
  } catch {
    return [];
  }
}
