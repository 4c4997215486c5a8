// `serin migrate --check`
import { counted } from '../../api/words.ts';
import { withVersions } from '../../cluster/intercept.ts';
import { DEFAULT_SETTLE_SECONDS } from '../../controllers/controller.ts';
import { checkMigration } from '../../migrate/migrate.ts';
import type { MigrationReport, OtherReport, PlannedWrite, ProfileReport, RolloutReport } from '../../migrate/report.ts';
import { readConfig } from '../../plugins/config.ts';
import { loadPlugins } from '../../plugins/load.ts';
import { installedOf } from '../../plugins/plugins.ts';
import { type RouterVersions, servedVersions } from '../controller/flags.ts';
import type { Paint, Style } from '../terminal/style.ts';
import { printable } from '../terminal/text.ts';
import type { Session } from '../verbs/session.ts';

interface MigrateFlags extends RouterVersions {
  namespace?: string;
  plugins?: string;
}

const OUTCOMES: Record<RolloutReport['outcome'], [Style, string]> = {
  keeps: ['green', 'keeps its pods and traffic'],
  moves: ['yellow', 'would move'],
  'cannot-run': ['red', 'cannot run'],
  'not-checked': ['yellow', 'is not checked'],
};

const TAKES_SNAPSHOTS =
  'it takes snapshots of configuration, which only Serin can, and this check reads none; remove spec.config before going back';

export async function migrate(session: Session, flags: MigrateFlags): Promise<void> {
  // Never those of the cluster's ConfigMap, which must not choose what runs on this machine.
  const { entries = [], faults = [] } = flags.plugins ? await readConfig(flags.plugins) : {};
  for (const fault of faults) session.note(`warning: ${fault}`);
  const report = await checkMigration(withVersions(session.cluster, servedVersions(flags)), {
    namespace: flags.namespace || undefined,
    plugins: installedOf(await loadPlugins(entries)),
    settleSeconds: DEFAULT_SETTLE_SECONDS,
    now: session.look.now,
  });
  session.print(report, ({ paint }) => renderMigration(report, paint));
  const refused = [...report.rollouts, ...report.others].filter(({ problems }) => problems.length > 0);
  if (refused.length > 0)
    throw new Error(`Serin cannot run ${counted(refused.length, 'object')}; mend what is listed first`);
}

export function renderMigration({ rollouts, others, profiles }: MigrationReport, paint: Paint): string[] {
  const count = (outcome: RolloutReport['outcome']): number =>
    rollouts.filter((each) => each.outcome === outcome).length;
  const unchecked = count('not-checked') > 0 ? `, ${count('not-checked')} not checked` : '';
  const tally = `${count('keeps')} unmoved, ${count('moves')} would move, ${count('cannot-run')} cannot run${unchecked}`;
  return [
    ...rollouts.flatMap((rollout) => section('Rollout', rollout, detailsOf(rollout), paint)),
    ...others.flatMap((other) => section(other.kind, { ...other, outcome: 'cannot-run' }, other.problems, paint)),
    ...profiles.flatMap((profile) => profileSection(profile, paint)),
    `Checked ${counted(rollouts.length, 'Rollout')}: ${tally}. Nothing was changed.`,
  ];
}

function section(
  kind: OtherReport['kind'],
  { namespace, name, outcome }: Pick<RolloutReport, 'namespace' | 'name' | 'outcome'>,
  details: string[],
  paint: Paint,
): string[] {
  const title = `${paint('bold', printable(`${kind} ${namespace}/${name}`))} ${paint(...OUTCOMES[outcome])}`;
  return [title, ...details.map((line) => `  ${printable(line)}`), ''];
}

function profileSection({ secret, label, usedBy }: ProfileReport, paint: Paint): string[] {
  const need = paint('yellow', `must have the label ${label}`);
  const title = `${paint('bold', printable(`Secret ${secret}`))} in the controller's namespace ${need}`;
  return [title, ...usedBy.map((user) => `  ${printable(user)} names it`), ''];
}

function detailsOf(rollout: RolloutReport): string[] {
  const { outcome, problems, before, after, newCap, instanceId, workload, writes } = rollout;
  const changes = (['phase', 'revision', 'step'] as const)
    .filter((field) => before[field] !== after[field])
    .map((field) => `its ${field} goes from ${before[field] ?? 'none'} to ${after[field] ?? 'none'}`);
  return [
    ...problems,
    ...(outcome === 'not-checked' ? [TAKES_SNAPSHOTS] : []),
    ...changes,
    ...(newCap ? [`maxSurge: ${newCap.maxSurge} starts to count: at most ${counted(newCap.mostPods, 'pod')}`] : []),
    ...(instanceId ? [`only a controller with --instance-id ${instanceId} runs it`] : []),
    ...(workload
      ? [`it releases ${workload.kind} ${workload.name} in place, which only Serin can; eject it before going back`]
      : []),
    ...writes.map(describeWrite),
  ];
}

function describeWrite({ verb, kind, name, fields, message }: PlannedWrite): string {
  const detail = message ?? fields.join(', ');
  return `${verb} ${kind} ${name}${detail && `: ${detail}`}`;
}
