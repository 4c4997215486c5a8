// How a command's arguments name objects: as `NAME`, `KIND NAME` or `KIND/NAME`, like kubectl's.
import type { Argument, Command } from 'commander';
import { kindBefore, kindCalled, withoutKind } from '../../api/kind-names.ts';
import { ANALYSIS_RUN, EXPERIMENT, IN_PLACE_KINDS, type Kind, ROLLOUT } from '../../api/kinds.ts';

/** By the name of the argument, the kinds that it can name. A bare name is of the first. */
const KINDS: Record<string, readonly Kind[]> = {
  rollout: [ROLLOUT, ...IN_PLACE_KINDS],
  workload: IN_PLACE_KINDS,
  experiment: [EXPERIMENT],
  analysisrun: [ANALYSIS_RUN],
};

/** Empty for an argument that names no object. */
export function kindsOf(argument: Argument | undefined): readonly Kind[] {
  return KINDS[argument?.name() ?? ''] ?? [];
}

/** The subcommand for which a word is a spelling, as `rollouts.argoproj.io` is for `get rollout`. */
export function subcommandCalled(parent: Command, word: string): Command | undefined {
  const kind = kindCalled(word);
  return parent.commands.find(
    (each) => [each.name(), ...each.aliases()].includes(word) || (kind && kindCalled(each.name()) === kind),
  );
}

/** The subcommand that has been left out before a name: `rollout` in `get web`, and `experiment` in `get exp/a`. */
export function subcommandImplied(parent: Command, word: string): Command | undefined {
  if (word === 'help') return undefined;
  const kind = kindBefore(word) ?? kindCalled(word) ?? ROLLOUT;
  return parent.commands.find((each) => kindCalled(each.name()) && kindsOf(each.registeredArguments[0]).includes(kind));
}

/** The kind that a word stands for, if this argument can name several and that is one of them. */
export function kindFor(argument: Argument | undefined, word = ''): Kind | undefined {
  const kinds = kindsOf(argument);
  return kinds.length > 1 ? kinds.find((kind) => kind === kindCalled(word)) : undefined;
}

/** As `KIND/NAME`, unless it has a kind already. */
export function withKind(kind: Kind, name: string): string {
  return name.includes('/') ? name : `${kind.kind.toLowerCase()}/${name}`;
}

/** What the verbs take: a bare name, or a workload's `KIND/NAME`. */
export function plainName(argument: Argument, word: string): string {
  const kinds = kindsOf(argument);
  const kind = kindBefore(word);
  if (word.includes('/') && !(kind && kinds.includes(kind) && /^[^/]+\/[^/]+$/.test(word))) {
    const forms = kinds.map((each) => withKind(each, 'NAME')).join(', ');
    const expected = kind && kinds.includes(kind) ? kind : kinds.find((each) => !each.inPlace);
    throw new Error(`${JSON.stringify(word)} names no ${expected?.kind ?? 'workload'}. Use one of NAME, ${forms}.`);
  }
  return kind && !kind.inPlace ? withoutKind(kind, word) : word;
}
