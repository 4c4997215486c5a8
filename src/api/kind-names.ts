// The ways in which kubectl takes and prints the kinds that people name on Serin's command line.
import {
  ANALYSIS_RUN,
  DAEMON_SET,
  EXPERIMENT,
  IN_PLACE_DEPLOYMENT,
  type Kind,
  ROLLOUT,
  STATEFUL_SET,
} from './kinds.ts';

const SHORT_NAMES = new Map<Kind, string>([
  [ROLLOUT, 'ro'],
  [EXPERIMENT, 'exp'],
  [ANALYSIS_RUN, 'ar'],
  [IN_PLACE_DEPLOYMENT, 'deploy'],
  [STATEFUL_SET, 'sts'],
  [DAEMON_SET, 'ds'],
]);

/** Such as `ro`, `rollouts`, `rollout.argoproj.io` and `rollouts.v1alpha1.argoproj.io`, in lower case. */
export function spellingsOf(kind: Kind): string[] {
  const [group, version] = kind.apiVersion.split('/');
  const names = [kind.kind.toLowerCase(), kind.plural, SHORT_NAMES.get(kind) ?? []].flat();
  return names.flatMap((name) => [name, `${name}.${group}`, `${name}.${version}.${group}`]);
}

/** The kind for which a whole word stands, such as `ro` or `Deployment`. */
export function kindCalled(word: string): Kind | undefined {
  return [...SHORT_NAMES.keys()].find((kind) => spellingsOf(kind).includes(word.toLowerCase()));
}

/** The kind in a `KIND/NAME`. */
export function kindBefore(argument: string): Kind | undefined {
  return kindCalled(/^(.*?)\//.exec(argument)?.[1] ?? '');
}

/** The name in a `KIND/NAME` of this kind. Any other argument stays as it is. */
export function withoutKind(kind: Kind, argument: string): string {
  return kindBefore(argument) === kind ? argument.slice(argument.indexOf('/') + 1) : argument;
}
