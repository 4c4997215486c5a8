import type { Argument, Command } from 'commander';
import { inPlaceRefOf } from '../../api/in-place/rollout.ts';
import { kindBefore } from '../../api/kind-names.ts';
import { type Kind, NAMESPACE, type Ref, refKey, refTo } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { locate, normalise, operandsAt, optionOf, takesValue } from '../flags/arguments.ts';
import { kindFor, kindsOf, subcommandImplied, withKind } from '../flags/names.ts';

type Candidate = [word: string, description?: string];
type List = (kind: Kind) => Promise<KubeObject[]>;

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
    if (option.long === '--namespace' || option.long === '--controller-namespace')
      return namesOf(await objectsOf(NAMESPACE, command, given.slice(0, -1)));
    return option.argChoices?.map((choice) => [choice]) ?? [];
  }
  if (current.startsWith('-')) return help.visibleOptions(command).map((each) => [each.long ?? '', each.description]);
  if (command.commands.length > 0) {
    const implied = subcommandImplied(command, current);
    return [
      ...help.visibleCommands(command).map((each): Candidate => [each.name(), help.subcommandDescription(each)]),
      ...(implied ? await candidatesFor(implied, given, current) : []),
    ];
  }

  const operands = operandsAt(command, given).map((i) => given[i] as string);
  const { registeredArguments } = command;
  const list: List = (kind) => objectsOf(kind, command, given);
  const position = registeredArguments.findIndex((each) => kindsOf(each).length > 0);
  const named = registeredArguments[position];
  // After `deployment` come bare names of Deployments. One that has been given its name is `deployment/NAME` by now.
  const kind = current.includes('/') ? undefined : kindFor(named, operands[position]);
  if (named && kind) {
    const names = (await nameableBy(named, list)).filter((ref) => ref.kind === kind).map(({ name }) => name);
    return names.filter((name) => !operands.slice(position + 1).includes(name)).flatMap((name) => offered('', name));
  }

  const argument = registeredArguments[operands.length] ?? registeredArguments.find(({ variadic }) => variadic);
  if (!named || argument !== named) return argument?.argChoices?.map((choice) => [choice]) ?? [];
  const names = (await nameableBy(named, list)).flatMap(({ kind, name }) => offered(prefixOf(kind, current), name));
  return names.filter(([name]) => !operands.includes(name));
}

/** The objects that an argument can name. A workload stands for a Rollout only if that releases it in place. */
async function nameableBy(argument: Argument, list: List): Promise<Ref[]> {
  const kinds = kindsOf(argument);
  const listed = kinds.every(({ inPlace }) => inPlace) ? kinds : kinds.slice(0, 1);
  const lists = listed.map(async (kind) => {
    const objects = await list(kind);
    return [...objects.map((each) => refTo(kind, each)), ...objects.flatMap((each) => inPlaceRefOf(each) ?? [])];
  });
  return [...new Map((await Promise.all(lists)).flat().map((ref) => [refKey(ref), ref])).values()];
}

/** With the kind spelt as it has been typed. Only a workload needs one. */
function prefixOf(kind: Kind, current: string): string {
  if (kind === kindBefore(current)) return current.slice(0, current.indexOf('/') + 1);
  return kind.inPlace ? withKind(kind, '') : '';
}

function namesOf(objects: KubeObject[]): Candidate[] {
  return objects.flatMap(({ metadata }) => offered('', metadata.name));
}

/** A shell would act on other characters. */
function offered(prefix: string, name = ''): Candidate[] {
  return /^[\w.-]+$/.test(name) ? [[prefix + name]] : [];
}

/** From the cluster that the flags so far name. A prompt is no place for an error. */
async function objectsOf(kind: Kind, command: Command, given: string[]): Promise<KubeObject[]> {
  try {
    command.parseOptions(given);
    const { connect } = await import('../../cluster/kube/connect.ts');
    const cluster = await connect({ ...command.opts(), requestTimeout: PATIENCE_MS, sharesTerminal: false });
    const scope = kind === NAMESPACE ? {} : { namespace: cluster.namespace };
    return (await cluster.list(kind, scope).finally(() => cluster.close())).items;
  } catch {
    return [];
  }
}
