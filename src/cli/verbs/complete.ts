import type { Command } from 'commander';
import { inPlaceRefOf } from '../../api/in-place/rollout.ts';
import {
  ANALYSIS_RUN,
  EXPERIMENT,
  IN_PLACE_KINDS,
  type Kind,
  NAMESPACE,
  type Ref,
  ROLLOUT,
  refKey,
  refTo,
} from '../../api/kinds.ts';
import type { KubeObject } from '../../api/objects.ts';
import { kindNamed, WORKLOAD_PREFIX } from '../../operate/target.ts';
import { locate, normalise, optionOf, takesValue } from '../flags/arguments.ts';

type Candidate = [word: string, description?: string];

/** By the name of the argument. */
const KINDS: Record<string, Kind> = {
  rollout: ROLLOUT,
  experiment: EXPERIMENT,
  analysisrun: ANALYSIS_RUN,
};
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
  if (command.commands.length > 0)
    return help.visibleCommands(command).map((each) => [each.name(), help.subcommandDescription(each)]);

  const operands = given.filter((word, i) => !word.startsWith('-') && !takesValue(optionOf(command, given[i - 1])));
  const { registeredArguments } = command;
  const argument = registeredArguments[operands.length] ?? registeredArguments.find(({ variadic }) => variadic);
  const names = await operandsFor(argument?.name() ?? '', current, (kind) => objectsOf(kind, command, given));
  return names?.filter(([name]) => !operands.includes(name)) ?? argument?.argChoices?.map((choice) => [choice]) ?? [];
}

/** Undefined for an argument that names no object. */
async function operandsFor(
  argument: string,
  current: string,
  list: (kind: Kind) => Promise<KubeObject[]>,
): Promise<Candidate[] | undefined> {
  if (argument === 'workload') {
    const typed = kindNamed(current);
    const lists = (typed ? [typed] : IN_PLACE_KINDS).map(async (kind) =>
      (await list(kind)).map((each) => refTo(kind, each)),
    );
    return workloadsOf((await Promise.all(lists)).flat(), current);
  }
  const kind = KINDS[argument];
  const objects = kind && (await list(kind));
  return (
    objects && [
      ...namesOf(objects),
      ...workloadsOf(
        objects.flatMap((each) => inPlaceRefOf(each) ?? []),
        current,
      ),
    ]
  );
}

function namesOf(objects: KubeObject[]): Candidate[] {
  return objects.flatMap(({ metadata }) => offered('', metadata.name));
}

/** With the kind spelt as it has been typed. */
function workloadsOf(refs: Ref[], current: string): Candidate[] {
  const prefixOf = (kind: Kind): string =>
    (kind === kindNamed(current) && WORKLOAD_PREFIX.exec(current)?.[0]) || `${kind.kind.toLowerCase()}/`;
  return [...new Map(refs.map((ref) => [refKey(ref), ref])).values()].flatMap(({ kind, name }) =>
    offered(prefixOf(kind), name),
  );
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
